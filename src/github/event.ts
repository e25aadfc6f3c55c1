import { readFile } from "node:fs/promises";
import { z } from "zod";
import type { Environment } from "../base/host.js";
import { UserError } from "../base/user-error.js";
import type { PullRequestMeta } from "../workspace/pull-request-source.js";
import { mentionsHank } from "./command-syntax.js";

/** The workflow run that we are a step of. */
export interface WorkflowEvent {
  name: string;
  repo: { owner: string; repo: string };
  apiUrl: string;
  repoUrl: string;
  runUrl: string;
  /** Run id and attempt. Of two runs, the higher is the newer. */
  order: Order;
  ref: string;
  sha: string;
  defaultBranch: string;
  /** The workflow's name. */
  workflow?: string;
  /** Its path in the repository. */
  workflowFile?: string;
  /** The job's id, and the values of its leg if it has a matrix. */
  job?: string;
  matrixValues: [string, unknown][];
  sender?: string;
  /** The issue that the event is about, as it stood then. A pull request does not count as one. */
  issue?: IssueText & { closed: boolean; labels: string[] };
  /** The label that the event added to the issue. */
  addedLabel?: string;
  /** A comment or a `workflow_run` gives only the number. */
  pullNumber?: number;
  pullRequest?: PullRequest;
  /** Under `merge_group`: the pull request merged on top of those ahead of it in the queue, and the commit below that. */
  mergeGroup?: Pick<PullRequest, "headSha" | "baseSha">;
  /** Where the event is an edit of the pull request: whether it gave it another base, or changed only its words. */
  edited?: "base" | "words";
  /** The id of the comment that started the run, or of a review or thread comment that may hold a command. */
  commentId?: number;
  /** The id of the reply in a review thread that started the run. */
  replyId?: number;
  /** Under `workflow_run`: whether the first workflow ran for a fork. GitHub then lists no pull request. */
  followsFork: boolean;
  followedRunId?: number;
}

export interface IssueText {
  number: number;
  title: string;
  body: string;
}

export type Order = [runId: number, attempt: number];

export interface PullRequest extends PullRequestMeta {
  headSha: string;
  baseSha: string;
  fromFork: boolean;
  /** GitHub calls the author an owner, member or collaborator. That is only a hint of write permission. */
  byInsider: boolean;
  /** The author is an app. Not every app's name ends in `[bot]`: Copilot's does not. */
  byApp: boolean;
  closed: boolean;
}

const repository = z.object({ id: z.number().optional() }).nullish();
const account = z.object({ login: z.string(), type: z.string().nullish() }).nullish();
const commitId = z.string().regex(/^[0-9a-f]{40,64}$/);
const side = z.object({ ref: z.string(), sha: commitId, repo: repository });

const pullRequestPayload = z.object({
  number: z.int(),
  title: z.string().nullish(),
  body: z.string().nullish(),
  state: z.string().nullish(),
  user: account,
  author_association: z.string().nullish(),
  head: side,
  base: side,
});

const label = z.object({ name: z.string() });

const remark = z.object({ id: z.number(), body: z.string().nullish(), in_reply_to_id: z.number().nullish() }).nullish();

const issuePayload = z.object({
  number: z.int(),
  title: z.string().nullish(),
  body: z.string().nullish(),
  state: z.string().nullish(),
  labels: z.array(label.nullable()).nullish(),
  pull_request: z.object({}).nullish(),
});

// Any part may be null, as well as absent.
const eventPayload = z.object({
  action: z.string().nullish(),
  repository: z.object({ id: z.number().optional(), default_branch: z.string().nullish() }).nullish(),
  sender: account,
  pull_request: pullRequestPayload.nullish(),
  merge_group: z.object({ head_ref: z.string(), head_sha: commitId, base_sha: commitId }).nullish(),
  issue: issuePayload.nullish(),
  label: label.nullish(),
  changes: z.object({ base: z.unknown().optional() }).nullish(),
  comment: remark,
  review: remark,
  workflow_run: z
    .object({
      id: z.number().nullish(),
      head_repository: repository,
      pull_requests: z.array(z.object({ number: z.int(), base: z.object({ repo: repository }).nullish() })).nullish(),
    })
    .nullish(),
});

export async function readEvent(env: Environment): Promise<WorkflowEvent> {
  const required = (name: string): string => {
    const value = env[name];
    if (value) return value;
    throw new UserError(`${name} is not set`, 'this command is for a GitHub Actions step; elsewhere, use "hank run"');
  };
  const name = required("GITHUB_EVENT_NAME");
  const [owner = "", repo = ""] = required("GITHUB_REPOSITORY").split("/");
  const payload = await readPayload(required("GITHUB_EVENT_PATH"));
  const repositoryId = payload.repository?.id;
  const repoUrl = `${withoutFinalSlash(env.GITHUB_SERVER_URL || "https://github.com")}/${owner}/${repo}`;
  const order: Order = [Number(env.GITHUB_RUN_ID) || 0, Number(env.GITHUB_RUN_ATTEMPT) || 1];

  const pullRequest = payload.pull_request ? toPullRequest(payload.pull_request, repositoryId) : undefined;
  if (pullRequest && payload.action === "closed") pullRequest.closed = true;
  const isEdit = /^pull_request(_target)?$/.test(name) && payload.action === "edited";
  const group = payload.merge_group ?? undefined;
  const commented = payload.issue?.pull_request ? payload.issue.number : undefined;
  // The list also holds pull requests that forks have opened in their own repositories.
  const followed = payload.workflow_run?.pull_requests?.find(({ base }) => !base || base.repo?.id === repositoryId);

  // A deployment names the run that made it, at times without that run's repository. Null is a deleted fork.
  const ranFor = payload.workflow_run?.head_repository;
  const followsFork = ranFor === undefined ? name === "workflow_run" : ranFor === null || ranFor.id !== repositoryId;

  return {
    name,
    repo: { owner, repo },
    apiUrl: withoutFinalSlash(env.GITHUB_API_URL || "https://api.github.com"),
    repoUrl,
    runUrl: `${repoUrl}/actions/runs/${order[0]}`,
    order,
    ref: env.GITHUB_REF ?? "",
    sha: env.GITHUB_SHA ?? "",
    defaultBranch: payload.repository?.default_branch ?? "main",
    workflow: env.GITHUB_WORKFLOW,
    workflowFile: /^[^/]+\/[^/]+\/(.+?)@/.exec(env.GITHUB_WORKFLOW_REF ?? "")?.[1],
    job: env.GITHUB_JOB,
    matrixValues: Object.entries(JSON.parse(env.HANK_MATRIX || "null") ?? {}).sort(([a], [b]) => (a < b ? -1 : 1)),
    issue: payload.issue && !payload.issue.pull_request ? toIssue(payload.issue) : undefined,
    addedLabel: name === "issues" && payload.action === "labeled" ? payload.label?.name : undefined,
    sender: payload.sender?.login ?? env.GITHUB_ACTOR,
    pullNumber: pullRequest?.number ?? commented ?? followed?.number ?? (group && queuedNumber(group.head_ref)),
    mergeGroup: group && { headSha: group.head_sha, baseSha: group.base_sha },
    pullRequest,
    edited: isEdit ? (payload.changes?.base ? "base" : "words") : undefined,
    commentId: commentIdOf(name, payload),
    replyId: payload.comment?.in_reply_to_id ? payload.comment.id : undefined,
    followsFork,
    followedRunId: (name === "workflow_run" && payload.workflow_run?.id) || undefined,
  };
}

/** Reads the API's answer, which has the same shape as an event's `pull_request`. */
export function parsePullRequest(answer: unknown): PullRequest {
  return toPullRequest(pullRequestPayload.parse(answer));
}

export function isNewer([runId, attempt]: Order, [otherRunId, otherAttempt]: Order): boolean {
  return runId === otherRunId ? attempt > otherAttempt : runId > otherRunId;
}

async function readPayload(file: string): Promise<z.infer<typeof eventPayload>> {
  try {
    return eventPayload.parse(JSON.parse(await readFile(file, "utf8")));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : String(error);
    throw new UserError(`${file} is not a GitHub event: ${cause}`, "check GITHUB_EVENT_PATH", { cause: error });
  }
}

/** A workflow may also run a hank for every review, so one without a command is an event like any other. */
function commentIdOf(name: string, { comment, review }: z.infer<typeof eventPayload>): number | undefined {
  if (name === "issue_comment") return comment?.id;
  const written = name.startsWith("pull_request_review") ? (comment ?? review) : undefined;
  return mentionsHank(written?.body ?? "") ? written?.id : undefined;
}

/** Only the name of the queue's branch says which pull request it is for. */
function queuedNumber(ref: string): number {
  const [, number] = /\/pr-(\d+)(?:-[0-9a-f]+)?$/.exec(ref) ?? [];
  if (number) return Number(number);
  throw new UserError(`the merge queue's branch ${ref} names no pull request`, "please report this");
}

function toIssue({ number, title, body, state, labels }: z.infer<typeof issuePayload>): WorkflowEvent["issue"] {
  const names = (labels ?? []).flatMap((label) => label?.name ?? []);
  return { number, title: title ?? "", body: body ?? "", closed: state === "closed", labels: names };
}

function toPullRequest(payload: z.infer<typeof pullRequestPayload>, repositoryId?: number): PullRequest {
  const { number, title, body, user, state, head, base } = payload;
  return {
    number,
    title: title ?? "",
    body: body ?? "",
    author: user?.login ?? "",
    baseRef: base.ref,
    headRef: head.ref,
    headSha: head.sha,
    baseSha: base.sha,
    // By id, because a name can be given up and taken by someone else. A deleted fork has no repository at all.
    fromFork: head.repo === null || head.repo?.id !== (base.repo?.id ?? repositoryId),
    byInsider: ["OWNER", "MEMBER", "COLLABORATOR"].includes(payload.author_association ?? ""),
    byApp: user?.type === "Bot" || user?.login.endsWith("[bot]") === true,
    closed: state === "closed",
  };
}

function withoutFinalSlash(url: string): string {
  return url.replace(/\/+$/, "");
}
