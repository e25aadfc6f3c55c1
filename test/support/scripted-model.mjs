// The scripted model server. It is plain JavaScript so that benchmarks can import it; model-server.ts describes it.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { IN_SMALL_DELTAS } from "./model-deltas.mjs";
import { SHAPES } from "./model-shapes.mjs";

/** Variable prefixes, and the version that each provider's base URL ends in. */
const PROVIDERS = {
  ANTHROPIC: "",
  GEMINI: "",
  DEEPSEEK: "",
  OPENAI: "/v1",
  OPENROUTER: "/v1",
  BASETEN: "/v1",
  GROQ: "/v1",
};
const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};
const USAGE = { input: 1000, output: 100, cacheRead: 0, cacheWrite: 0 };
const COMPACTION = /Respond with TEXT ONLY|You are a context summarization assistant/;

export const steps =
  (...replies) =>
  (request) =>
    request.isCompaction ? "A summary." : (replies[request.step] ?? "Done.");

function describe(api, { url, headers }, raw) {
  const body = JSON.parse(raw);
  const { system, tools = [], messages } = SHAPES[api].read(body);
  const start = messages.findLastIndex(({ role, text }) => role === "user" && text);
  const prompt = messages[start]?.text ?? "";
  const since = messages.slice(start + 1);
  return {
    api,
    url,
    headers,
    key:
      headers["x-api-key"] ??
      headers["x-goog-api-key"] ??
      headers["api-key"] ??
      headers.authorization?.replace(/^Bearer /, ""),
    body,
    text: raw.toString(),
    bytes: raw.length,
    model: body.model ?? decodeURIComponent(/\/models?\/(.+)[:/]/.exec(url)?.[1]),
    stream: body.stream === true || /:stream|-stream$/.test(url),
    system,
    tools,
    prompt,
    step: since.filter(({ role }, at) => role === "assistant" && since[at - 1]?.role !== "assistant").length,
    toolResults: since.flatMap(({ results = [] }) => results),
    isCompaction: COMPACTION.test(prompt) || COMPACTION.test(system),
  };
}

/** `bash` and `write` become whichever program's tools the request offers. */
function toolCalls({ bash, write, tools = [] }, request, id) {
  const named = (name) => request.tools.find((offered) => offered.toLowerCase() === name) ?? name;
  const pathKey = named("write") === "Write" ? "file_path" : "path";
  return [
    ...(write ? [{ name: named("write"), input: { [pathKey]: write.path, content: write.content } }] : []),
    ...(bash ? [{ name: named("bash"), input: { command: bash } }] : []),
    ...tools,
  ].map((call, index) => ({ id: `${id}_${index}`, ...call }));
}

function sendJson(response, status, body, headers) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function serverSentEvent(event) {
  const data = typeof event === "string" ? event : JSON.stringify(event);
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`;
}

function send(response, request, reply, id) {
  const shape = SHAPES[request.api];
  if (reply.stall === "headers") return;
  if (reply.raw) return response.writeHead(200, { "content-type": reply.raw.type }).end(reply.raw.body);
  const error = reply.overflow ? { status: 400, ...shape.overflow } : reply.error;
  if (error) {
    const type = ERROR_TYPES[error.status] ?? "api_error";
    return sendJson(response, error.status, shape.error({ type, message: type, ...error }), error.headers);
  }

  const calls = toolCalls(reply, request, `call_${id}`);
  const usage = { ...USAGE, ...reply.usage };
  // Claude Code asks a second time for a summary that lacks the tags.
  const tagged = request.isCompaction && request.prompt.includes("<summary>") && !reply.text?.includes("<summary>");
  const text = tagged ? `<summary>${reply.text}</summary>` : (reply.text ?? "");
  const answer = {
    id: `msg_${id}`,
    model: request.model,
    thinking: reply.thinking,
    text,
    calls,
    usage,
    declined: reply.declined,
  };
  if (!request.stream) return reply.stall ? undefined : sendJson(response, 200, shape.whole(answer));

  const { streamType = "text/event-stream", frame = serverSentEvent } = shape;
  response.writeHead(200, { "content-type": streamType });
  for (const event of shape.events(answer, request.body)) {
    const deltas = reply.deltaSize ? IN_SMALL_DELTAS[request.api](event, reply.deltaSize) : [event];
    for (const delta of deltas) response.write(frame(delta));
    if (reply.breaks) return response.end();
    if (reply.stall === "body") return;
  }
  response.end();
}

export async function startScriptedModel(script = steps()) {
  const key = "made-up-model-key-5d1c7e90b3a4";
  const requests = [];

  async function handle(incoming, response) {
    const raw = await buffer(incoming);
    const api = Object.keys(SHAPES).find((name) => SHAPES[name].path.test(incoming.url.split("?")[0]));
    if (!api) return sendJson(response, 404, { error: { message: `No endpoint ${incoming.url}` } });
    const request = { ...describe(api, incoming, raw), index: requests.length };
    requests.push(request);
    const wrongKey = { error: { status: 401, message: "invalid x-api-key" } };
    const reply = model.accepts(request) ? ((await model.script(request)) ?? "Done.") : wrongKey;
    send(response, request, typeof reply === "string" ? { text: reply } : reply, `${port}_${request.index}`);
  }

  const server = createServer((incoming, response) =>
    handle(incoming, response).catch((error) =>
      sendJson(response, 400, { error: { message: `The script failed: ${error.stack}` } }),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const url = `http://127.0.0.1:${port}`;
  const variables = Object.entries(PROVIDERS).flatMap(([prefix, version]) => [
    [`${prefix}_API_KEY`, key],
    [`${prefix}_BASE_URL`, url + version],
  ]);
  const close = () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections());
  const accepts = (request) => request.key === key;
  const model = { url, port, key, accepts, env: Object.fromEntries(variables), script, requests, close };
  return model;
}
