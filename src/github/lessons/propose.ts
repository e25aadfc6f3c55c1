/** Adds a lesson to the one pull request that holds all those not yet merged. */
import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { type Clone, startClone } from "../../base/git/clone.js";
import { git as runGit, sealedGitEnv } from "../../base/git/git.js";
import { UserError } from "../../base/user-error.js";
import { headOf, whileBranchMoves } from "../change/commit.js";
import { type Publishing, publish } from "../change/publish.js";
import { explainFault, FEATURES } from "../faults.js";
import * as pulls from "../pulls.js";
import { hasLesson, LESSONS_FILE, withLesson } from "./file.js";

export const LESSONS_BRANCH = "hank-change/lessons";
const MOST_LINKS = 8;

export interface LessonRequest extends Pick<Publishing, "github" | "env" | "remote"> {
  /** An empty directory for this call alone. */
  dir: string;
  /** The branch that the pull request is opened against. */
  into: string;
  lesson: string;
  /** The commit's. */
  message: string;
}

/** Where the lesson is now. */
export type LessonPlace =
  | { kind: "merged" }
  | { kind: "pull-request"; number: number }
  /** The repository does not let Actions open pull requests. */
  | { kind: "branch"; proposal: pulls.Proposal };

type Work = LessonRequest & Clone & { branch: string };

export async function proposeLesson(request: LessonRequest): Promise<LessonPlace> {
  const { github, dir, remote, env, into } = request;
  const work = { ...request, ...(await startClone(dir, remote, env)), branch: LESSONS_BRANCH };
  if (!(await whileBranchMoves(LESSONS_BRANCH, () => commitLesson(work)))) return { kind: "merged" };

  const account = `Writers asked the reviewer to remember these lessons. Once they are merged into \`${LESSONS_FILE}\`, later reviews follow them. Edit them on this branch as you like, or close this to drop them.`;
  const proposal = { branch: LESSONS_BRANCH, into, title: "Add lessons for the reviewer", account, draft: false };
  const findOpen = (): ReturnType<typeof pulls.findOpenPullRequest> =>
    pulls.findOpenPullRequest(github, LESSONS_BRANCH);
  try {
    const { number } = (await findOpen()) ?? (await pulls.openPullRequest(github, proposal));
    return { kind: "pull-request", number };
  } catch (error) {
    if (pulls.isBarredFromOpening(error)) return { kind: "branch", proposal };
    // Another job may have opened it in the same moment.
    const open = await findOpen().catch(() => undefined);
    if (open) return { kind: "pull-request", number: open.number };
    const { message, remedy } = explainFault(error, FEATURES.proposal);
    throw new UserError(`${message}; the lesson is on the branch ${LESSONS_BRANCH}`, remedy, { cause: error });
  }
}

/** Resolves to false where `into` has the lesson already. */
async function commitLesson(work: Work): Promise<boolean> {
  const { git, fed, into, lesson, message } = work;
  const base = await headOf(work, into);
  if (!base) throw new UserError(`the lesson has nowhere to go, because the branch ${into} is gone`);
  if (hasLesson((await readLessons(work, base)).text, lesson)) return false;

  const existing = await unsettledHead(work);
  const parent = existing ?? base;
  const { path, mode, text } = await readLessons(work, parent);
  if (hasLesson(text, lesson)) return true;
  const blob = (await fed(withLesson(text, lesson)).raw("hash-object", "-w", "--stdin")).trim();
  await git.raw("read-tree", parent);
  await fed(`${mode} ${blob}\t${path}\0`).raw("update-index", "-z", "--index-info");
  const tree = (await git.raw("write-tree")).trim();
  await publish({ ...work, mergesInto: into }, { parent, isNewBranch: !existing, commits: [{ tree, message }] });
  return true;
}

/**
 * A branch that is just as its merged or closed pull request left it is deleted, or its lessons would be proposed again.
 * That pull request keeps its commits.
 */
async function unsettledHead(work: Work): Promise<string | undefined> {
  const { github, online, remote, branch } = work;
  const head = await headOf(work, branch);
  if (!head) return undefined;
  try {
    if (await pulls.findOpenPullRequest(github, branch)) return head;
    if ((await pulls.findClosedPullRequest(github, branch))?.headSha !== head) return head;
  } catch (error) {
    throw explainFault(error, FEATURES.proposal);
  }
  const ref = `refs/heads/${branch}`;
  await online.raw("push", "--porcelain", `--force-with-lease=${ref}:${head}`, "--", remote.url, `:${ref}`);
  return undefined;
}

/** The file may be a link to another guide of the repository. */
async function readLessons(work: Work, commit: string): Promise<{ path: string; mode: string; text: string }> {
  let path = LESSONS_FILE;
  for (let links = 0; links <= MOST_LINKS && !/^(\/|\.\.(\/|$))/.test(path); links++) {
    const [mode = "", type, blob = ""] = (await work.git.raw("ls-tree", commit, "--", path)).split(/\s/);
    if (!mode && links === 0) return { path, mode: "100644", text: "" };
    if (type !== "blob") break;
    const content = await runGit(["cat-file", "blob", blob], { cwd: work.dir, env: sealedGitEnv(work.env) });
    if (!isUtf8(content) || content.includes(0)) throw new UserError(`${path} is not UTF-8 text`, "save it as UTF-8");
    const text = content.toString();
    if (mode !== "120000") return { path, mode, text };
    path = posix.isAbsolute(text) ? text : posix.join(posix.dirname(path), text);
  }
  throw new UserError(`${LESSONS_FILE} is not a file of the repository, nor a link to one`, "make it a plain file");
}
