/**
 * `--workspace repo`. The agent gets a `.git` to use as it likes. We measure the change with a git directory of our
 * own, so no hook, filter or setting that an agent plants is ever run.
 */
import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeTree, statInside } from "../files/confined-files.js";
import { isProtected } from "../files/patterns.js";
import { EXECUTIONS_DIR_NAME } from "../files/repository.js";
import { exactRule, walk } from "../files/select.js";
import { GitError, type GitOptions, git, gitRecords, gitText, sealedGitEnv } from "../git/git.js";
import { DATA_DIR_NAME, DIFF_FILE, META_FILE } from "../layout.js";
import { UserError } from "../user-error.js";
import { checkoutOf, type InputOptions, listRepository } from "./inputs.js";
import { copyEntries, copySource } from "./tree-copy.js";
import type { Workspace } from "./workspace.js";

export type RepoCopy = NonNullable<Workspace["repo"]> & {
  /** Fills the empty `agentRoot` and records it as the base. */
  lay(): Promise<void>;
};

const BASE = "refs/heads/main";
/** Overrides the repository's `.gitattributes`, so that files and patches keep their exact bytes. */
export const EXACT_BYTES = "* -text -eol -filter -ident -working-tree-encoding !diff\n";
const NEVER_CHANGES = [`/${DATA_DIR_NAME}`, `/${DIFF_FILE}`, `/${META_FILE}`, `${EXECUTIONS_DIR_NAME}/`];
/** Fixed, so that the same files give the same base commit on every machine. */
const IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "hank"],
    [`GIT_${role}_EMAIL`, "hank@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);

/** The change is applied to the checkout, where the executions are. An agent's `.gitignore` could overrule our excludes. */
const isOffLimits = (path: string): boolean =>
  isProtected(path) || path.toLowerCase().split("/")[0] === EXECUTIONS_DIR_NAME;
const asLines = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");
const asRecords = (paths: string[]): string => paths.map((path) => `${path}\0`).join("");

export function openRepoCopy(options: InputOptions): RepoCopy {
  const { layout, host } = options;
  const checkout = checkoutOf(options);
  const gitDir = join(layout.stateDir, "repo.git");
  const sealed = { ...sealedGitEnv(host.env), ...IDENTITY, GIT_DIR: gitDir };
  const ours: GitOptions = { cwd: layout.agentRoot, env: { ...sealed, GIT_WORK_TREE: layout.agentRoot } };
  // We hold the execution's lock, so this can only be left from a kill.
  rmSync(join(gitDir, "index.lock"), { force: true });

  async function lay(): Promise<void> {
    removeTree(gitDir);
    const [everything, base] = await Promise.all([listRepository(options, "include"), listRepository(options, "omit")]);
    await copySource(everything, layout.agentRoot, layout.draftsDir);
    await git(["init", "--quiet", "--template=", "--initial-branch=main"], { ...ours, env: sealed });
    await git(["config", "core.bare", "false"], ours);
    mkdirSync(join(gitDir, "info"));
    writeFileSync(join(gitDir, "info/attributes"), EXACT_BYTES);
    writeFileSync(join(gitDir, "info/exclude"), asLines(NEVER_CHANGES));

    const files = [...base.onDisk.filter(({ kind }) => kind !== "directory"), ...base.committed].map(
      ({ path }) => path,
    );
    // Treating every file as big makes git write one pack instead of thousands of objects.
    const packed = ["-c", "core.bigFileThreshold=1", "-c", "pack.compression=1"];
    await git([...packed, "update-index", "--add", "-z", "--stdin"], { ...ours, input: asRecords(files) });
    // What only the user's own exclude files ignore must not look like the agent's work.
    const strays = await gitRecords(["ls-files", "-z", "--others", "--exclude-standard"], ours);
    appendFileSync(join(gitDir, "info/exclude"), asLines(strays.map(exactRule)));
    const commit = await gitText(["commit-tree", "-m", "Base", await gitText(["write-tree"], ours)], ours);
    await git(["update-ref", BASE, commit], ours);

    const agents = join(layout.agentRoot, ".git");
    await copyEntries(gitDir, walk(gitDir), agents);
    appendFileSync(join(agents, "config"), "[user]\n\tname = hank\n\temail = hank@localhost\n");
  }

  /** Like `git add -A`, which would look into nested repositories and run what their settings name. */
  async function stage(): Promise<void> {
    if (!existsSync(join(gitDir, BASE))) throw new Error("the repository was not copied into the workspace");
    const listed = await gitRecords(["ls-files", "-z", "--modified", "--others", "--exclude-standard"], ours);
    const changed = listed.filter((path) => !path.endsWith("/") && !isOffLimits(path));
    const isPresent = (path: string): boolean => {
      const stats = statInside(layout.agentRoot, path);
      return stats !== undefined && (stats.isFile() || stats.isSymbolicLink());
    };
    const present = changed.filter(isPresent);
    const gone = changed.filter((path) => !isPresent(path));
    if (gone.length > 0)
      await git(["update-index", "--force-remove", "-z", "--stdin"], { ...ours, input: asRecords(gone) });
    if (present.length > 0)
      await git(["update-index", "--add", "--replace", "-z", "--stdin"], { ...ours, input: asRecords(present) });
  }

  async function diff(): Promise<Buffer> {
    await stage();
    return git(["diff-index", "--cached", "--patch", "--binary", BASE, "--"], ours);
  }

  /** A patch compresses a binary file and puts a sign before each line, and either would hide a secret from a search. */
  function changedText(): Promise<Buffer> {
    const unsigned = ["--output-indicator-new= ", "--output-indicator-old= "];
    return git(["diff-index", "--cached", "--patch", "--text", ...unsigned, BASE, "--"], ours);
  }

  async function restore(patch: Buffer): Promise<void> {
    const index = join(layout.draftsDir, "patch.index");
    const draft = { ...ours, env: { ...ours.env, GIT_INDEX_FILE: index } };
    await git(["read-tree", BASE], draft);
    const complaint = (await apply(patch, ["--cached"], draft)) ?? (await forbiddenChange(draft));
    if (complaint) {
      throw new UserError(
        `the saved change does not apply to the repository: ${complaint}`,
        "begin again with --start-new",
      );
    }
    await stage();
    await git(["read-tree", "--reset", "-u", await gitText(["write-tree"], draft)], ours);
  }

  async function applyToCheckout(): Promise<string | undefined> {
    const patch = await diff();
    const theirs = { cwd: checkout, env: { ...sealed, GIT_WORK_TREE: checkout } };
    const complaint = await apply(patch, [], theirs);
    // A run that was killed just after applying it finds the change already there.
    return complaint && (await apply(patch, ["--reverse", "--check"], theirs)) && complaint;
  }

  return { lay, diff, changedText, restore, applyToCheckout };
}

/** Returns git's complaint, if it has one. */
async function apply(patch: Buffer, flags: string[], options: GitOptions): Promise<string | undefined> {
  if (patch.length === 0) return undefined;
  try {
    await git(["apply", "--whitespace=nowarn", ...flags], { ...options, input: patch });
    return undefined;
  } catch (error) {
    if (error instanceof GitError) return error.stderr.trim() || error.message;
    throw error;
  }
}

/** A patch comes back from a branch, which anyone with write access can edit. */
async function forbiddenChange(options: GitOptions): Promise<string | undefined> {
  const records = await gitRecords(["diff-index", "--cached", "-z", BASE, "--"], options);
  // Records alternate: ":OLD-MODE NEW-MODE ...", then the path.
  const path = records.find(
    (record, index) => index % 2 === 1 && (isOffLimits(record) || records[index - 1]?.includes(" 160000 ")),
  );
  return path && `it writes to ${path}`;
}
