/** A pull request on the stand-in GitHub, and a hank's runs on it, each of which is given its findings file. */
import { join } from "node:path";
import { createSecrets } from "../../../src/base/gate/secrets.js";
import { PullRequestReview } from "../../../src/entry/action/review.js";
import { canWrite, connect } from "../../../src/github/client.js";
import { authorsRequests, writersRequests } from "../../../src/github/commands.js";
import { threadText } from "../../../src/github/context/discussion.js";
import { byTime, listReviewRemarks } from "../../../src/github/reviews.js";
import { openThread } from "../../../src/github/thread.js";
import { gatherReview } from "../../../src/report/findings.js";
import { codon, Journal } from "../../report/journal.js";
import { git, scratch, type Tree, writeTree } from "../../support/files.js";
import { type Account, JOB_BOT, startGitHub } from "../../support/github-server.js";

export const SECRET = "sk-made-up-0123456789";
export const SLUG = "review-1a2b3c4d";
export const lines = (...all: string[]) => `${all.join("\n")}\n`;
export const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}`);
export const at = (line: number, fields: object = {}) => ({
  ...{ path: "a.js", line, endLine: line, severity: "warning", message: "Look." },
  ...fields,
});

export function reviewIn(entries: object[]) {
  const files = { "findings.json": JSON.stringify(entries) };
  const journal = new Journal([codon("review", { findings: "findings.json" })]);
  return gatherReview(journal.start().run("review", { files }).end());
}

interface Setting {
  base?: Tree;
  user?: Account;
  /** The hank asks for `thread`. */
  remembers?: boolean;
  outsider?: "fork";
}

/** `maintainer` can write. `forker` opened the pull request, and cannot. */
export async function setUp(change: Tree, { base = {}, user = JOB_BOT, remembers = false, outsider }: Setting = {}) {
  const server = await startGitHub({ user });
  server.permissions.set("maintainer", "write").set("forker", "read");
  const dir = scratch();
  git(dir, "init");
  server.diffs.dir = dir;
  function commit(tree: Tree, gone: string[] = []): string {
    if (gone.length > 0) git(dir, "rm", "--quiet", ...gone);
    writeTree(dir, tree);
    git(dir, "add", "-A");
    git(dir, "commit", "--allow-empty", "-m", "Change");
    return git(dir, "rev-parse", "HEAD");
  }
  const pull = { number: 7, base: { ref: "main", sha: commit(base) }, head: { ref: "topic", sha: commit(change) } };
  server.pulls.set(7, pull);

  const github = connect({ apiUrl: server.url, repo: { owner: "acme", repo: "demo" } }, server.token);
  const thread = openThread(github, 7, user === JOB_BOT);
  const isWriter = (login: string) => canWrite(github, login);
  const secrets = createSecrets([SECRET]);
  const stored = new Map<string, unknown>();
  const warnings: string[] = [];

  /** The start of a job. */
  async function open({ sha = pull.head.sha, slug = SLUG } = {}) {
    // Most tests have no talk, and would only wait for these lists.
    const hasTalk = server.comments.length > 0 || server.threads.some((one) => one.comments.length > 1);
    const comments = hasTalk ? await thread.list() : [];
    const written = byTime(comments, hasTalk ? await listReviewRemarks(github, 7) : []);
    const requests = await writersRequests(written, isWriter);
    const conversation = { number: 7, thread, isWriter, comments, requests };
    const review = new PullRequestReview({
      ...{ github, slug, secrets, remembers, answers: remembers, opensThreads: true, env: { PATH: process.env.PATH } },
      conversation: { ...conversation, authorsRequests: authorsRequests(written, "forker") },
      commits: { gitDir: join(dir, ".git"), mergeBase: pull.base.sha, headSha: sha },
      outsider,
      stored: stored.get(slug),
      keep: async (memory) => void stored.set(slug, JSON.parse(JSON.stringify(memory))),
    });
    return Object.assign(review, { written });
  }

  async function told(review?: PullRequestReview, part?: "split" | "follower") {
    const opened = review ?? (await open());
    const talk = await opened.recall();
    const files = await opened.files(talk, part);
    return {
      findings: JSON.parse(files["github/findings.json"]),
      questions: JSON.parse(files["github/questions.json"] ?? "null"),
      dismissed: files["github/dismissed.md"],
      thread: await threadText(talk, isWriter, secrets),
    };
  }

  return {
    server,
    warnings,
    stored,
    open,
    told,
    head: () => pull.head.sha,
    base: pull.base.sha,
    push: (tree: Tree, ...gone: string[]) => Object.assign(pull.head, { sha: commit(tree, gone) }),
    /** `entries` may depend on what the hank is told. */
    async run(entries, { wasReviewed = () => true, isCompleted = true, lacksWork = false, ...job } = {}) {
      const review = await open(job);
      const isTalking = typeof entries === "function" || review.written.length > 0;
      const given = isTalking ? await told(review) : undefined;
      const found = await reviewIn(typeof entries === "function" ? await entries(given) : entries);
      const warn = ({ message, remedy }) => warnings.push(`${message}; ${remedy}`);
      return review.publish(found, { wasReviewed, isCompleted, lacksWork, warn });
    },
    /** Who has resolved each thread. */
    states: () => server.threads.map(({ resolvedBy }) => resolvedBy ?? "open"),
    /** Each thread's first comment, without its marker and its footer. */
    texts: () =>
      server.threads.map(({ comments }) => comments[0].body.replace(/^.*\n|\n\n<sub>Finding `\w+`<\/sub>/g, "")),
    writes: () => server.requests.filter((line) => !/^GET|ReviewThreads/.test(line)),
  };
}
