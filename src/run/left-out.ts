import { archivingAfter, type Place, rigCommandsOf } from "../engine/plan.js";
import type { Codon, Hank } from "../hank/hank.js";
import { pathsNamedIn } from "../report/mentions.js";
import { compilePatterns } from "../workspace/patterns.js";
import { isDone, leftOutOf } from "./ledger.js";
import type { Kept } from "./reuse.js";

/** A file that a kept codon wrote, that no checkpoint holds, and that this machine does not have. */
export interface Lack {
  path: string;
  writer: Kept;
  /** The codon that cannot do without it. */
  neededBy?: string;
}

export const LEFT_OUT_FIX = "list it in checkpointedFiles, and keep it under 50 MiB and free of secrets";

/** `isAtHand` says whether the last checkpoint or this machine has a path. */
export function findLacks(
  hank: Hank,
  kept: Kept[],
  next: Place | undefined,
  isAtHand: (path: string) => boolean,
): Lack[] {
  const toRun = codonsFrom(hank, next);
  const lacks = new Map<string, Lack>();
  for (const writer of kept) {
    const { place, entry } = writer;
    const isReplayed = place.codon.ci.replayRig !== false;
    if (isReplayed && next && lacks.size > 0) claim(lacks, place.id, names(rigCommandsOf(place.codon)));
    for (const path of leftOutOf(entry)) {
      if (!lacks.get(path)?.neededBy && !isAtHand(path)) lacks.set(path, { path, writer });
    }
    if (!entry.finished || lacks.size === 0) continue;

    const archived = archivingAfter(hank, place, entry.finished.record).map(({ patterns }) => patterns);
    if (!isDone(entry)) claim(lacks, place.id, selects([...archived, ...outputsOf(place.codon)]));
    if (!isDone(entry)) claim(lacks, place.id, names(checksOf(place.codon)));
    const isArchived = selects(archived);
    for (const { path, neededBy } of lacks.values()) if (!neededBy && isArchived(path)) lacks.delete(path);
  }

  for (const codon of lacks.size > 0 ? toRun : []) {
    const prompts = [codon.prompt, codon.systemPrompt ?? "", codon.exhaustWithPrompt ?? ""];
    claim(lacks, codon.id, names([...prompts, ...rigCommandsOf(codon), ...checksOf(codon)]));
    claim(lacks, codon.id, selects(outputsOf(codon)));
  }
  return [...lacks.values()];
}

function claim(lacks: Map<string, Lack>, codonId: string, needs: (path: string) => boolean): void {
  for (const lack of lacks.values()) if (!lack.neededBy && needs(lack.path)) lack.neededBy = codonId;
}

/** From inside a loop, the whole body may run again. */
function codonsFrom(hank: Hank, next: Place | undefined): Codon[] {
  return next ? hank.steps.slice(next.stepIndex).flatMap((step) => (step.type === "loop" ? step.codons : [step])) : [];
}

function checksOf({ outputFiles, ci }: Codon): string[] {
  return [...outputFiles.flatMap(({ beforeCopy }) => beforeCopy), ci.tasks?.verify ?? ""];
}

function outputsOf({ outputFiles }: Codon): string[][] {
  return outputFiles.map(({ copy }) => copy);
}

function selects(lists: string[][]): (path: string) => boolean {
  const { matches, reaches } = compilePatterns(lists);
  return (path) => (path.endsWith("/") ? reaches(path.slice(0, -1)) : matches(path));
}

/** A text names a path by spelling it out, by naming a directory above it, or by naming something inside it. */
function names(texts: string[]): (path: string) => boolean {
  const text = texts.join("\n").replace(/<%\w+%>\//g, "");
  const named = pathsNamedIn(text);
  return (path) =>
    standsAlone(path, text) ||
    named.some(
      (name) => (name.endsWith("/") && path.startsWith(name)) || (path.endsWith("/") && name.startsWith(path)),
    );
}

function standsAlone(path: string, text: string): boolean {
  for (let at = text.indexOf(path); at >= 0; at = text.indexOf(path, at + 1)) {
    const before = text.slice(Math.max(0, at - 3), at).replace(/(^|[^.])\.\/$/, "$1");
    if (!/[\w./-]$/.test(before) && !/^\.?[\w-]/.test(text.slice(at + path.length, at + path.length + 2))) return true;
  }
  return false;
}
