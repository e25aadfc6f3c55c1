import { createParser } from "eventsource-parser";
import type { Tokens } from "../../../base/events.js";
import { type JsonObject, objectIn, parseObject } from "../../../base/json.js";
import type { Protocol } from "../../protocols/protocol.js";
import type { ProviderError } from "../failure.js";

/** Reads what one call used from its reply, as the reply passes. */
export interface UsageReader {
  /** Returns whether the chunk completed an event other than a ping. */
  feed(chunk: Uint8Array): boolean;
  /** The stream's closing event has been fed, so the caller may go on without waiting for more. */
  readonly closed: boolean;
  /** Some of the reply came from a model. It was not only an error, or a gateway's own page. */
  isAnswer(): boolean;
  /** Where the provider has given no count, because the reply was cut short, this estimates one. */
  tokens(): Tokens;
  /** The error or refusal that the reply held, or that it was no model's reply at all. */
  fault(): ProviderError | undefined;
}

const BYTES_PER_TOKEN = 4;
const DECLINED = /refus|filter|guardrail|safety|sensitive|prohibited|block|recitation|spii|armor/i;

/** What went wrong, according to a reply whose status said that all was well, or to one event of it. */
function faultIn(protocol: Protocol, event: JsonObject): ProviderError | undefined {
  const error = protocol.errorIn?.(event) ?? event.error ?? (event.type === "error" ? event : undefined);
  if (error) return { text: JSON.stringify(error) };
  // OpenAI's APIs give the words of a refusal with an ordinary reason.
  const { reason, refusal } = protocol.endingIn(event);
  const said = [DECLINED.test(String(reason)) && reason, refusal].filter((text) => text && typeof text === "string");
  return said.length > 0 ? { declined: true, text: said.join(": ") } : undefined;
}

export function createMeter(protocol: Protocol, isStream: boolean, requestBytes: number): UsageReader {
  const decoder = new TextDecoder();
  const usage: JsonObject = {};
  let body = "";
  let events = 0;
  let closed = false;
  let answered = false;
  let fault: ProviderError | undefined;

  function note(event: JsonObject | undefined): void {
    if (!event) return;
    const wrong = faultIn(protocol, event);
    // A chat stream gives the words of a refusal piece by piece.
    fault = wrong && fault?.declined ? { ...fault, text: fault.text + wrong.text } : (fault ?? wrong);
    answered ||= !wrong || wrong.declined === true;
    for (const [name, value] of Object.entries(objectIn(protocol.usageIn(event)))) if (value) usage[name] = value;
  }

  const parser = createParser({
    onEvent({ data }) {
      const event = parseObject(data);
      if (event?.type === "ping") return;
      events += 1;
      note(event);
      closed ||= data === "[DONE]" || (!!event && protocol.closes(event));
    },
  });

  function noteBody(): void {
    // Google streams one JSON array unless it is asked for events.
    if (!answered && !fault) for (const event of [parseObject(body)].flat()) note(event);
  }

  return {
    feed(chunk) {
      const text = decoder.decode(chunk, { stream: true });
      const before = events;
      if (isStream) parser.feed(text);
      else body += text;
      return events > before;
    },
    get closed() {
      return closed;
    },
    isAnswer() {
      noteBody();
      return answered || Object.keys(usage).length > 0;
    },
    tokens() {
      noteBody();
      const tokens = protocol.tokensOf(usage);
      // A streamed event carries at least about one token.
      const output = isStream ? events : Math.ceil(body.length / BYTES_PER_TOKEN);
      // A gateway may name its counts as another protocol does.
      if (!Object.values(tokens).some(Boolean))
        return { ...tokens, inputTokens: Math.ceil(requestBytes / BYTES_PER_TOKEN), outputTokens: output };
      const cutShort = protocol.countsOutputLast && isStream && !closed;
      return cutShort ? { ...tokens, outputTokens: Math.max(tokens.outputTokens, output) } : tokens;
    },
    fault() {
      noteBody();
      return (
        fault ?? (answered ? undefined : { text: `its reply held no answer: ${body.slice(0, 2000) || "it was empty"}` })
      );
    },
  };
}
