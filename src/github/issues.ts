/** Issues, and whether a writer stands behind their text. REST does not say who edited one, so this asks GraphQL. */
import { isSameLabel } from "../hank/posts.js";
import type { GitHub } from "./client.js";
import type { IssueText } from "./event.js";

export interface CheckedIssue extends IssueText {
  /** Writers wrote all of it, or one added the trigger label after the last word of anyone else. */
  isTakenUp: boolean;
}

interface Vouching {
  label: string;
  isWriter(login: string): Promise<boolean>;
}

/** Null for a deleted account. */
type Actor = { __typename: string; login: string } | null;

interface Act {
  actor: Actor;
  at: string;
}

interface IssueNode extends IssueText, Act {
  repository: { id: string };
  edits: { totalCount: number; nodes: Act[] } | null;
  renames: { pageInfo: { hasPreviousPage: boolean }; nodes: Act[] };
  labelings: { nodes: (Act & { label: { name: string } })[] };
}

const MOST_CLOSED = 10;

const FIELDS = `
  fragment who on Actor { __typename login }
  fragment issue on Issue {
    number title body at: createdAt actor: author { ...who } repository { id }
    edits: userContentEdits(first: 100) { totalCount nodes { at: editedAt actor: editor { ...who } } }
    renames: timelineItems(last: 100, itemTypes: [RENAMED_TITLE_EVENT]) {
      pageInfo { hasPreviousPage }
      nodes { ... on RenamedTitleEvent { at: createdAt actor { ...who } } }
    }
    labelings: timelineItems(last: 100, itemTypes: [LABELED_EVENT]) {
      nodes { ... on LabeledEvent { at: createdAt actor { ...who } label { name } } }
    }
  }`;

const ONE = `query Issue($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) { issue(number: $number) { ...issue } }
} ${FIELDS}`;

const CLOSED_BY = `query ClosingIssues($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    id
    pullRequest(number: $number) { closingIssuesReferences(first: ${MOST_CLOSED}) { totalCount nodes { ...issue } } }
  }
} ${FIELDS}`;

export async function getIssue({ api, repo }: GitHub, number: number, vouching: Vouching): Promise<CheckedIssue> {
  const { repository } = await api.graphql<{ repository: { issue: IssueNode } }>(ONE, { ...repo, number });
  return check(repository.issue, vouching);
}

/** Another repository's issues are left out, since its people are not ours. */
export async function issuesClosedBy(
  { api, repo }: GitHub,
  number: number,
  vouching: Vouching,
): Promise<{ issues: CheckedIssue[]; leftOut: number }> {
  type Closing = { closingIssuesReferences: { totalCount: number; nodes: (IssueNode | null)[] } };
  type Found = { repository: { id: string; pullRequest: Closing } };
  const { repository } = await api.graphql<Found>(CLOSED_BY, { ...repo, number });
  const { totalCount, nodes } = repository.pullRequest.closingIssuesReferences;
  const ours = nodes.flatMap((node) => (node?.repository.id === repository.id ? node : []));
  return { issues: await Promise.all(ours.map((node) => check(node, vouching))), leftOut: totalCount - ours.length };
}

async function check(node: IssueNode, { label, isWriter }: Vouching): Promise<CheckedIssue> {
  const { number, title, body, edits, renames, labelings } = node;
  // GraphQL gives an app's login without "[bot]", and a person may have the same one.
  const isByWriter = async ({ actor }: Act): Promise<boolean> => actor?.__typename === "User" && isWriter(actor.login);

  let takenUpAt = "";
  for (const act of labelings.nodes) {
    if (isSameLabel(act.label.name, label) && (await isByWriter(act))) takenUpAt = act.at;
  }
  // Times are in whole seconds. An edit in the same second as the label may have come after it.
  const since = [...(takenUpAt ? [] : [node]), ...(edits?.nodes ?? []), ...renames.nodes].filter(
    ({ at }) => at >= takenUpAt,
  );
  const knowsAll = (edits?.totalCount ?? 0) === (edits?.nodes.length ?? 0) && !renames.pageInfo.hasPreviousPage;
  return { number, title, body, isTakenUp: knowsAll && (await Promise.all(since.map(isByWriter))).every(Boolean) };
}
