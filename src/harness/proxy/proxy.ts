import { randomBytes } from "node:crypto";
import { once, setMaxListeners } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Dispatcher } from "undici";
import { costOf, lookUpModel, type Price } from "../../hank/catalogue.js";
import { credentialProblem, credentialValue, type Holder, providerNamed } from "../../hank/credentials.js";
import type { Hank } from "../../hank/hank.js";
import type { Environment } from "../../host.js";
import { UserError } from "../../user-error.js";
import type { Gateway, Lease, LeaseRequest } from "../gateway.js";
import { type Account, forward, KEY_HEADERS, refuse } from "./forward.js";

/** The server starts with the first lease, so a run that calls no model opens no port. */
export function createGateway(hank: Pick<Hank, "models" | "settings">, env: Environment): Gateway {
  const accounts = new Map<string, Account>();
  const releases = new Set<() => void>();
  let listening: Promise<Server> | undefined;
  let dispatcher: Promise<Dispatcher> | undefined;

  function handle(incoming: IncomingMessage, response: ServerResponse): void {
    const offered = KEY_HEADERS.map((name) => String(incoming.headers[name]).replace(/^Bearer /i, ""));
    const account = offered.map((token) => accounts.get(token)).find(Boolean);
    if (!account) refuse(response, 401, "hank did not issue this token, or its codon has ended");
    // Whichever side broke off, the other must see a broken reply and not a short one.
    else forward(incoming, response, account).catch(() => response.destroy());
  }

  async function listen(): Promise<Server> {
    const server = createServer({ keepAliveTimeout: 0 }, handle);
    await once(server.listen(0, "127.0.0.1"), "listening");
    return server;
  }

  async function lease(request: LeaseRequest): Promise<Lease> {
    const { model, holder } = request;
    const problem = credentialProblem(model, env, holder);
    if (problem) throw new UserError(problem.message, problem.remedy);

    const priceOf = (id: string): Price | undefined =>
      lookUpModel(model.provider, id, hank.models)?.price ??
      (id === model.id || model.id.replace(/-x?high$/, "") === id ? request.fallbackPrice : undefined);
    const { endpoint, keys } = providerNamed(model.provider);
    if (!endpoint) {
      return {
        proxied: false,
        credentials: credentialsOf(model.provider, env, holder),
        price: (usage) => costOf(usage, priceOf(usage.modelId)),
        release: () => undefined,
      };
    }

    listening ??= listen();
    // Not awaited: the client library loads while the agent program starts.
    dispatcher ??= import("./dispatcher.js").then(({ createDispatcher }) => createDispatcher(env));
    dispatcher.catch(() => undefined);
    const { port } = (await listening).address() as AddressInfo;

    const setting = model.provider === "anthropic" ? hank.settings.anthropicBaseUrl : undefined;
    const url = setting ?? credentialValue(endpoint.variable, env, holder) ?? endpoint.url ?? "";
    const token = `hank-${randomBytes(24).toString("hex")}`;
    const lifetime = new AbortController();
    setMaxListeners(0, lifetime.signal);
    accounts.set(token, {
      request,
      key: credentialValue(keys[0]?.[0] ?? "", env, holder),
      base: { url, variable: setting ? "anthropicBaseUrl" : endpoint.variable, defaultUrl: endpoint.url },
      priceOf,
      dispatcher,
      released: lifetime.signal,
    });
    const release = (): void => {
      accounts.delete(token);
      releases.delete(release);
      lifetime.abort();
    };
    releases.add(release);
    return { proxied: true, baseUrl: `http://127.0.0.1:${port}`, token, release };
  }

  async function close(): Promise<void> {
    for (const release of releases) release();
    (await listening)?.close().closeAllConnections();
    await dispatcher?.then(
      (connections) => connections.destroy(),
      () => undefined,
    );
  }

  return { lease, close };
}

/** The real variables of a provider that the proxy cannot cover: one set of keys, and its settings. */
export function credentialsOf(provider: string, env: Environment, holder: Holder): Record<string, string> {
  const { keys, settings } = providerNamed(provider);
  const value = (name: string): string | undefined => credentialValue(name, env, holder);
  const credentials: Record<string, string> = provider === "amazon-bedrock" ? { AWS_REGION: "us-east-1" } : {};
  for (const name of [...(keys.find((names) => names.every(value)) ?? []), ...settings]) {
    const found = value(name);
    if (found) credentials[name] = found;
  }
  return credentials;
}
