import { posix } from "node:path";
import { DATA_DIR_NAME } from "../../workspace/layout.js";
import { type CodonState, writtenId } from "../codon-state.js";
import { pathsNamedIn } from "../mentions.js";
import type { RunState } from "../run-state.js";
import { definitionsOf } from "../steps.js";
import type { Entry, GraphNode } from "./model.js";

/**
 * One node for each codon as written. An edge says that a codon's prompt, rig or tool calls name a file, or the directory
 * of a file, that an earlier codon handed off.
 */
export function graphOf(state: RunState, codons: CodonState[], transcripts: Map<string, Entry[]>): GraphNode[] {
  const definitionOf = definitionsOf(state);
  const nodes = new Map<
    string,
    { index: number; codon: CodonState; writes: Set<string>; reads: Map<number, Set<string>> }
  >();
  /** By the path of a handoff or of a directory above it: the node that wrote there last. */
  const writers = new Map<string, number>();

  for (const codon of codons) {
    const id = writtenId(codon);
    const node = nodes.get(id) ?? { index: nodes.size, codon, writes: new Set(), reads: new Map() };
    nodes.set(id, node);

    const calls = (transcripts.get(codon.id) ?? []).flatMap(({ subject }) => pathsNamedIn(subject ?? ""));
    for (const mention of [...(definitionOf(codon)?.mentions ?? []), ...calls]) {
      const path = endingsOf(mention).find((ending) => writers.has(ending));
      const from = path === undefined ? undefined : writers.get(path);
      if (path === undefined || from === undefined || from === node.index) continue;
      node.reads.set(from, (node.reads.get(from) ?? new Set()).add(path));
    }

    for (const { path } of codon.handoffs) {
      node.writes.add(path);
      writers.set(path, node.index);
      if (path.includes("/")) writers.set(`${posix.dirname(path)}/`, node.index);
    }
    if (codon.archived.length > 0) writers.set("rigArchive/", node.index);
  }

  return [...nodes].map(([id, { codon, writes, reads }]) => ({
    id,
    loopId: codon.loop?.loopId,
    continues: definitionOf(codon)?.continues ?? false,
    writes: [...writes],
    reads: [...reads].map(([from, paths]) => ({ from, paths: [...paths] })),
  }));
}

/** `a/b/c.md`, `b/c.md`, `c.md`: a path may be absolute, or lie in the archive. The data is nobody's handoff. */
function endingsOf(mention: string): string[] {
  const parts = mention.split("/");
  if (parts.includes(DATA_DIR_NAME)) return [];
  const endings = parts.map((_, index) => parts.slice(index).join("/"));
  return parts.includes("rigArchive") ? [...endings, "rigArchive/"] : endings;
}
