import type { Failure } from "../../base/events.js";
import { wholeWords } from "../../base/gate/log.js";
import { UserError } from "../../base/user-error.js";
import type { Model } from "../../hank/hank.js";
import { providerNamed } from "../../hank/providers.js";
import type { TurnResult } from "./harness.js";

export interface ProviderError {
  status?: number;
  /** The reply's body, or what the agent program said. */
  text: string;
  /** The `Retry-After` header. */
  retryAfter?: string;
  /** The provider said that another try would not help. */
  isFinal?: boolean;
  /** The model, or a filter in front of it, declined to answer. */
  declined?: boolean;
  /** The variable that the call's credential came from. */
  credential?: string;
  /** Set where the login gave no token, so that no call was made. */
  remedy?: string;
}

const OVERFLOW = [
  /(prompt|input) is too long|context[_ ]length[_ ]exceeded|maximum (context|prompt) length|request_too_large/i,
  /exceeds? (the |the available )?context (window|size|limit)|input token count.{0,40}exceeds the maximum/i,
  /exceeded the .{0,20}output token maximum|reduce the length of the messages|exceeded model token limit/i,
];
/** Providers send these under several statuses, 400 and 429 among them. */
const SPENT =
  /insufficient[_ ](quota|credits?|balance|funds)|billing_(error|hard_limit)|(credit|available) balance|budget_exceeded|UsageLimitError/i;
/** Each gateway has its own words for a spent allowance: one for money, near one for its end. */
const MONEY =
  "(?<![a-z])(budget|spend(ing)?|credit|balance|fund|allowance|cost|(monthly|weekly|daily)[-_ ](quota|limit)|usage[-_ ]?(limit|cap))s?(?![a-z]|[_ ]tokens)";
const ITS_END = "(?<![a-z])(exceed|exhaust|reach|deplet|spent|out of|over |used[-_ ]up|too low|hit(?![a-z]))";
const OVER_ALLOWANCE = new RegExp(`${MONEY}[^.]{0,40}${ITS_END}|${ITS_END}[^.]{0,40}${MONEY}`, "i");
/** A limit that lifts by itself in a moment is a rate limit, whatever it counts. */
const BRIEF = /per[-_ ](sec|min)|\b[RT]PM\b/i;
/** Rate limits that no wait within a run lifts: one of zero, one for the day, and one below what this call needs. */
const NO_QUOTA = /(\blimit:? |quota_?(limit_?)?value\W{1,8})0(?!\.?\d)/i;
const DAILY = /per[-_ ]?day/i;
const OVER_QUOTA = /request too large/i;
const FILTERED = /content[-_ ]?(filter|policy|management)|ResponsibleAI|guardrail|usage polic|moderation/i;
const BAD_KEY =
  /authentication_(error|failed)|api_key_invalid|invalid[_ ](x-)?api[-_ ]key|incorrect api key|api key not valid/i;
const BAD_AWS_KEY = /unrecognizedclient|invalidsignature|expiredtoken|security token|could not load credentials/i;
const WITHDRAWN =
  /(?<![a-z])(key|account|organi[sz]ation|workspace|team)(?![a-z])[^.]{0,30}(disabled|deactivated|suspended|revoked|expired|blocked|leaked)/i;
const RATE_LIMIT = /rate[-_ ]limit|throttl|too many requests/i;
const TIMEOUT = /timeout|timed out/i;
const REFUSED = /invalid[_ ]request|validation ?(exception|error)|forbidden|unauthorized|access ?denied/i;
/** The providers' own names for a mistake in one request, and for a fault of theirs. */
const BAD_REQUEST = /invalid[_ ](request|argument)|bad[_ ]?request|validation|malformed/i;
const THEIR_FAULT = /overloaded|unavailable|internal|(api|server)_error|RESOURCE_EXHAUSTED/i;

const MESSAGE_LENGTH = 600;
const HOUR_MS = 3_600_000;

/** Agent programs put the status first. A number elsewhere in the text could be anything. */
function statusOf({ status, text }: ProviderError): number | undefined {
  return status ?? (Number(/^(?:[\w .]{0,40}error:? \(?)?([45]\d\d)\b/i.exec(text)?.[1]) || undefined);
}

/** A request can be too large for the account's rate limit, and still fit the model's window. */
export function isOverRate({ text }: ProviderError): boolean {
  return RATE_LIMIT.test(text) || BRIEF.test(text);
}

export function isOverflow(error: ProviderError): boolean {
  const status = statusOf(error);
  return (
    (status === 413 && !isOverRate(error)) || (status !== 429 && OVERFLOW.some((pattern) => pattern.test(error.text)))
  );
}

function isOutOfMoney(text: string, status = 400): boolean {
  if (status === 402 || SPENT.test(text)) return true;
  const words = text.replace(/([a-z])([A-Z])/g, "$1 $2");
  return status < 500 && OVER_ALLOWANCE.test(words) && !BRIEF.test(text) && !isOverflow({ status, text });
}

function remedyForQuota(error: ProviderError): Pick<Failure, "fatal" | "remedy"> | undefined {
  const { text } = error;
  if (NO_QUOTA.test(text)) return { fatal: true, remedy: "turn on billing or ask for a quota, or use another model" };
  // A day that rolls names a true wait. Google names one of some seconds, whichever quota it was.
  if (DAILY.test(text) && (text.includes("QuotaFailure") || waitHint(error) === undefined))
    return { fatal: true, remedy: "run again when the daily quota is renewed, or raise it" };
  return OVER_QUOTA.test(text) ? { remedy: "raise the account's limit on tokens a minute, or send less" } : undefined;
}

/** Classes an error by its status and the provider's error type, and by its wording only where those are missing. */
export function failureOf(error: ProviderError, model: Model): Failure {
  const { text } = error;
  const status = statusOf(error);
  const said = `${error.status ? `HTTP ${error.status}: ` : ""}${gist(text)}`;
  const { logins, endpoint } = providerNamed(model.provider);
  const key = error.credential ?? logins[0]?.needs[0];
  const final = (message: string, more?: Partial<Failure>): Failure => ({
    type: "api-error",
    retriable: false,
    message,
    ...more,
  });
  const passing = (type: Failure["type"]): Failure => ({
    type,
    retriable: !error.isFinal,
    message: `The call to ${model.written} failed (${said})`,
    retryAfterMs: waitHint(error),
  });

  if (error.remedy) return final(text, { fatal: true, remedy: error.remedy });
  if (error.declined || (status === 400 && FILTERED.test(text))) {
    const remedy = "the same call would be declined again, so use another model, or change what the agent is given";
    return final(`${model.written} declined to answer (${said})`, { remedy, byConversation: true });
  }
  if (isOutOfMoney(text, status)) {
    const remedy = `add credit to the account behind ${key}, or raise its limit, then run again`;
    return final(`The ${model.provider} account has no credit left, or has reached its spending limit (${said})`, {
      fatal: true,
      remedy,
    });
  }
  const lasting = (status ?? 429) === 429 ? remedyForQuota(error) : undefined;
  if (lasting) return final(`The ${model.provider} account has no quota for this call (${said})`, lasting);
  if (status && status >= 500) return passing(status === 504 ? "timeout" : "api-error");
  if (status === 429 || (!status && RATE_LIMIT.test(text))) return passing("rate-limit");
  if (status === 401 || BAD_KEY.test(text) || BAD_AWS_KEY.test(text) || (status && WITHDRAWN.test(text))) {
    const isKey = /(KEY|TOKEN)/.test(key ?? "");
    const remedy = `${isKey ? `set ${key} to a valid key` : "check that its account may call this model"}, then run again`;
    const what = `the ${isKey ? "key in" : "token from"} ${key}`;
    return final(`${model.provider} rejected ${what} (${said})`, { fatal: true, remedy });
  }
  if (status === 408 || (!status && TIMEOUT.test(text))) return passing("timeout");
  if (status === 409 || (!status && !REFUSED.test(text))) return passing("api-error");

  const misdirected = `check the model's name${endpoint ? `, and ${endpoint.variable} if it is set` : ""}`;
  const remedy = status === 403 ? `check that ${key} may use this model` : status === 404 ? misdirected : undefined;
  return final(`${model.provider} refused the call to ${model.written} (${said})`, { remedy });
}

/** Whether the error is about this one request or this moment. Any other may hold for every later call too. */
export function isKnownToPass(error: ProviderError): boolean {
  const status = statusOf(error);
  const says = (...patterns: RegExp[]): boolean => patterns.some((pattern) => pattern.test(error.text));
  if (status === 400 || status === 422) return says(BAD_REQUEST, FILTERED);
  if (status)
    return status === 429 ? says(RATE_LIMIT, BRIEF, THEIR_FAULT) : status >= 500 || [404, 408, 409].includes(status);
  return error.declined === true || says(RATE_LIMIT, TIMEOUT, THEIR_FAULT);
}

/** Turns a mistake that kept the agent from starting into the turn's result. Any other error is ours, and goes on up. */
export function failedToStart(error: unknown): TurnResult {
  if (!(error instanceof UserError)) throw error;
  const { message, remedy } = error;
  return { ending: "failed", compacted: false, failure: { type: "unknown", retriable: false, message, remedy } };
}

/** The message inside a JSON error, on one line. */
export function gist(text: string): string {
  const message = /"(?:message|error_description)"\s*:\s*"((?:[^"\\]|\\.)+)"/
    .exec(text)?.[1]
    ?.replace(/\\n/g, " ")
    .replace(/\\"/g, '"');
  return wholeWords(message ?? text, MESSAGE_LENGTH);
}

const HINT =
  /(?:retry[- ]after|(?:try again|retry) in)[:\s]+(\d+(?:\.\d+)?)\s*(?:(ms|milliseconds?)|(m|mins?|minutes?)(?:(\d+(?:\.\d+)?)s)?|s|secs?|seconds?|(?![\s\w]*\w|[-:.]\d))\b/i;

function waitHint({ retryAfter, text }: ProviderError): number | undefined {
  const [, amount, milliseconds, minutes, seconds = 0] =
    HINT.exec(`retry-after: ${retryAfter}`) ?? HINT.exec(text) ?? [];
  const ms = Math.ceil(Number(amount) * (milliseconds ? 1 : minutes ? 60_000 : 1000) + Number(seconds) * 1000);
  return ms <= HOUR_MS ? ms : undefined;
}
