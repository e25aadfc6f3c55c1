import { posix } from "node:path";
import type { Finding } from "../diagnostic.js";
import { continues, type Draft, type DraftCodon } from "../draft.js";
import type { Bridge, Flow } from "../flow/flow.js";
import { PatternIndex } from "../flow/pattern-index.js";
import { quote } from "../wording.js";

/** A handoff that no checkpoint holds works until the run resumes on another machine, where the file is gone. */
export function* checkHandoffs({ codons }: Draft, { bridges }: Flow): Generator<Finding> {
  const asked = bridges.filter(({ written, read }) => written && !read.isHedged && !written.path.endsWith("/"));
  if (asked.length === 0) return;
  const lists = codons.map(({ field }) => field.get("checkpointedFiles"));
  if (lists.some(({ isDamaged }) => isDamaged)) return;

  const patterns = lists.flatMap((list) => list.strings().map(({ value }) => value));
  const exceptions = [...new Set(patterns.filter((pattern) => pattern.startsWith("!")))].map((pattern) =>
    pattern.slice(1),
  );
  const taskFiles = codons.flatMap(({ ci }) => ci?.value?.tasks?.file ?? []);
  const kept = new PatternIndex<true>();
  const excluded = new PatternIndex<true>();
  for (const pattern of [...patterns.filter((text) => !text.startsWith("!")), ...taskFiles]) kept.add(pattern, true);
  for (const pattern of exceptions) excluded.add(pattern, true);
  if (kept.isPartial) return;

  // A prompt may name a file from a directory that it spoke of earlier.
  const names = new Set(
    patterns.filter((pattern) => !pattern.startsWith("!")).map((pattern) => posix.basename(pattern)),
  );
  const isKept = ({ writer, read: { path } }: Bridge): boolean => {
    const folders = writer.prompt.filter((mention) => mention.path.endsWith("/")).slice(0, 20);
    if (excluded.find(path)) return false;
    return names.has(path) || ["", ...folders.map((folder) => folder.path)].some((folder) => kept.find(folder + path));
  };

  const chains = chainsOf(codons);
  const judged = new Set<string>();
  for (const bridge of asked) {
    const { writer, written, reader, read } = bridge;
    // A chain is redone as a whole, so nothing is lost inside one.
    if (!written || judged.has(read.path) || chains.get(writer.codon) === chains.get(reader.codon)) continue;
    judged.add(read.path);
    if (isKept(bridge)) continue;
    yield {
      rule: "handoff-not-checkpointed",
      at: read.at,
      message: `${reader.codon.label} needs ${quote(read.path)} from ${writer.codon.label}, but no pattern checkpoints it`,
      hint: `add it to the "checkpointedFiles" of ${writer.codon.label}, so that a resumed run has it`,
      related: { at: written.at, message: "it is written here" },
    };
  }
}

function chainsOf(codons: DraftCodon[]): Map<DraftCodon, number> {
  let chain = 0;
  return new Map(codons.map((codon) => [codon, continues(codon) ? chain : ++chain]));
}
