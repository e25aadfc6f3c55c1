import { parentsOf } from "../../base/files/select.js";
import type { FileFlow } from "../diagnostic.js";
import type { Draft, DraftCodon } from "../draft.js";
import type { Target } from "../files.js";
import { ArchiveLayout } from "./archive-layout.js";
import type { Mention } from "./mention.js";
import { normalised, PatternIndex } from "./pattern-index.js";
import { type FileUsage, mentionsOf, usagesOf } from "./usage.js";

/** A file on its way from one codon to a later one. */
export interface Bridge {
  writer: FileUsage;
  /** Where the writer's prompt asks for the file. Absent when only a pattern or a rig shows that it is made. */
  written?: Mention;
  reader: FileUsage;
  read: Mention;
}

/** How files move through a hank, as far as its text shows. */
export interface Flow {
  usages: FileUsage[];
  layout: ArchiveLayout;
  bridges: Bridge[];
  /** Copy sources that are missing from the hank, but that an earlier codon leaves in the workspace. */
  carried: Map<Target, DraftCodon>;
}

export function traceFlow(draft: Draft): Flow {
  const flow: Flow = { usages: usagesOf(draft), layout: new ArchiveLayout(draft), bridges: [], carried: new Map() };
  const made = new PatternIndex<Pick<Bridge, "writer" | "written">>();
  const listed = new Set<string>();
  for (const usage of flow.usages) {
    const { codon, prompt, rig } = usage;
    for (const source of codon.copySources.values()) {
      const maker = source.stats ? undefined : made.find(source.relative.replace(/^agentRoot\//, ""));
      if (maker) flow.carried.set(source, maker.writer.codon);
    }
    const ownRig = new Set(
      rig.flatMap(({ mentions }) => mentions.filter(({ verb }) => verb === "writes").map(({ path }) => path)),
    );
    for (const read of mentionsOf(usage)) {
      if (read.verb === "writes" || [read.path, ...parentsOf([read.path])].some((path) => ownRig.has(path))) continue;
      const origin = made.find(read.path);
      if (origin) flow.bridges.push({ ...origin, reader: usage, read });
    }

    // Patterns are cumulative and often repeated, so only a new and specific one says what this codon makes.
    for (const { value: pattern } of codon.field.get("checkpointedFiles").strings()) {
      if (!listed.has(pattern) && !pattern.startsWith("!") && /^[\w-]/.test(normalised(pattern)))
        made.add(pattern, { writer: usage });
      listed.add(pattern);
    }
    for (const written of prompt.filter(({ verb }) => verb === "writes")) {
      made.add(written.path, { writer: usage, written }, { exact: true });
    }
  }
  return flow;
}

export function handoffsOf({ bridges, usages, layout }: Flow): FileFlow[] {
  const pairs = new Map<string, { from: string; to: string; paths: Set<string> }>();
  const add = ({ id: from }: DraftCodon, { id: to }: DraftCodon, path: string): void => {
    if (from === undefined || to === undefined) return;
    const key = JSON.stringify([from, to]);
    const pair = pairs.get(key) ?? { from, to, paths: new Set() };
    pairs.set(key, pair);
    pair.paths.add(path);
  };
  for (const { writer, reader, read } of bridges) add(writer.codon, reader.codon, normalised(read.path));
  for (const { codon, archiveReferences } of usages) {
    for (const { parts } of archiveReferences) {
      const { step } = layout.originOf(parts);
      const from = step?.kind === "loop" ? step.codons.at(-1) : step;
      if (from) add(from, codon, `rigArchive/${parts[0]}`);
    }
  }
  return [...pairs.values()].map(({ from, to, paths }) => ({ from, to, paths: [...paths] }));
}
