/** The pull requests that we open. */
import type { GitHub } from "./client.js";
import { type PullRequest, parsePullRequest } from "./event.js";
import { isApiError, isRequestError, statusOf } from "./faults.js";

/** Workflows also look for these, to tell our pull requests from others. */
const [START, END] = ["<!-- hank-action:change -->", "<!-- /hank-action:change -->"];

/** Begins the title of unfinished work where it cannot be a draft, as in a private repository on a free plan. */
const NOT_READY = "[Not ready] ";

export interface Proposal {
  branch: string;
  into: string;
  title: string;
  /** The issue that a merge closes. */
  closes?: number;
  /** Markdown that is safe to post. It is the only part of the body that we ever rewrite. */
  account: string;
  draft: boolean;
}

/** A fork may give its branch any name, so only our repository's branches count. */
export async function findOpenPullRequest({ api, repo }: GitHub, stem: string): Promise<PullRequest | undefined> {
  const open = await api.paginate(api.rest.pulls.list, { ...repo, state: "open", per_page: 100 });
  return open
    .filter(({ head }) => head.ref.startsWith(stem))
    .map(parsePullRequest)
    .find(({ fromFork }) => !fromFork);
}

/** The last pull request from this branch that was merged or closed. */
export async function findClosedPullRequest(
  { api, repo }: GitHub,
  branch: string,
): Promise<Pick<PullRequest, "number" | "headSha"> | undefined> {
  const { data } = await api.rest.pulls.list({ ...repo, state: "closed", head: `${repo.owner}:${branch}` });
  return data[0] && { number: data[0].number, headSha: data[0].head.sha };
}

export async function openPullRequest(
  github: GitHub,
  proposal: Proposal,
): Promise<{ number: number; isDraft: boolean }> {
  const { branch: head, into: base, title, draft } = proposal;
  try {
    const { data } = await github.api.rest.pulls.create({
      ...github.repo,
      head,
      base,
      title,
      body: bodyOf(proposal),
      draft,
    });
    return { number: data.number, isDraft: draft };
  } catch (error) {
    if (!draft || !refusesDrafts(error)) throw error;
    return openPullRequest(github, { ...proposal, title: NOT_READY + title, draft: false });
  }
}

export async function markUnfinished({ api, repo }: GitHub, { number }: PullRequest): Promise<void> {
  const pull = { ...repo, pull_number: number };
  const { node_id: id, draft, title } = (await api.rest.pulls.get(pull)).data;
  if (draft || title.startsWith(NOT_READY)) return;
  const mutation = `mutation ToDraft($id: ID!) {
    convertPullRequestToDraft(input: { pullRequestId: $id }) { clientMutationId }
  }`;
  await api.graphql(mutation, { id }).catch((error) => {
    if (!refusesDrafts(error)) throw error;
    return api.rest.pulls.update({ ...pull, title: NOT_READY + title });
  });
}

export async function unmarkTitle({ api, repo }: GitHub, { number, title }: PullRequest): Promise<void> {
  if (!title.startsWith(NOT_READY)) return;
  await api.rest.pulls.update({ ...repo, pull_number: number, title: title.slice(NOT_READY.length) });
}

function refusesDrafts(error: unknown): boolean {
  return isApiError(error) && (statusOf(error) ?? 422) === 422 && /\bdrafts?\b/i.test(error.message);
}

/** What people have written around our part stays. */
export async function updateAccount(
  { api, repo }: GitHub,
  { number, body }: PullRequest,
  account: string,
): Promise<void> {
  const [start, end] = [body.indexOf(START), body.indexOf(END)];
  const [before, after] =
    start >= 0 && end > start ? [body.slice(0, start), body.slice(end + END.length)] : [`${body}\n\n`, ""];
  await api.rest.pulls.update({ ...repo, pull_number: number, body: before + marked(account) + after });
}

/** A setting of the repository or its owner, which no workflow permission overrides. */
export function isBarredFromOpening(error: unknown): boolean {
  return isRequestError(error) && /not permitted to create or approve pull requests/i.test(error.message);
}

/** The page on which a person opens it. The account would make the address too long. */
export function compareUrl(repoUrl: string, { branch, into, title: plain, closes, draft }: Proposal): string {
  // An address cannot ask for a draft.
  const title = draft ? NOT_READY + plain : plain;
  const query = new URLSearchParams({ quick_pull: "1", title, body: bodyOf({ closes, account: "" }) });
  const path = (name: string): string => name.split("/").map(encodeURIComponent).join("/");
  return `${repoUrl}/compare/${path(into)}...${path(branch)}?${query}`;
}

function bodyOf({ closes, account }: Pick<Proposal, "closes" | "account">): string {
  return `${closes ? `Closes #${closes}\n\n` : ""}${marked(account)}`;
}

function marked(account: string): string {
  return `${START}\n\n${account}\n\n${END}`;
}
