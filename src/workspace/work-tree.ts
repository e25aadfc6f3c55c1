/** `--base`: the work tree as the pull request that it would become. Nothing of the user's repository is written. */
import { copyFileSync, existsSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { credentialFiles } from "../base/files/credential-files.js";
import { gitDirsOf, realPathOf } from "../base/files/locations.js";
import { EXECUTIONS_DIR_NAME, repositoryGit } from "../base/files/repository.js";
import { GitError, type GitOptions, git, gitRecords, gitText, ifGitFails, remoteGitEnv } from "../base/git/git.js";
import type { Host } from "../base/host.js";
import { UsageError, UserError } from "../base/user-error.js";
import { withheldAmong } from "../sandbox/secrets/untracked-credentials.js";
import { checkedOutTree } from "./checked-out-tree.js";
import { BASE_REF, startGitDir } from "./pull-request.js";
import type { PullRequestSource } from "./pull-request-source.js";
import { IDENTITY } from "./repo-copy.js";
import { coveredBy, headGit } from "./source-tree.js";

interface WorkTreeOptions {
  host: Pick<Host, "cwd" | "env">;
  /** The real path of the repository's root. */
  checkout: string;
  /** Anything that git takes for a commit. */
  base: string;
  /** A directory for this call alone, outside the checkout. It must last as long as the run. */
  dir: string;
  /** Directories whose untracked files are no part of the change, such as the execution. */
  excluded?: string[];
}

/** The head is `HEAD`, or a commit of our own on top of it that holds what is not committed yet. */
export async function readWorkTree(options: WorkTreeOptions): Promise<PullRequestSource> {
  const { host, checkout, base, dir } = options;
  const theirs = repositoryGit(checkout, checkout, host.env);
  const { own = "", common = "" } = gitDirsOf(checkout) ?? {};
  const { baseSha, head } = await findCommits(base, theirs);
  await fetchMissingFiles(options, theirs, baseSha);

  const gitDir = await startGitDir(dir, host.env);
  const ours = headGit({ gitDir }, host.env);
  writeFileSync(join(gitDir, "objects/info/alternates"), `${join(common, "objects")}\n`);
  const isShallow = existsSync(join(common, "shallow"));
  if (isShallow) copyFileSync(join(common, "shallow"), join(gitDir, "shallow"));
  await git(["update-ref", BASE_REF, baseSha], ours);

  const tree = await writeTree(options, theirs, { from: join(own, "index"), gitDir });
  // In the middle of a merge, the work tree already holds the other side's changes.
  const merging = existsSync(join(own, "MERGE_HEAD")) ? readFileSync(join(own, "MERGE_HEAD"), "utf8") : "";
  const parents = [head, ...(merging.match(/\w+/g) ?? [])].flatMap((parent) => ["-p", parent]);
  const isCommitted = !merging && tree === (await gitText(["rev-parse", `${head}^{tree}`], ours));
  const committing = { ...ours, env: { ...ours.env, ...IDENTITY } };
  const headSha = isCommitted ? head : await gitText(["commit-tree", "-m", "Work tree", ...parents, tree], committing);

  const mergeBase = await gitText(["merge-base", headSha, baseSha], ours).catch(ifGitFails(undefined));
  if (!mergeBase) {
    const remedy = isShallow
      ? 'this clone is shallow: run "git fetch --unshallow"'
      : "name the branch that yours began from";
    throw new UsageError(`HEAD shares no history with ${base}`, remedy);
  }
  const headRef = (await gitText(["branch", "--show-current"], theirs)) || "HEAD";
  // Commit messages are left out, so that committing what was reviewed does not pay for another review.
  const meta = { title: headRef, body: "", baseRef: base, headRef };
  const source = { checkout, gitDir, headSha };
  return { ...source, tree: await checkedOutTree(source, host.env), mergeBase, meta };
}

async function findCommits(base: string, theirs: GitOptions): Promise<{ baseSha: string; head: string }> {
  const commitOf = (name: string): Promise<string | undefined> =>
    gitText(["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`], theirs).catch(ifGitFails(undefined));
  const [baseSha, head] = await Promise.all([commitOf(base), commitOf("HEAD")]);
  if (!head) throw new UsageError(`--base needs a commit to start from, and ${theirs.cwd} has none`, "commit first");
  if (head.length > 40) {
    throw new UsageError("this repository uses SHA-256, and --base needs SHA-1", "put the diff into the data instead");
  }
  if (baseSha) return { baseSha, head };
  const remedy = (await commitOf(`origin/${base}`)) ? `use origin/${base}` : 'fetch it, or see "git branch --all"';
  throw new UsageError(`--base cannot be "${base}": this repository has no such branch, tag or commit`, remedy);
}

/** A partial clone fetches a file when a command first needs it, which only the user's own git can do. */
async function fetchMissingFiles({ host }: WorkTreeOptions, theirs: GitOptions, baseSha: string): Promise<void> {
  const promisors = ["config", "--get-regexp", String.raw`^remote\..*\.promisor$`, "true"];
  if (!(await gitText(promisors, theirs).catch(ifGitFails("")))) return;
  const online = { cwd: theirs.cwd, env: remoteGitEnv(host.env, { url: "" }) };
  for (const range of [`${baseSha}...HEAD`, `${baseSha}..HEAD`])
    await git(["diff", "--shortstat", range, "--"], online).catch(ifGitFails(undefined));
}

/** What `git add --all` would stage, but for credential files, in an index and an object store of our own. */
async function writeTree(
  { host, checkout, excluded = [] }: WorkTreeOptions,
  theirs: GitOptions,
  { from, gitDir }: { from: string; gitDir: string },
): Promise<string> {
  const index = join(gitDir, "work-tree.index");
  if (existsSync(from)) {
    copyFileSync(from, index);
    // Git trusts a file's unchanged size and time only if the file is older than the index.
    const written = Math.floor(statSync(from).mtimeMs / 1000);
    utimesSync(index, written, written);
  }
  const env = { ...theirs.env, GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: join(gitDir, "objects") };
  // A split index would write its shared part into the user's repository.
  const settings = ["-c", "core.splitIndex=false", "-c", "core.safecrlf=false"];
  const stage = (args: string[], input?: string): Promise<string> =>
    gitText([...settings, ...args], { ...theirs, env, input });
  try {
    await stage(["add", "--update"]);
    const others = ["ls-files", "-z", "--others", "--exclude-standard", `--exclude=${EXECUTIONS_DIR_NAME}/`];
    const isExcluded = coveredBy(checkout, [
      ...excluded.map(realPathOf),
      ...credentialFiles(host).map(({ path }) => path),
    ]);
    // A name that ends in a slash is another repository.
    const added = (await gitRecords(others, { ...theirs, env })).filter(
      (path) => !path.endsWith("/") && !isExcluded(path),
    );
    const entries = added.map((path) => ({ path, kind: "file" as const }));
    const withheld = new Set(
      (await withheldAmong(checkout, entries, { host })).map((file) => relative(checkout, file)),
    );
    const input = added.map((path) => (withheld.has(path) ? "" : `${path}\0`)).join("");
    await stage(["update-index", "--add", "-z", "--stdin"], input);
    return await stage(["write-tree"]);
  } catch (cause) {
    if (!GitError.isAnswer(cause)) throw cause;
    const remedy = 'mend that, or leave the file out with .gitignore; "git add --all --dry-run" must work';
    throw new UserError(`the work tree could not be read: ${cause.stderr.trim()}`, remedy, { cause });
  }
}
