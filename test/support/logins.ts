// Stand-ins for the ways to log in. Each makes a scripted model check its callers as that provider does, and returns
// the variables that the usual login action leaves. Every address in them is on loopback.
import { createHash, createHmac, createVerify, generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, writeFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { scratch } from "./files.js";
import type { ModelRequest, ModelServer } from "./model-server.js";

const madeUp = (kind: string) => `made-up-${kind}-${randomUUID()}`;
const bearerOf = ({ headers }: ModelRequest) => /^Bearer (.+)/.exec(headers.authorization ?? "")?.[1] ?? "";

export function gatewayLogin(model: ModelServer) {
  const [token, pass] = [madeUp("gateway-token"), madeUp("gateway-pass")];
  model.accepts = (request) =>
    bearerOf(request) === token && request.headers["x-gateway-key"] === pass && !request.headers["x-api-key"];
  const headers = `x-team-route: blue\r\n\r\nX-Gateway-Key:${pass}\n`;
  const env = { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_AUTH_TOKEN: token, ANTHROPIC_CUSTOM_HEADERS: headers };
  return { env, secrets: [token, pass] };
}

/** The runner's OIDC endpoint, Anthropic's and Google's token exchanges, and the model behind them. */
async function startIssuer(model: ModelServer) {
  const requestToken = madeUp("request-token");
  const audiences = new Map<string, string | null>();
  const issuer = {
    secrets: [requestToken],
    /** The tokens that the model accepts. */
    valid: new Set<string>(),
    exchanges: [] as Record<string, string>[],
    lifetimeSeconds: 600,
    failWith: undefined as number | undefined,
  };
  const issued = (kind: string) => issuer.secrets[issuer.secrets.push(madeUp(kind)) - 1];

  function exchange(grant: Record<string, string>, isWellFormed: boolean, audience: string): [number, object] {
    const identity = grant.assertion ?? grant.subject_token;
    issuer.exchanges.push(grant);
    const isKnown = audiences.get(identity) === audience;
    // An identity token serves once.
    audiences.delete(identity);
    if (issuer.failWith || !isWellFormed || !isKnown) {
      return [issuer.failWith ?? 401, { error: "invalid_grant", error_description: `No rule matches ${identity}` }];
    }
    const token = issued("access-token");
    issuer.valid.add(token);
    return [200, { access_token: token, token_type: "Bearer", expires_in: issuer.lifetimeSeconds }];
  }

  const server = createServer(async (incoming, response) => {
    const { method, headers, url: path } = incoming;
    const url = new URL(path ?? "", "http://issuer");
    const send = ([status, body]: [number, object]) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (url.pathname === "/oidc") {
      if (headers.authorization !== `Bearer ${requestToken}`) return send([403, { message: "Forbidden" }]);
      const value = issued("identity");
      audiences.set(value, url.searchParams.get("audience"));
      return send([200, { value }]);
    }
    if (url.pathname === "/v1/oauth/token") {
      const grant = JSON.parse(await text(incoming));
      const isWellFormed =
        grant.grant_type === "urn:ietf:params:oauth:grant-type:jwt-bearer" &&
        headers["anthropic-beta"] === "oauth-2025-04-20,oidc-federation-2026-04-01";
      return send(exchange(grant, isWellFormed, "https://api.anthropic.com"));
    }
    if (url.pathname === "/v1/token") {
      const grant = Object.fromEntries(new URLSearchParams(await text(incoming)));
      const isWellFormed =
        grant.grant_type === "urn:ietf:params:oauth:grant-type:token-exchange" &&
        grant.scope === "https://www.googleapis.com/auth/cloud-platform";
      return send(exchange(grant, isWellFormed, "pool"));
    }
    const onward = forward(model.url + path, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 500, reply.headers)),
    );
    return incoming.pipe(onward.on("error", () => response.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(issuer, { url, requestToken });
}

export async function federatedLogin(model: ModelServer) {
  const issuer = await startIssuer(model);
  model.accepts = (request) =>
    issuer.valid.has(bearerOf(request)) &&
    !request.headers["x-api-key"] &&
    String(request.headers["anthropic-beta"]).split(",").includes("oauth-2025-04-20");
  const env = {
    ANTHROPIC_BASE_URL: issuer.url,
    ANTHROPIC_FEDERATION_RULE_ID: "fdrl_1",
    ANTHROPIC_ORGANIZATION_ID: "org_1",
    ANTHROPIC_SERVICE_ACCOUNT_ID: "svac_1",
    ACTIONS_ID_TOKEN_REQUEST_URL: `${issuer.url}/oidc?api-version=2.0`,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: issuer.requestToken,
  };
  return Object.assign(issuer, { env });
}

const VERTEX_PATH = "/v1/projects/acme/locations/europe-west4/publishers/";
const vertexVariables = (model: ModelServer, file: string) => ({
  GOOGLE_APPLICATION_CREDENTIALS: file,
  GOOGLE_CLOUD_PROJECT: "acme",
  GOOGLE_CLOUD_LOCATION: "europe-west4",
  GOOGLE_VERTEX_BASE_URL: model.url,
  METADATA_SERVER_DETECTION: "none",
});

/** As `google-github-actions/auth` leaves it: a file in `dir` that holds the runner's request token. */
export async function googleLogin(model: ModelServer, dir = scratch()) {
  const issuer = await startIssuer(model);
  model.accepts = (request) =>
    issuer.valid.has(bearerOf(request)) && !request.headers["x-goog-api-key"] && request.url.startsWith(VERTEX_PATH);
  const file = join(dir, "gha-creds-0a1b.json");
  const account = {
    type: "external_account",
    audience: "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/pool/providers/github",
    subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
    token_url: `${issuer.url}/v1/token`,
    credential_source: {
      url: `${issuer.url}/oidc?audience=pool`,
      headers: { Authorization: `Bearer ${issuer.requestToken}` },
      format: { type: "json", subject_token_field_name: "value" },
    },
  };
  writeFileSync(file, JSON.stringify(account));
  return Object.assign(issuer, { env: { ...vertexVariables(model, file), GOOGLE_GHA_CREDS_PATH: file } });
}

export function serviceAccountLogin(model: ModelServer) {
  const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const email = "agent@acme.example.invalid";
  model.accepts = (request) => {
    const [header, claims = "", signature = ""] = bearerOf(request).split(".");
    if (!createVerify("sha256").update(`${header}.${claims}`).verify(publicKey, signature, "base64url")) return false;
    const { iss, scope, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
    return iss === email && scope.endsWith("/cloud-platform") && exp * 1000 > Date.now();
  };
  const key = privateKey.export({ type: "pkcs8", format: "pem" });
  const dir = scratch({ "key.json": { type: "service_account", client_email: email, private_key: key } });
  return { env: vertexVariables(model, join(dir, "key.json")) };
}

/** Checks Signature Version 4 from its description, without the library that signs. */
export function awsLogin(model: ModelServer) {
  const [id, secret, session] = ["ASIAMADEUP0123456789", madeUp("aws-secret"), madeUp("aws-session")];
  const sha256 = (data: string) => createHash("sha256").update(data).digest("hex");
  const hmac = (key: string | Buffer, data: string) => createHmac("sha256", key).update(data).digest();
  model.accepts = ({ headers, url, text: body }) => {
    const time = String(headers["x-amz-date"]);
    const scope = `${time.slice(0, 8)}/eu-west-3/bedrock/aws4_request`;
    const names = /SignedHeaders=([^,]+)/.exec(headers.authorization ?? "")?.[1].split(";") ?? [];
    const mustBeSigned = Object.keys(headers).filter((name) => /^(host$|x-amz-)/.test(name));
    const lines = names.map((name) => `${name}:${String(headers[name]).trim().replace(/\s+/g, " ")}\n`).join("");
    const [path, query = ""] = url.split("?");
    const encodedAgain = path.split("/").map(encodeURIComponent).join("/");
    const canonical = ["POST", encodedAgain, query, lines, names.join(";"), sha256(body)].join("\n");
    const key = scope.split("/").reduce<string | Buffer>(hmac, `AWS4${secret}`);
    const signature = hmac(key, ["AWS4-HMAC-SHA256", time, scope, sha256(canonical)].join("\n")).toString("hex");
    const expected = `AWS4-HMAC-SHA256 Credential=${id}/${scope}, SignedHeaders=${names.join(";")}, Signature=${signature}`;
    const isComplete = mustBeSigned.every((name) => names.includes(name));
    return headers.authorization === expected && headers["x-amz-security-token"] === session && isComplete;
  };
  const env = {
    AWS_ACCESS_KEY_ID: id,
    AWS_SECRET_ACCESS_KEY: secret,
    AWS_SESSION_TOKEN: session,
    AWS_REGION: "eu-west-3",
    AWS_DEFAULT_REGION: "eu-west-3",
    AWS_ENDPOINT_URL_BEDROCK_RUNTIME: model.url,
  };
  return { env, secrets: [id, secret, session] };
}

/** An `az` that prints the token of a session in `AZURE_CONFIG_DIR`. */
export function azureLogin(model: ModelServer, dir = scratch()) {
  const token = madeUp("entra-token");
  model.accepts = (request) =>
    bearerOf(request) === token && !request.headers["api-key"] && request.url.startsWith("/openai/v1/");
  const expected = "account get-access-token --resource https://cognitiveservices.azure.com --output json";
  const bin = scratch({
    az: `#!/bin/sh
      [ "$*" = "${expected}" ] && cat "$AZURE_CONFIG_DIR/session.json" 2>/dev/null && exit
      echo "ERROR: Please run 'az login' to setup account." >&2; exit 1`,
  });
  chmodSync(join(bin, "az"), 0o755);
  const session = { accessToken: token, expires_on: Math.floor(Date.now() / 1000) + 3600, tokenType: "Bearer" };
  writeFileSync(join(dir, "session.json"), JSON.stringify(session));
  const env = { AZURE_OPENAI_ENDPOINT: `${model.url}/`, AZURE_CONFIG_DIR: dir, PATH: `${bin}:${process.env.PATH}` };
  return { env, secrets: [token] };
}
