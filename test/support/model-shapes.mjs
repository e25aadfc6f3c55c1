// The providers' wire formats. `read` turns a request into { system, messages, tools }, where a message is
// { role, text, results }. `whole` and `events` turn { id, model, text, calls, usage } into a reply.
import { crc32 } from "node:zlib";

const list = (content) => (typeof content === "string" ? [{ text: content }] : (content ?? []));
const textOf = (content) =>
  list(content)
    .flatMap((part) => part.text ?? [])
    .join("\n");
const allInput = (usage) => usage.input + usage.cacheRead + usage.cacheWrite;

const anthropic = {
  path: /(\/messages|:(streamR|r)awPredict)$/,
  read: (body) => ({
    system: textOf(body.system),
    tools: body.tools?.map((tool) => tool.name),
    messages: body.messages.map(({ role, content }) => ({
      role,
      text: textOf(list(content).filter((part) => !part.text?.startsWith("<system-reminder>"))),
      results: list(content).flatMap((part) => (part.type === "tool_result" ? textOf(part.content) : [])),
    })),
  }),
  whole: ({ id, model, thinking, text, calls, usage, declined }) => ({
    id,
    type: "message",
    role: "assistant",
    model,
    content: [
      ...(thinking ? [{ type: "thinking", ...thinking }] : []),
      ...(text ? [{ type: "text", text }] : []),
      ...calls.map((call) => ({ type: "tool_use", ...call })),
    ],
    stop_reason: declined ? "refusal" : calls.length > 0 ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: {
      input_tokens: usage.input,
      output_tokens: usage.output,
      cache_read_input_tokens: usage.cacheRead,
      cache_creation_input_tokens: usage.cacheWrite,
    },
  }),
  *events(answer) {
    const { content, stop_reason, usage, ...message } = this.whole(answer);
    const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
    yield { type: "message_start", message: opening };
    for (const [index, block] of content.entries()) {
      const { text, input, thinking, signature } = block;
      const [empty, ...deltas] = {
        text: [{ text: "" }, { type: "text_delta", text }],
        tool_use: [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(input) }],
        thinking: [
          { thinking: "", signature: "" },
          { type: "thinking_delta", thinking },
          { type: "signature_delta", signature },
        ],
      }[block.type];
      yield { type: "content_block_start", index, content_block: { ...block, ...empty } };
      for (const delta of deltas) yield { type: "content_block_delta", index, delta };
      yield { type: "content_block_stop", index };
    }
    const delta = { stop_reason, stop_sequence: null };
    yield { type: "message_delta", delta, usage: { output_tokens: usage.output_tokens } };
    yield { type: "message_stop" };
  },
  error: ({ type, message }) => ({ type: "error", error: { type, message } }),
  overflow: { message: "prompt is too long: 2000001 tokens > 200000 maximum" },
};

const openAiErrors = {
  error: ({ type, message, code }) => ({ error: { message, type, param: null, code: code ?? null } }),
  overflow: { message: "This model's maximum context length is 128000 tokens.", code: "context_length_exceeded" },
};
const isSystem = ({ role }) => role === "system" || role === "developer";
const systemOf = (messages) => textOf(messages.filter(isSystem).flatMap(({ content }) => list(content)));

const chat = {
  path: /\/chat\/completions$/,
  read: (body) => ({
    system: systemOf(body.messages),
    tools: body.tools?.map((tool) => tool.function.name),
    messages: body.messages.map(({ role, content }) =>
      role === "tool" ? { role: "user", results: [textOf(content)] } : { role, text: textOf(content) },
    ),
  }),
  whole({ id, model, text, calls, usage, declined }) {
    const tool_calls = calls.map(({ id, name, input }, index) => ({
      index,
      id,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    }));
    const message = { role: "assistant", content: text, ...(calls.length > 0 && { tool_calls }) };
    return {
      id,
      object: "chat.completion",
      created: 1,
      model,
      choices: [
        { index: 0, message, finish_reason: declined ? "content_filter" : calls.length > 0 ? "tool_calls" : "stop" },
      ],
      usage: {
        prompt_tokens: allInput(usage),
        completion_tokens: usage.output,
        total_tokens: allInput(usage) + usage.output,
        prompt_tokens_details: { cached_tokens: usage.cacheRead },
      },
    };
  },
  *events(answer, body) {
    const { choices, usage, ...rest } = this.whole(answer);
    const chunk = { ...rest, object: "chat.completion.chunk" };
    yield { ...chunk, choices: [{ index: 0, delta: choices[0].message, finish_reason: null }] };
    yield { ...chunk, choices: [{ index: 0, delta: {}, finish_reason: choices[0].finish_reason }] };
    if (body.stream_options?.include_usage) yield { ...chunk, choices: [], usage };
    yield "[DONE]";
  },
  ...openAiErrors,
};

const responses = {
  path: /\/responses$/,
  read(body) {
    const items = typeof body.input === "string" ? [{ role: "user", content: body.input }] : body.input;
    return {
      system: body.instructions ?? systemOf(items),
      tools: body.tools?.map((tool) => tool.name),
      messages: items.map(({ type, role = "assistant", content, output }) =>
        type?.endsWith("_output") ? { role: "user", results: [textOf(output)] } : { role, text: textOf(content) },
      ),
    };
  },
  whole({ id, model, text, calls, usage, declined }) {
    const content = [declined ? { type: "refusal", refusal: text } : { type: "output_text", text, annotations: [] }];
    const message = { type: "message", id: `${id}_text`, role: "assistant", status: "completed", content };
    const toItem = ({ id, name, input }) => ({
      type: "function_call",
      id: `fc_${id}`,
      call_id: id,
      name,
      arguments: JSON.stringify(input),
      status: "completed",
    });
    return {
      id,
      object: "response",
      created_at: 1,
      status: "completed",
      model,
      output: [...(text ? [message] : []), ...calls.map(toItem)],
      usage: {
        input_tokens: allInput(usage),
        input_tokens_details: { cached_tokens: usage.cacheRead },
        output_tokens: usage.output,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: allInput(usage) + usage.output,
      },
    };
  },
  *events(answer) {
    const response = this.whole(answer);
    yield { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } };
    for (const [output_index, item] of response.output.entries()) {
      const [empty, type, delta] =
        item.type === "message"
          ? [{ content: [] }, "response.output_text.delta", answer.text]
          : [{ arguments: "" }, "response.function_call_arguments.delta", item.arguments];
      yield { type: "response.output_item.added", output_index, item: { ...item, ...empty } };
      yield { type, output_index, item_id: item.id, content_index: 0, delta };
      yield { type: "response.output_item.done", output_index, item };
    }
    yield { type: "response.completed", response };
  },
  ...openAiErrors,
};

const google = {
  path: /:(streamG|g)enerateContent$/,
  read: (body) => ({
    system: textOf(body.systemInstruction?.parts),
    tools: body.tools?.flatMap((tool) => tool.functionDeclarations?.map(({ name }) => name) ?? []),
    messages: body.contents.map(({ role, parts }) => ({
      role: role === "model" ? "assistant" : "user",
      text: textOf(parts),
      results: parts.flatMap((part) => Object.values(part.functionResponse?.response ?? {}).map(String)),
    })),
  }),
  whole({ model, text, calls, usage, declined }) {
    const toPart = ({ id, name, input }) => ({ functionCall: { id, name, args: input } });
    const parts = [...(text ? [{ text }] : []), ...calls.map(toPart)];
    return {
      candidates: [{ index: 0, content: { role: "model", parts }, finishReason: declined ? "SAFETY" : "STOP" }],
      modelVersion: model,
      usageMetadata: {
        promptTokenCount: allInput(usage),
        cachedContentTokenCount: usage.cacheRead,
        candidatesTokenCount: usage.output,
        totalTokenCount: allInput(usage) + usage.output,
      },
    };
  },
  *events(answer) {
    yield this.whole(answer);
  },
  error: ({ status, type, message }) => ({ error: { code: status, message, status: type.toUpperCase() } }),
  overflow: { message: "The input token count (2000001) exceeds the maximum number of tokens allowed (1048576)." },
};

/** One message of AWS's binary event stream. */
function awsFrame(type, payload) {
  const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const checked = (bytes) => Buffer.concat([bytes, uint32(crc32(bytes))]);
  const header = ([name, value]) => [name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)];
  const headers = Buffer.from(Object.entries({ ":message-type": "event", ":event-type": type }).flatMap(header));
  const body = Buffer.from(JSON.stringify(payload));
  const prelude = checked(Buffer.concat([uint32(16 + headers.length + body.length), uint32(headers.length)]));
  return checked(Buffer.concat([prelude, headers, body]));
}

const aws = { streamType: "application/vnd.amazon.eventstream", error: ({ message }) => ({ message }) };

const bedrock = {
  ...anthropic,
  ...aws,
  path: /\/invoke(-with-response-stream)?$/,
  frame: (event) => awsFrame("chunk", { bytes: Buffer.from(JSON.stringify(event)).toString("base64") }),
};

const converse = {
  ...aws,
  path: /\/converse(-stream)?$/,
  whole: ({ text, usage }) => ({
    output: { message: { role: "assistant", content: [{ text }] } },
    stopReason: "end_turn",
    usage: { inputTokens: usage.input, outputTokens: usage.output, totalTokens: usage.input + usage.output },
  }),
  frame: ([type, payload]) => awsFrame(type, payload),
  overflow: { message: "Input is too long for requested model." },
  read: (body) => ({
    system: textOf(body.system),
    tools: body.toolConfig?.tools.flatMap((tool) => tool.toolSpec?.name ?? []),
    messages: body.messages.map(({ role, content }) => ({
      role,
      text: textOf(content),
      results: content.flatMap((part) => (part.toolResult ? textOf(part.toolResult.content) : [])),
    })),
  }),
  *events({ text, calls, usage, declined }) {
    yield ["messageStart", { role: "assistant" }];
    if (text) yield ["contentBlockDelta", { contentBlockIndex: 0, delta: { text } }];
    for (const [at, { id, name, input }] of calls.entries()) {
      const contentBlockIndex = at + 1;
      yield ["contentBlockStart", { contentBlockIndex, start: { toolUse: { toolUseId: id, name } } }];
      yield ["contentBlockDelta", { contentBlockIndex, delta: { toolUse: { input: JSON.stringify(input) } } }];
      yield ["contentBlockStop", { contentBlockIndex }];
    }
    yield [
      "messageStop",
      { stopReason: declined ? "guardrail_intervened" : calls.length > 0 ? "tool_use" : "end_turn" },
    ];
    yield ["metadata", { usage: { inputTokens: usage.input, outputTokens: usage.output } }];
  },
};

export const SHAPES = { anthropic, chat, responses, google, bedrock, converse };
