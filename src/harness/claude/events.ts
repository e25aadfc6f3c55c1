import type { Tokens } from "../../events.js";
import { type Content, textOf } from "../content.js";
import type { JsonObject } from "../output.js";
import type { Report } from "../program.js";
import { TOKENS_IN } from "../proxy/meter.js";

type Block =
  | { type: "text"; text: string }
  | { type: "thinking"; thinking: string }
  | { type: "tool_use"; id: string; name: string; input: JsonObject }
  | { type: "tool_result"; tool_use_id: string; content?: Content; is_error?: boolean };

interface SystemEvent {
  type: "system";
  subtype: string;
  session_id: string;
  error?: string;
  error_status?: number | null;
  compact_error?: string;
  compact_metadata?: { trigger: string; pre_tokens?: number; post_tokens?: number };
}

interface ResultEvent {
  type: "result";
  subtype: string;
  is_error: boolean;
  result?: string;
  errors?: string[];
  terminal_reason?: string;
  api_error_status?: number | null;
  model_usage_since_last_result?: Record<string, Partial<Record<(typeof TOTALS)[keyof Tokens], number>>>;
}

interface StreamEvent {
  type: "stream_event";
  parent_tool_use_id: string | null;
  event: { type: string; message?: { usage?: JsonObject }; usage?: JsonObject };
}

type ClaudeEvent =
  | SystemEvent
  | ResultEvent
  | StreamEvent
  | { type: "assistant" | "user"; message?: { model?: string; content?: string | Block[] } };

const TOTALS = {
  inputTokens: "inputTokens",
  outputTokens: "outputTokens",
  cacheReadTokens: "cacheReadInputTokens",
  cacheCreationTokens: "cacheCreationInputTokens",
} as const;
const KINDS = Object.keys(TOTALS) as (keyof Tokens)[];
const OVERFLOWS = new Set(["prompt_too_long", "blocking_limit"]);

/** Translates Claude Code's `stream-json` events. */
export function createReader(): (event: JsonObject) => Iterable<Report> {
  const counted = TOKENS_IN.anthropic({});
  let opening: JsonObject = {};
  let compactError: string | undefined;

  function* calls({ event, parent_tool_use_id }: StreamEvent): Generator<Report> {
    if (parent_tool_use_id) return;
    if (event.type === "message_start") opening = event.message?.usage ?? {};
    if (event.type !== "message_delta") return;
    const closing = Object.entries(event.usage ?? {}).filter(([, value]) => value);
    const tokens = TOKENS_IN.anthropic({ ...opening, ...Object.fromEntries(closing) });
    for (const kind of KINDS) counted[kind] += tokens[kind];
    yield { type: "call", tokens, isMain: true };
  }

  /** The calls of subagents and of compaction show only in the closing totals. */
  function* otherCalls(result: ResultEvent): Generator<Report> {
    const totals = Object.values(result.model_usage_since_last_result ?? {});
    const tokens = TOKENS_IN.anthropic({});
    for (const kind of KINDS) {
      tokens[kind] = Math.max(0, totals.reduce((sum, model) => sum + (model[TOTALS[kind]] ?? 0), 0) - counted[kind]);
      counted[kind] = 0;
    }
    if (KINDS.some((kind) => tokens[kind] > 0)) yield { type: "call", tokens, isMain: false };
  }

  return function* (raw) {
    const event = raw as unknown as ClaudeEvent;
    switch (event.type) {
      case "system":
        compactError = event.compact_error ?? compactError;
        yield* system(event);
        break;
      case "stream_event":
        yield* calls(event);
        break;
      case "assistant":
      case "user": {
        const { model, content } = event.message ?? {};
        // Claude Code words an API error as a message from this model.
        if (model !== "<synthetic>" && Array.isArray(content)) yield* blocks(content, event.type);
        break;
      }
      case "result":
        yield* otherCalls(event);
        yield outcome(event, compactError);
    }
  };
}

function* system(event: SystemEvent): Generator<Report> {
  if (event.subtype === "init") yield { type: "session", sessionId: event.session_id };
  if (event.subtype === "api_retry") {
    yield { type: "retrying", error: { status: event.error_status ?? undefined, text: event.error ?? "" } };
  }
  if (event.subtype === "compact_boundary") {
    const { trigger, pre_tokens, post_tokens } = event.compact_metadata ?? {};
    yield { type: "compacted", byItself: trigger !== "manual", tokensBefore: pre_tokens, tokensAfter: post_tokens };
  }
}

function* blocks(content: Block[], role: "assistant" | "user"): Generator<Report> {
  for (const block of content) {
    if (block.type === "tool_result") {
      const result = textOf(block.content);
      yield { type: "tool-result", toolUseId: block.tool_use_id, toolName: "", result, isError: !!block.is_error };
    } else if (block.type === "tool_use") {
      const { id: toolUseId, name: toolName, input: toolInput } = block;
      yield { type: "action", action: "tool_use", content: "", toolUseId, toolName, toolInput };
    } else if (block.type === "thinking" && block.thinking) {
      yield { type: "action", action: "thinking", content: block.thinking };
    } else if (block.type === "text" && role === "assistant") {
      yield { type: "action", action: "message", content: block.text };
    }
  }
}

/** An API error has the subtype `success` too. A failed `/compact` is not even an error, but has no model reply. */
function outcome(event: ResultEvent, compactError: string | undefined): Report {
  const succeeded = event.subtype === "success" && event.is_error === false;
  if (succeeded && !(compactError && event.terminal_reason !== "completed")) {
    return { type: "succeeded", finalMessage: event.result };
  }
  const text = event.result || event.errors?.join("\n") || compactError || event.subtype;
  const error = { status: event.api_error_status ?? undefined, text };
  return { type: "errored", error, overflow: OVERFLOWS.has(event.terminal_reason ?? "") };
}
