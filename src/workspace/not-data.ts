import { join, relative } from "node:path";
import { isWithin, realPathOf } from "../base/files/locations.js";
import { EXECUTIONS_DIR_NAME } from "../base/files/repository.js";
import { git } from "../base/git/git.js";
import { ATTRIBUTES_FILE, DIFF_FILE, type Layout, META_FILE } from "../base/layout.js";
import { codonsOf } from "../hank/hank.js";
import { markedByBase } from "./changed-files.js";
import type { InputOptions } from "./inputs.js";
import { Mirrored } from "./mirrored.js";
import { headGit, pathInCheckout } from "./source-tree.js";

export async function filesBeside(options: InputOptions): Promise<[string, Buffer][]> {
  const { pullRequest, host } = options;
  const context = Object.entries(options.context ?? {}).map(([path, text]): [string, Buffer] => [
    path,
    Buffer.from(text),
  ]);
  if (!pullRequest?.meta) return context;
  const { mergeBase, headSha, meta } = pullRequest;
  const leftOut = [...ownPaths(options), ...writtenPaths(options)].flatMap(
    (path) => pathInCheckout(pullRequest, path) || [],
  );
  const pathspecs = [
    `:(exclude,glob)**/${EXECUTIONS_DIR_NAME}/**`,
    ...leftOut.map((path) => `:(exclude,literal)${path}`),
  ];
  const { cwd, env } = headGit(pullRequest, host.env);
  // Abbreviated ids grow with the repository, which would change the file's hash.
  const args = ["-c", "core.quotePath=false", "diff-tree", "-r", "-p", "-M", "--full-index", mergeBase, headSha, "--"];
  const diff = await git([...args, ...pathspecs], { cwd, env: { ...env, GIT_LITERAL_PATHSPECS: undefined } });
  const { number, title, body, author, baseRef, headRef } = meta;
  const json = (value: object): Buffer => Buffer.from(`${JSON.stringify(value, null, 2)}\n`);
  return [
    [DIFF_FILE, diff],
    [META_FILE, json({ number, title, body, author, baseRef, headRef })],
    [ATTRIBUTES_FILE, json(await markedByBase(pullRequest, host.env))],
    ...context,
  ];
}

/**
 * The hank's own files, as real paths in the checkout even where the hank was exported from the head commit. What a rig
 * copies is not among them, nor is a prompt from outside the hank's directory. Either may be the project's own file.
 */
export function ownPaths({ hank, pullRequest }: InputOptions): string[] {
  const exportRoot = pullRequest?.exportRoot && realPathOf(pullRequest.exportRoot);
  const rigs = codonsOf(hank).flatMap(({ rigSetup }) => rigSetup);
  const copied = new Set(rigs.flatMap((operation) => (operation.type === "copy" ? operation.from : [])));
  return hank.ownPaths
    .filter((path) => !copied.has(path) && isWithin(hank.dir, path))
    .map(realPathOf)
    .map((path) => {
      if (!pullRequest || !exportRoot || !isWithin(exportRoot, path)) return path;
      return join(realPathOf(pullRequest.checkout), relative(exportRoot, path));
    });
}

export function executionParts({ agentRoot, archiveDir, outputDir, stateDir }: Layout): string[] {
  return [agentRoot, archiveDir, outputDir, stateDir];
}

/** What a run writes is never its input. */
export function writtenPaths({ layout, output }: InputOptions): string[] {
  const dirs = [layout.root, ...executionParts(layout), ...(output ? [output] : [])].map(realPathOf);
  // The output directory may be the data itself, or hold it.
  return output ? [...dirs, ...new Mirrored(layout, output).unchanged()] : dirs;
}
