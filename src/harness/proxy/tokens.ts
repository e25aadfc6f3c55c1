/** The logins that trade the job's identity for a short-lived token. */
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import type { Dispatcher } from "undici";
import { wholeWords } from "../../gate/log.js";
import type { Secrets } from "../../gate/secrets.js";
import type { ProviderAccess } from "../../hank/access.js";
import type { Environment } from "../../host.js";
import { codeOf, messageOf, UserError } from "../../user-error.js";
import { gist } from "../failure.js";
import { parseObject } from "../output.js";
import { upstreamUrl } from "./endpoints.js";

export interface AccessToken {
  value: string;
  expiresAt: number;
}

export interface LoginTools {
  env: Environment;
  secrets: Secrets;
  dispatcher: Dispatcher;
}

/** The server that issues tokens did not answer, or had a fault of its own. Another try may work. */
export class LoginOutage extends UserError {}

export const OAUTH_BETA = "oauth-2025-04-20";
const TIME_LIMIT_MS = 60_000;
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

function notLoggedIn(status: number | undefined, message: string, remedy: string): UserError {
  const isPassing = status === undefined || status === 429 || status >= 500;
  return isPassing ? new LoginOutage(message, "check the network, then run again") : new UserError(message, remedy);
}

async function readNamedFile(values: Record<string, string>, variable: string): Promise<string> {
  const content = await readFile(values[variable] ?? "", "utf8").catch((error) => {
    // The variable may hold the credential itself in place of a path, so its value is not quoted.
    const message = `The file that ${variable} names cannot be read (${codeOf(error)})`;
    throw new UserError(message, `set ${variable} to the path of the file`);
  });
  return content.trim();
}

/** Anthropic's workload identity federation: the JWT bearer grant of RFC 7523. */
export async function federationToken(
  { values, base, headers }: ProviderAccess,
  tools: LoginTools,
): Promise<AccessToken> {
  const url = upstreamUrl(new URL("http://proxy/v1/oauth/token"), base?.url ?? "");
  if (url.protocol !== "https:" && !LOOPBACK.includes(url.hostname)) {
    throw new UserError("The job's identity token is sent only over https", `set ${base?.variable} to an https URL`);
  }
  const assertion = values.ANTHROPIC_IDENTITY_TOKEN_FILE
    ? await readNamedFile(values, "ANTHROPIC_IDENTITY_TOKEN_FILE")
    : (values.ANTHROPIC_IDENTITY_TOKEN ?? (await jobToken("https://api.anthropic.com")));
  tools.secrets.add(assertion);

  const { status, text } = await tools.dispatcher
    .request({
      method: "POST",
      origin: url.origin,
      path: url.pathname + url.search,
      headers: {
        ...headers,
        "content-type": "application/json",
        "anthropic-beta": `${OAUTH_BETA},oidc-federation-2026-04-01`,
      },
      body: JSON.stringify({
        grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer",
        assertion,
        federation_rule_id: values.ANTHROPIC_FEDERATION_RULE_ID,
        organization_id: values.ANTHROPIC_ORGANIZATION_ID,
        service_account_id: values.ANTHROPIC_SERVICE_ACCOUNT_ID,
        workspace_id: values.ANTHROPIC_WORKSPACE_ID,
      }),
      signal: AbortSignal.timeout(TIME_LIMIT_MS),
    })
    .then(async ({ statusCode, body }) => ({ status: statusCode, text: await body.text() }))
    .catch((error) => ({ status: undefined, text: messageOf(error) }));

  const { access_token: value, expires_in: seconds } = parseObject(text) ?? {};
  if (typeof value === "string") tools.secrets.add(value);
  if (status === 200 && typeof value === "string" && Number(seconds) > 0) {
    return { value, expiresAt: Date.now() + Number(seconds) * 1000 };
  }
  throw notLoggedIn(
    status,
    `${url.origin} gave no token for the job's identity (${status ? `HTTP ${status}: ` : ""}${gist(text)})`,
    "check that the rule in ANTHROPIC_FEDERATION_RULE_ID matches this repository and event, and set " +
      "ANTHROPIC_WORKSPACE_ID if it covers several workspaces; the Claude Console lists each attempt under Workload identity",
  );
}

let lastJobToken: Promise<unknown> = Promise.resolve();

/**
 * A new OIDC token from the runner. The library prints it, in a command that tells the runner to mask it. Our output
 * may be a JSON document or a file, so those lines are dropped, for one request at a time.
 */
function jobToken(audience: string): Promise<string> {
  const next = lastJobToken.then(async () => {
    const { getIDToken } = await import("@actions/core");
    const { stdout } = process;
    const { write } = stdout;
    stdout.write = (...args: unknown[]): boolean =>
      /^::(add-mask::|debug::ID token)/.test(String(args[0])) || Reflect.apply(write, stdout, args);
    try {
      return await getIDToken(audience);
    } catch (error) {
      const status = Number(/Error Code : (\d+)/.exec(messageOf(error))?.[1]) || undefined;
      const message = `The runner gave no OIDC token (${wholeWords(messageOf(error), 300)})`;
      throw notLoggedIn(status, message, 'check that the job has "id-token: write" among its permissions');
    } finally {
      stdout.write = write;
    }
  });
  lastJobToken = next.catch(() => undefined);
  return next;
}

/** Only the named file is used. Google's usual search for credentials, which ends at a metadata server, never runs. */
export async function googleToken({ values }: ProviderAccess): Promise<AccessToken> {
  const variable = "GOOGLE_APPLICATION_CREDENTIALS";
  const remedy = `check the account behind ${variable}, or the settings of google-github-actions/auth`;
  const json = parseObject(await readNamedFile(values, variable));
  const { GoogleAuth, JWT } = await import("google-auth-library");
  const scope = "https://www.googleapis.com/auth/cloud-platform";
  if (!json) throw new UserError(`The file that ${variable} names is not JSON`, remedy);
  try {
    const client = new GoogleAuth({ scopes: scope }).fromJSON(json, { transporterOptions: { timeout: TIME_LIMIT_MS } });
    // A service account's key signs its own token, with no call to Google.
    if (client instanceof JWT) client.useJWTAccessWithScope = true;
    const value = (await client.getRequestHeaders()).get("authorization")?.replace(/^Bearer /, "") ?? "";
    return { value, expiresAt: client.credentials.expiry_date ?? Date.now() + 1_800_000 };
  } catch (error) {
    // An error that is not about a request, such as a missing field, is the file's fault.
    const { config, response } = error as { config?: object; response?: { status: number } };
    const message = `Google gave no token for ${variable} (${gist(messageOf(error))})`;
    throw notLoggedIn(config ? response?.status : 400, message, remedy);
  }
}

/** `azure/login` leaves nothing but a session of the `az` program. */
export async function azureToken(_: ProviderAccess, { env }: LoginTools): Promise<AccessToken> {
  const args = ["account", "get-access-token", "--resource", "https://cognitiveservices.azure.com", "--output", "json"];
  const refusal = (why: string): UserError =>
    new UserError(
      `AZURE_OPENAI_API_KEY is not set, and az gave no token (${why})`,
      "set AZURE_OPENAI_API_KEY, or log in with azure/login in an earlier step",
    );
  const { stdout } = await promisify(execFile)("az", args, { env, timeout: TIME_LIMIT_MS }).catch((error) => {
    throw refusal(codeOf(error) === "ENOENT" ? "it is not installed" : gist(error.stderr || messageOf(error)));
  });
  const { accessToken: value, expires_on: seconds } = parseObject(stdout) ?? {};
  if (typeof value !== "string") throw refusal("its output holds none");
  // Older versions give only a local time. A token lasts at least five minutes.
  return { value, expiresAt: Number(seconds) * 1000 || Date.now() + 300_000 };
}
