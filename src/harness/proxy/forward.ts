import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import type { Dispatcher } from "undici";
import { costOf, type Price } from "../../hank/catalogue.js";
import { messageOf } from "../../user-error.js";
import type { Consultation, LeaseRequest, ModelCall } from "../gateway.js";
import { parseObject } from "../output.js";
import { type Endpoint, endpointAt, upstreamUrl } from "./endpoints.js";
import { createMeter } from "./meter.js";

/** What stands behind one token. */
export interface Account {
  request: LeaseRequest;
  /** Absent for a local server that takes none. */
  key?: string;
  base: { url: string; variable: string; defaultUrl?: string };
  priceOf(modelId: string): Price | undefined;
  dispatcher: Promise<Dispatcher>;
  released: AbortSignal;
}

export const KEY_HEADERS = ["x-api-key", "x-goog-api-key", "authorization"] as const;

const MAX_REQUEST_BYTES = 64 * 1024 * 1024;
const NOT_PASSED_ON =
  /^(host|connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect|content-length|(set-)?cookie|location|(proxy|x-hank)-.*)$/;

/** Answers in a shape that every provider's client reads as an error. */
export function refuse(response: ServerResponse, status: number, message: string): void {
  const error = { type: status >= 500 ? "api_error" : "invalid_request_error", code: status, message };
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
}

/** Checks one request, and passes it to the provider if it is a model call that we can count. */
export async function forward(incoming: IncomingMessage, response: ServerResponse, account: Account): Promise<void> {
  const { request, base } = account;
  const url = new URL(incoming.url ?? "/", "http://proxy");
  const endpoint = incoming.method === "POST" ? endpointAt(url.pathname) : undefined;
  if (!endpoint) return refuse(response, 404, `hank forwards only model calls, not ${incoming.method} ${url.pathname}`);

  const raw = await readBody(incoming);
  if (!raw) return refuse(response, 413, "request_too_large: hank forwards at most 64 MiB in one call");
  const body = parseObject(raw.toString());
  const modelId = endpoint.model ?? body?.model;
  if (!body || typeof modelId !== "string") return refuse(response, 400, "The body must be JSON that names a model");

  const call = { headers: incoming.headers, body };
  const answer = endpoint.free ? undefined : request.answers?.consult(call, endpoint.api, modelId);
  const replayed = answer?.kind === "recorded";
  const refusal = endpoint.free ? undefined : (request.refusal(call, replayed) ?? uncountable(call, modelId, account));
  if (refusal) return refuse(response, 400, refusal);
  if (answer?.kind === "refused") return refuse(response, 400, answer.refuse());
  if (answer?.kind === "recorded") {
    const { reply, usage } = answer.take();
    request.onUsage(usage, call);
    return void response.writeHead(200, { "content-type": reply.contentType }).end(reply.body);
  }

  const target = upstreamUrl(url, base.url, base.defaultUrl);
  const payload = askingForUsage(call, endpoint, request.model.provider) ?? raw;
  await relay({ call, endpoint, modelId, target, payload, keep: answer?.keep }, response, account);
}

async function readBody(incoming: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming) {
    size += chunk.length;
    if (size <= MAX_REQUEST_BYTES) chunks.push(chunk);
  }
  return size <= MAX_REQUEST_BYTES ? Buffer.concat(chunks) : undefined;
}

/** Why a call's cost would escape the limits that hold for the lease's own model. */
function uncountable({ body }: ModelCall, modelId: string, { request, priceOf }: Account): string | undefined {
  if (body.background) return "hank cannot count the cost of a background response";
  if (priceOf(modelId) || !priceOf(request.model.id)) return undefined;
  return `hank knows no price for ${modelId}; give it one under "models" in the hank`;
}

/** A chat stream reports usage only when asked to. Mistral always does, and rejects being asked. */
function askingForUsage({ body }: ModelCall, { api }: Endpoint, provider: string): Buffer | undefined {
  const options = body.stream_options as { include_usage?: unknown } | undefined;
  if (api !== "chat" || !body.stream || options?.include_usage === true || provider === "mistral") return undefined;
  return Buffer.from(JSON.stringify({ ...body, stream_options: { ...options, include_usage: true } }));
}

function passedOn(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_PASSED_ON.test(name)));
}

function upstreamHeaders({ headers }: ModelCall, key: string | undefined): IncomingHttpHeaders {
  const result: IncomingHttpHeaders = { ...passedOn(headers), "accept-encoding": "identity" };
  for (const name of KEY_HEADERS) {
    delete result[name];
    if (key && headers[name]) result[name] = name === "authorization" ? `Bearer ${key}` : key;
  }
  return result;
}

interface Admitted {
  call: ModelCall;
  endpoint: Endpoint;
  modelId: string;
  target: URL;
  payload: Buffer;
  keep?: Extract<Consultation, { kind: "new" }>["keep"];
}

async function relay(admitted: Admitted, response: ServerResponse, account: Account): Promise<void> {
  const { call, target, payload } = admitted;
  const { request, key, base, released } = account;
  let reply: Dispatcher.ResponseData;
  try {
    reply = await (await account.dispatcher).request({
      method: "POST",
      origin: target.origin,
      path: target.pathname + target.search,
      headers: upstreamHeaders(call, key),
      body: payload,
      signal: released,
    });
  } catch (error) {
    const text = `Could not reach ${target.origin}: ${messageOf(error)}. Check the network and ${base.variable}.`;
    if (!released.aborted) request.onError?.({ status: 502, text }, call);
    return refuse(response, 502, text);
  }
  if (reply.statusCode < 300) return stream(admitted, reply, response, account);

  // Some providers quote the key that they reject.
  const said = await reply.body.text();
  const text = key ? said.replaceAll(key, "***") : said;
  request.onError?.({ status: reply.statusCode, text, retryAfter: reply.headers["retry-after"]?.toString() }, call);
  response.writeHead(reply.statusCode, passedOn(reply.headers)).end(text);
}

/** Reads to the end even if the caller hangs up, since the count comes last and the call is paid for either way. */
async function stream(
  { call, endpoint, modelId, payload, keep }: Admitted,
  reply: Dispatcher.ResponseData,
  response: ServerResponse,
  { request, priceOf, released }: Account,
): Promise<void> {
  const contentType = String(reply.headers["content-type"]);
  const meter = createMeter(endpoint.api, contentType.includes("event-stream"), payload.length);
  const chunks: Buffer[] = [];
  let reported = endpoint.free;
  const report = (): void => {
    if (reported) return;
    reported = true;
    const tokens = meter.tokens();
    const usage = { ...tokens, modelId, costUsd: costOf(tokens, priceOf(modelId)) };
    keep?.({ contentType, body: Buffer.concat(chunks) }, usage);
    request.onUsage(usage, call);
  };

  released.addEventListener("abort", report);
  response.writeHead(reply.statusCode, passedOn(reply.headers)).flushHeaders();
  try {
    for await (const chunk of reply.body) {
      if (keep) chunks.push(chunk);
      if (meter.feed(chunk)) request.onProgress?.();
      if (meter.closed) report();
      response.write(chunk);
    }
  } finally {
    released.removeEventListener("abort", report);
    report();
  }
  response.end();
}
