// Runs the scripts of pr-review in process, as the runner would, with functions in place of its agents.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { conclude, gather, plan } from "../../hanks/pr-review/scripts/steps.mjs";
import { git, scratch, writeTree } from "../support/files.js";

export type Files = Record<string, string | Buffer>;

export interface Push {
  /** The files of the merge base, and those of the head commit. */
  base?: Files;
  head: Files;
  /** Further files of the workspace, such as `github/findings.json`. */
  beside?: object;
  settings?: object;
  /** A batch's answer, or nothing where its agent failed. */
  review?(batch: string): object | undefined;
  judge?(points: object[], root: string): object[] | undefined;
  /** The run ends before its last step, and so leaves no memory. */
  isCancelled?: boolean;
}

function diffOf(repository: string, base: Files, head: Files): Buffer {
  const commit = (name: string, files: Files) => [
    `commit refs/heads/${name}\ncommitter test <test@example.invalid> 0 +0000\ndata 0\n`,
    ...Object.entries(files).flatMap(([path, content]) => [
      `M 100644 inline ${JSON.stringify(path)}\ndata ${Buffer.byteLength(content)}\n`,
      content,
      "\n",
    ]),
  ];
  const input = Buffer.concat([...commit("base", base), ...commit("head", head)].map((part) => Buffer.from(part)));
  const options = { cwd: repository, maxBuffer: 2 ** 28 };
  execFileSync("git", ["fast-import", "--quiet", "--force"], { ...options, input });
  return execFileSync("git", ["diff-tree", "-r", "-p", "-M", "base", "head"], options);
}

/** Returns a function that reviews one state of a pull request, with what the last finished review left. */
export function startReviews() {
  const [repository, root, carried] = [scratch(), join(scratch(), "workspace"), join(scratch(), "memory")];
  git(repository, "init", "--bare", "--template=");
  const read = (path: string) => readFileSync(join(root, path), "utf8");

  return ({ base = {}, head, beside, settings = {}, review = () => ({ findings: [] }), judge, isCancelled }: Push) => {
    rmSync(root, { recursive: true, force: true });
    writeTree(root, { "pull-request/diff.patch": diffOf(repository, base, head), ...beside });
    writeTree(join(root, "read_only_data_source"), head);
    if (existsSync(carried)) cpSync(carried, join(root, "previous/memory"), { recursive: true });

    const log = plan(root, settings);
    const items = readdirSync(join(root, "batches")).map((name) => `batches/${name}`);
    const batches = items.map(read);
    for (const [index, item] of items.entries()) {
      const answer = review(batches[index]);
      if (answer) writeTree(root, { [`${item}.json`]: answer });
    }
    if (isCancelled) return { batches };
    gather(root, settings);
    const points = existsSync(join(root, "points.json")) ? JSON.parse(read("points.json")) : [];
    const opinion = points.length > 0 && judge?.(points, root);
    if (opinion) writeTree(root, { "opinion.json": opinion });
    conclude(root, settings);
    rmSync(carried, { recursive: true, force: true });
    cpSync(join(root, "memory"), carried, { recursive: true });

    const [findings, updates, unreviewed] = ["findings", "updates", "unreviewed"].map((name) =>
      JSON.parse(read(`${name}.json`)),
    );
    return { root, log, batches, points, findings, updates, unreviewed, summary: read("summary.md") };
  };
}

export const lines = (count: number, word = "line") =>
  Array.from({ length: count }, (_, n) => `${word} ${n + 1}\n`).join("");
