import { readFileSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { repoRoot } from "../support/files.js";

const NOT_OURS = [".git", ".hank", ".tools", "build", "node_modules"].flatMap((name) => [name, `${name}/**`]);

/** The working tree's files that match, committed or not. */
export const filesLike = (...patterns: string[]) =>
  glob.sync(patterns, { cwd: repoRoot, dot: true, followSymbolicLinks: false, ignore: NOT_OURS }).sort();

export const read = (path: string) => readFileSync(join(repoRoot, path), "utf8");

export const flatten = (node: Nodes): Nodes[] => [node, ...("children" in node ? node.children.flatMap(flatten) : [])];

export const markdownNodes = (text: string) =>
  flatten(fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }));
