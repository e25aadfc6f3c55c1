/** The issues that a hank keeps up to date. Each is known by its author and by a hidden first line. */
import { digest } from "../base/digest.js";
import type { OwnAccount } from "./account.js";
import type { GitHub } from "./client.js";
import { isNewer, type Order } from "./event.js";
import { isPermanent } from "./faults.js";

/** All of it is safe to post. The footer names the run, so a new one alone is no reason for an edit. */
export interface IssueDraft {
  key: string;
  title: string;
  text: string;
  footer: string;
}

export interface WrittenIssue {
  outcome: "opened" | "edited" | "unchanged" | "not-posted";
  number: number;
  url: string;
  isClosed: boolean;
}

/** `key` and `content` are hashes, so that no text of an agent's is in the marker. */
interface IssueMarker {
  slug: string;
  key: string;
  content: string;
  order: Order;
}

type OwnIssue = Omit<WrittenIssue, "outcome"> & { marker: IssueMarker };
type RestIssue = Awaited<ReturnType<GitHub["api"]["rest"]["issues"]["listForRepo"]>>["data"][number];

interface WantedIssues {
  slug: string;
  /** The pull request or the ref that the run is for. Work that is not merged must not replace the base's report. */
  madeFor: number | string;
  order: Order;
  keys: string[];
}

const MARKER = /^<!-- hank-action:issue (\S+) (\w+) (\w+) (\d+)\.(\d+) -->/;

/** Anyone can type a marker, so it counts only in an issue that we opened. */
export function readIssueMarker(body: string): IssueMarker | undefined {
  const [, slug, key = "", content = "", runId, attempt] = MARKER.exec(body) ?? [];
  return slug === undefined ? undefined : { slug, key, content, order: [Number(runId), Number(attempt)] };
}

/**
 * Finds the hank's issues for these keys, open or closed, and gives the function that brings one up to date. It lists
 * issues instead of searching, since the search index lags behind and a miss would open a second one.
 */
export async function openOwnIssues(
  { api, repo }: GitHub,
  account: OwnAccount,
  { slug, madeFor, order, keys }: WantedIssues,
): Promise<(draft: IssueDraft) => Promise<WrittenIssue>> {
  const creator = await account.login();
  const query = { ...repo, ...(creator && { creator }), state: "all", sort: "created", per_page: 100 } as const;

  async function oursAmong(answers: RestIssue[]): Promise<OwnIssue[]> {
    const ours: OwnIssue[] = [];
    for (const { number, html_url, state, body, user, pull_request } of answers) {
      const marker = pull_request ? undefined : readIssueMarker(body ?? "");
      if (marker?.slug === slug && (await account.isOurs({ author: user?.login ?? "", byBot: user?.type === "Bot" })))
        ours.push({ number, url: html_url, isClosed: state === "closed", marker });
    }
    return ours;
  }

  const known = new Map<string, OwnIssue>();
  const hashOf = (key: string): string => digest([madeFor, key]);
  const wanted = keys.map(hashOf);
  for await (const { data } of api.paginate.iterator(api.rest.issues.listForRepo, { ...query, direction: "asc" })) {
    for (const issue of await oursAmong(data)) if (!known.has(issue.marker.key)) known.set(issue.marker.key, issue);
    if (wanted.every((key) => known.has(key))) break;
  }

  async function oldestOfLatest(key: string): Promise<OwnIssue | undefined> {
    const { data } = await api.rest.issues.listForRepo({ ...query, direction: "desc" });
    return (await oursAmong(data)).findLast(({ marker }) => marker.key === key);
  }

  return async ({ key: plainKey, title, text, footer }) => {
    const [key, content] = [hashOf(plainKey), digest([title, text])];
    const body = `<!-- hank-action:issue ${slug} ${key} ${content} ${order.join(".")} -->\n${text}\n\n${footer}`;

    /** A closed issue stays closed, since that was a person's decision. */
    async function edit({ marker, ...issue }: OwnIssue): Promise<WrittenIssue> {
      if (marker.content === content) return { ...issue, outcome: "unchanged" };
      if (isNewer(marker.order, order)) return { ...issue, outcome: "not-posted" };
      await api.rest.issues.update({ ...repo, issue_number: issue.number, title, body });
      return { ...issue, outcome: "edited" };
    }

    /** A request that failed may have opened the issue all the same, so we look for it and do not send it again. */
    async function create(): Promise<Omit<WrittenIssue, "outcome">> {
      try {
        const { data } = await api.rest.issues.create({ ...repo, title, body, request: { retries: 0 } });
        return { number: data.number, url: data.html_url, isClosed: false };
      } catch (error) {
        const found = isPermanent(error) ? undefined : await oldestOfLatest(key);
        if (found?.marker.content !== content) throw error;
        return { number: found.number, url: found.url, isClosed: found.isClosed };
      }
    }

    const existing = known.get(key);
    if (existing) return edit(existing);
    const created = await create();
    // Two runs that end together both find none. The older issue stays.
    const first = await oldestOfLatest(key);
    if (!first || first.number >= created.number) return { ...created, outcome: "opened" };
    await api.rest.issues.update({
      ...repo,
      issue_number: created.number,
      state: "closed",
      state_reason: "not_planned",
    });
    return edit(first);
  };
}
