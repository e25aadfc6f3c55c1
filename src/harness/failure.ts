import type { Failure } from "../events.js";
import { wholeWords } from "../gate/log.js";
import { providerNamed } from "../hank/credentials.js";
import type { Model } from "../hank/hank.js";
import { UserError } from "../user-error.js";
import type { TurnResult } from "./harness.js";

export interface ProviderError {
  status?: number;
  /** The reply's body, or what the agent program said. */
  text: string;
  /** The `Retry-After` header. */
  retryAfter?: string;
}

const OVERFLOW = [
  /(prompt|input) is too long|context[_ ]length[_ ]exceeded|maximum (context|prompt) length|request_too_large/i,
  /exceeds? (the |the available )?context (window|size|limit)|input token count.{0,40}exceeds the maximum/i,
  /exceeded the .{0,20}output token maximum|reduce the length of the messages|exceeded model token limit/i,
];
/** Providers send these under several statuses, 400 and 429 among them. */
const SPENT = /insufficient[_ ](quota|credits?|balance|funds)|billing_error|credit balance|available balance/i;
const OVER_ALLOWANCE = /out of budget|usage ?limit/i;
const BAD_KEY =
  /authentication_(error|failed)|api_key_invalid|invalid[_ ](x-)?api[-_ ]key|incorrect api key|api key not valid/i;
const BAD_AWS_KEY = /unrecognizedclient|invalidsignature|expiredtoken|security token|could not load credentials/i;
const RATE_LIMIT = /rate[-_ ]limit|throttl|too many requests/i;
const TIMEOUT = /timeout|timed out/i;
const REFUSED = /invalid[_ ]request|validation ?(exception|error)|forbidden|unauthorized|access ?denied/i;

const MESSAGE_LENGTH = 600;
const HOUR_MS = 3_600_000;

/** Agent programs put the status first. A number elsewhere in the text could be anything. */
function statusOf({ status, text }: ProviderError): number | undefined {
  return status ?? (Number(/^(?:[\w .]{0,40}error:? \(?)?([45]\d\d)\b/i.exec(text)?.[1]) || undefined);
}

export function isOverflow(error: ProviderError): boolean {
  const status = statusOf(error);
  return status === 413 || (status !== 429 && OVERFLOW.some((pattern) => pattern.test(error.text)));
}

/** Classes an error by its status and the provider's error type, and by its wording only where those are missing. */
export function failureOf(error: ProviderError, model: Model): Failure {
  const { text } = error;
  const status = statusOf(error);
  const said = `${error.status ? `HTTP ${error.status}: ` : ""}${gist(text)}`;
  const { keys, endpoint } = providerNamed(model.provider);
  const key = keys.flatMap((names) => names[0] ?? []).join(" or ");
  const final = (message: string, more?: Partial<Failure>): Failure => ({
    type: "api-error",
    retriable: false,
    message,
    ...more,
  });
  const passing = (type: Failure["type"]): Failure => ({
    type,
    retriable: true,
    message: `The call to ${model.written} failed (${said})`,
    retryAfterMs: waitHint(error),
  });

  if (status && status >= 500) return passing(status === 504 ? "timeout" : "api-error");
  const limited = status === 429 || (!status && RATE_LIMIT.test(text));
  if (status === 402 || SPENT.test(text) || (!limited && OVER_ALLOWANCE.test(text))) {
    const remedy = `add credit to the account behind ${key}, or raise its limit, then run again`;
    return final(`The ${model.provider} account has no credit left (${said})`, { fatal: true, remedy });
  }
  if (limited) return passing("rate-limit");
  if (status === 401 || BAD_KEY.test(text) || BAD_AWS_KEY.test(text)) {
    const remedy = `set ${key} to a valid key, then run again`;
    return final(`${model.provider} rejected the key in ${key} (${said})`, { fatal: true, remedy });
  }
  if (status === 408 || (!status && TIMEOUT.test(text))) return passing("timeout");
  if (status === 409 || (!status && !REFUSED.test(text))) return passing("api-error");

  const misdirected = `check the model's name${endpoint ? `, and ${endpoint.variable} if it is set` : ""}`;
  const remedy = status === 403 ? `check that ${key} may use this model` : status === 404 ? misdirected : undefined;
  return final(`${model.provider} refused the call to ${model.written} (${said})`, { remedy });
}

/** Turns a mistake that kept the agent from starting into the turn's result. Any other error is ours, and goes on up. */
export function failedToStart(error: unknown): TurnResult {
  if (!(error instanceof UserError)) throw error;
  const { message, remedy } = error;
  return { ending: "failed", compacted: false, failure: { type: "unknown", retriable: false, message, remedy } };
}

/** The message inside a JSON error, on one line. */
function gist(text: string): string {
  const message = /"message"\s*:\s*"((?:[^"\\]|\\.)+)"/.exec(text)?.[1]?.replace(/\\n/g, " ").replace(/\\"/g, '"');
  return wholeWords(message ?? text, MESSAGE_LENGTH);
}

const HINT =
  /(?:retry[- ]after|(?:try again|retry) in)[:\s]+(\d+(?:\.\d+)?)\s*(?:(ms|milliseconds?)|(m|mins?|minutes?)|s|secs?|seconds?|(?![\s\w]*\w|[-:.]\d))\b/i;

function waitHint({ retryAfter, text }: ProviderError): number | undefined {
  const [, amount, milliseconds, minutes] = HINT.exec(`retry-after: ${retryAfter}`) ?? HINT.exec(text) ?? [];
  const ms = Math.ceil(Number(amount) * (milliseconds ? 1 : minutes ? 60_000 : 1000));
  return ms <= HOUR_MS ? ms : undefined;
}
