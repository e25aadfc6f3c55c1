import type { Tokens } from "../../base/events.js";
import type { JsonObject } from "../../base/json.js";
import { at, objectsIn, without } from "../../base/json.js";
import type { ToolCall } from "../harness/volatile.js";

/** One provider's wire format: what a call used, how it ended, and what recording it needs to know. */
export interface Protocol {
  /** The counts in a whole reply, or in one event of a stream. Later ones replace earlier ones of the same name. */
  usageIn(event: JsonObject): unknown;
  tokensOf(usage: JsonObject): Tokens;
  /** A stream gives its output's count only at the end, so before that the count is too low. */
  countsOutputLast?: true;
  /** Nothing of the stream follows this event. */
  closes(event: JsonObject): boolean;
  /** Why the reply ended, and the words of a refusal, as far as this event says. */
  endingIn(event: JsonObject): { reason?: unknown; refusal?: unknown };
  /** The provider's error in a reply whose status said that all was well, if it has a place besides `error`. */
  errorIn?(event: JsonObject): unknown;

  /**
   * A request, in the order in which a change to it is worth naming. The model's earlier reasoning is left out: it is
   * the model's own, and an agent program drops it where the provider will not take it back.
   */
  parts(body: JsonObject): Iterable<Part>;
  /** The answer rests on more than the request, such as a search that the provider makes. */
  reachesOut(body: JsonObject): boolean;
  /** The fragments of text in one event of a stream. */
  fragments(event: JsonObject): Iterable<Fragment>;
  /** The event says nothing but its fragments. */
  isOnlyFragments(event: JsonObject): boolean;
  /** The answer is whole with this event, although its counts may still follow. */
  isLast(event: JsonObject): boolean;
  /** A field of a reply that holds reasoning. Providers sign it, so it must come back as it was. */
  isReasoning(holder: JsonObject, key: string): boolean;
  /** The events of a reply that came in one piece, for a caller that now wants a stream. */
  eventsOf?(whole: JsonObject): JsonObject[];
}

export type Part =
  /** A `note` is a system message in the midst of a conversation. */
  | { role: "settings" | "tools" | "system" | "note" | "user"; value: JsonObject }
  | { role: "assistant"; value: JsonObject; call?: ToolCall }
  | { role: "result"; value: JsonObject; callId: string };

/** `holder[key]` goes on from the last fragment of the same `flow`. */
export interface Fragment {
  holder: JsonObject;
  key: string;
  flow: string;
  /** Another name than the flow's last starts it anew. */
  name?: unknown;
}

/** Fields that steer caching, billing or delivery, and not the answer. */
const INCIDENTAL = "model stream stream_options metadata user prompt_cache_key session_id cache_control".split(" ");

export function settingsIn(body: JsonObject, ...readElsewhere: string[]): Part {
  return { role: "settings", value: without(body, ...INCIDENTAL, ...readElsewhere) };
}

export function toolsIn(tools: unknown): Part {
  return { role: "tools", value: { tools: blocksOf(tools) } };
}

/** A program turns a text into a block when it marks it for the cache, and the mark moves with every call. */
export function blocksOf(content: unknown): JsonObject[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return objectsIn(content).map(({ cache_control: _, ...block }) => block);
}

export function roleOf({ role }: JsonObject): "system" | "user" | "assistant" {
  if (role === "system" || role === "developer") return "system";
  return role === "assistant" || role === "model" ? "assistant" : "user";
}

export function countAt(usage: JsonObject, ...path: string[]): number {
  const value = at(usage, ...path);
  return typeof value === "number" && value > 0 ? value : 0;
}

/** For a protocol that counts cached tokens within the input. */
export function withoutCached(tokens: Tokens): Tokens {
  const { inputTokens, cacheReadTokens, cacheCreationTokens } = tokens;
  return { ...tokens, inputTokens: Math.max(0, inputTokens - cacheReadTokens - cacheCreationTokens) };
}
