import type { RetryPlugin } from "@octokit/plugin-retry";
import { messageOf, UserError } from "../base/user-error.js";

type RequestError = Parameters<RetryPlugin["retry"]["retryRequest"]>[0];

/** Something that we do through the API, and the workflow permission that it takes. */
export interface Feature {
  action: string;
  permission: string;
}

export const FEATURES = {
  comment: { action: "post the comment", permission: "pull-requests: write" },
  label: { action: "set the phase label", permission: "pull-requests: write" },
  postLabels: { action: "set the labels", permission: "pull-requests: write" },
  postIssue: { action: "open or edit the issue", permission: "issues: write" },
  status: { action: "set the commit status", permission: "statuses: write" },
  readThreads: { action: "read the review threads", permission: "pull-requests: read" },
  review: { action: "post the review", permission: "pull-requests: write" },
  answer: { action: "post an answer", permission: "pull-requests: write" },
  resolve: { action: "resolve or reopen a review thread", permission: "contents: write" },
  commands: { action: "read the /hank commands", permission: "pull-requests: write" },
  pullRequest: { action: "read the pull request", permission: "pull-requests: read" },
  author: { action: "check the author's permission", permission: "pull-requests: read" },
  proposal: { action: "open or update the pull request", permission: "pull-requests: write" },
  commit: { action: "commit the change", permission: "contents: write" },
  issue: { action: "read the issue", permission: "issues: read" },
  pictures: { action: "fetch a picture", permission: "contents: read" },
  logs: { action: "read the logs of the failed jobs", permission: "actions: read" },
} satisfies Record<string, Feature>;

/** Issues share the routes of pull requests, but have a permission of their own. */
export function onIssue({ action, permission }: Feature): Feature {
  return { action, permission: permission.replace("pull-requests", "issues") };
}

export function isRequestError(error: unknown): error is RequestError {
  return error instanceof Error && error.name === "HttpError";
}

export function isApiError(error: unknown): error is Error {
  return isRequestError(error) || (error instanceof Error && error.name === "GraphqlResponseError");
}

export function statusOf(error: unknown): number | undefined {
  return isRequestError(error) ? error.status : undefined;
}

/** For `catch`, where a 404 means that there is no such thing. */
export function ignoreNotFound(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
}

/** GraphQL refuses with a 200, whose `errors` say of which kind the refusal is. */
function hasGraphqlError(error: unknown, ...types: string[]): boolean {
  if (!(error instanceof Error) || error.name !== "GraphqlResponseError") return false;
  return (error as Error & { errors: { type?: string }[] }).errors.some(({ type = "" }) => types.includes(type));
}

/** Whether asking again in this job would get the same answer. */
export function isPermanent(error: unknown): boolean {
  if (hasGraphqlError(error, "FORBIDDEN", "INSUFFICIENT_SCOPES")) return true;
  return [401, 403, 404].includes(statusOf(error) ?? 0) && !isRateLimit(error);
}

export function explainFault(error: unknown, { action, permission }: Feature): UserError {
  const answer = isRequestError(error) && error.response ? `GitHub answered ${error.status}: ` : "";
  return new UserError(`could not ${action}: ${answer}${messageOf(error)}`, remedy(error, permission), {
    cause: error,
  });
}

export type TrySending = <T>(feature: Feature, send: () => Promise<T>) => Promise<T | undefined>;

/** Warns once of each feature that fails, and does not ask again for what the token may not do. */
export function attempts(warn: (fault: UserError) => void): TrySending {
  const faults = new Map<Feature, unknown>();
  return async (feature, send) => {
    if (isPermanent(faults.get(feature))) return undefined;
    try {
      return await send();
    } catch (error) {
      if (!faults.has(feature)) warn(explainFault(error, feature));
      faults.set(feature, error);
      return undefined;
    }
  };
}

function remedy(error: unknown, permission: string): string {
  if (isRateLimit(error)) return "the repository has reached GitHub's rate limit; re-run the job later";
  if (statusOf(error) === 401) {
    return "the token is wrong or has expired; an app's token lasts an hour, so prefer the job's own as github-token";
  }
  // Adding a label creates it the first time, which GitHub counts as a write to issues even on a pull request.
  if (isPermanent(error) && /create labels?\b/i.test(messageOf(error))) {
    return 'add "issues: write" to the workflow\'s permissions, or create the label yourself';
  }
  if (/\bis locked\b/.test(messageOf(error)))
    return "unlock the conversation, since the job's token cannot write in a locked one";
  if (statusOf(error) === 410 && /disabled/i.test(messageOf(error)))
    return "turn on Issues under the repository's Settings, General, Features";
  if (/\bone pending review\b/i.test(messageOf(error)))
    return "submit or discard the review that the token's account has begun on this pull request";
  if (isPermanent(error)) return `add "${permission}" to the workflow's permissions`;
  return "re-run the job once GitHub's API is answering; finished codons are reused";
}

function isRateLimit(error: unknown): boolean {
  if (!isRequestError(error)) return hasGraphqlError(error, "RATE_LIMITED");
  const headers = error.response?.headers ?? {};
  const asksToWait = "retry-after" in headers || headers["x-ratelimit-remaining"] === "0";
  return error.status === 429 || (error.status === 403 && (asksToWait || /rate limit/i.test(error.message)));
}
