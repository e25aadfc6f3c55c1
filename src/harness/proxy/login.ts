import type { IncomingHttpHeaders } from "node:http";
import { unescape as decoded } from "node:querystring";
import { awsRegionOf, type ProviderAccess } from "../../hank/access.js";
import { KEY_HEADERS } from "./endpoints.js";
import { type AccessToken, azureToken, federationToken, googleToken, type LoginTools, OAUTH_BETA } from "./tokens.js";

export interface OutgoingCall {
  url: URL;
  /** The caller's own, which still hold its token. */
  headers: IncomingHttpHeaders;
  body: Buffer;
  modelId: string;
}

/** Puts a provider's credential on calls. Both async methods reject with a `UserError` if no token can be had. */
export interface Login {
  /** Gets any token ahead of the first call. */
  prepare(): Promise<void>;
  headersFor(call: OutgoingCall): Promise<IncomingHttpHeaders>;
  /** Drops a token that the provider rejected. Returns whether a new one can be had. */
  renew(): boolean;
}

const TOKEN_SOURCES: Partial<Record<ProviderAccess["login"], typeof federationToken>> = {
  federation: federationToken,
  google: googleToken,
  "azure-cli": azureToken,
};

export function createLogin(access: ProviderAccess, tools: LoginTools): Login {
  const source = TOKEN_SOURCES[access.login];
  const tokens =
    source &&
    keptFresh(async () => {
      const token = await source(access, tools);
      tools.secrets.add(token.value);
      return token;
    });
  return {
    prepare: async () => void (await tokens?.get()),
    async headersFor(call) {
      const key = tokens ? await tokens.get() : access.values[access.loginVariable ?? ""];
      const headers = { ...withKey(call.headers, access.login, key), ...access.headers };
      const betas = [call.headers["anthropic-beta"], access.headers["anthropic-beta"]];
      if (access.login === "federation") betas.push(OAUTH_BETA);
      if (betas.some(Boolean)) headers["anthropic-beta"] = betas.filter(Boolean).join(",");
      return access.login === "aws" ? signedForAws({ ...call, headers }, access) : withUrlLogin(headers, call.url);
    },
    renew: () => tokens?.drop() ?? false,
  };
}

function withKey(offered: IncomingHttpHeaders, login: ProviderAccess["login"], key?: string): IncomingHttpHeaders {
  const headers = { ...offered };
  for (const name of KEY_HEADERS) {
    delete headers[name];
    const isWanted = login === "key" ? offered[name] : name === "authorization" && login !== "aws";
    if (key && isWanted) headers[name] = name === "authorization" ? `Bearer ${key}` : key;
  }
  return headers;
}

/** A name and password in the base URL are sent, unless the key needs the same header. */
function withUrlLogin(headers: IncomingHttpHeaders, { username, password }: URL): IncomingHttpHeaders {
  if (headers.authorization || !(username || password)) return headers;
  return { ...headers, authorization: `Basic ${Buffer.from(decoded(`${username}:${password}`)).toString("base64")}` };
}

async function signedForAws(call: OutgoingCall, access: ProviderAccess): Promise<IncomingHttpHeaders> {
  const [{ SignatureV4 }, { Hash }] = await Promise.all([import("@smithy/signature-v4"), import("@smithy/core/serde")]);
  const { AWS_ACCESS_KEY_ID: accessKeyId = "", AWS_SECRET_ACCESS_KEY: secretAccessKey = "" } = access.values;
  const signer = new SignatureV4({
    service: "bedrock",
    region: awsRegionOf(access, call.modelId),
    credentials: { accessKeyId, secretAccessKey, sessionToken: access.values.AWS_SESSION_TOKEN },
    sha256: Hash.bind(null, "sha256"),
  });
  const { url, body } = call;
  const headers = Object.entries(call.headers).map(([name, value]) => [name, String(value)]);
  const signed = await signer.sign({
    method: "POST",
    protocol: url.protocol,
    hostname: url.hostname,
    path: url.pathname,
    query: Object.fromEntries(url.searchParams),
    headers: { host: url.host, ...Object.fromEntries(headers) },
    body,
  });
  return signed.headers;
}

const RENEW_BEFORE_MS = 120_000;

/** One token at a time, renewed before it runs out. Calls that need a new one at the same moment share it. */
function keptFresh(fetchToken: () => Promise<AccessToken>): { get(): Promise<string>; drop(): true } {
  let held: (AccessToken & { renewAt: number }) | undefined;
  let pending: Promise<string> | undefined;

  async function renew(): Promise<string> {
    try {
      const token = await fetchToken();
      held = { ...token, renewAt: token.expiresAt - Math.min(RENEW_BEFORE_MS, (token.expiresAt - Date.now()) / 2) };
    } catch (error) {
      // The old token serves to its end, and the next call tries again.
      if (!held || held.expiresAt <= Date.now()) throw error;
    } finally {
      pending = undefined;
    }
    return held.value;
  }

  return {
    async get() {
      if (held && Date.now() < held.renewAt) return held.value;
      pending ??= renew();
      return pending;
    },
    drop() {
      held = undefined;
      return true;
    },
  };
}
