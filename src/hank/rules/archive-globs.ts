import { posix } from "node:path";
import { distance } from "fastest-levenshtein";
import { parentsOf } from "../../base/files/select.js";
import type { Finding } from "../diagnostic.js";
import type { Text } from "../document.js";
import type { Draft, DraftCodon, DraftStep } from "../draft.js";
import type { Flow } from "../flow/flow.js";
import { baseOf, isGlob, normalised } from "../flow/pattern-index.js";
import { type FileUsage, mentionsOf } from "../flow/usage.js";
import { nearest, quote } from "../wording.js";
import { archiveGlobsOf } from "./structure.js";

/** An archive glob that would match nothing: a slip for `meant` or, without that, a directory's bare name. */
interface IdleGlob {
  step: DraftStep;
  at: Text;
  meant?: string;
}

/** An archive glob that matches nothing fails silently. */
export function* checkArchiveGlobs(draft: Draft, flow: Flow): Generator<Finding> {
  for (const { step, at, meant } of idleGlobs(draft, flow)) {
    const base = baseOf(at.value);
    if (meant) {
      const message = `nothing else in the hank names ${quote(base)}, so this would archive nothing`;
      const hint = `did you mean ${quote(at.value.replace(base, () => meant))}?`;
      yield { rule: "archive-glob-typo", at, message, hint };
      continue;
    }
    const [user, whole] = [laterUser(step, base, flow)?.label, quote(`${base}/**`)];
    yield {
      rule: "archive-bare-directory",
      at,
      message: `${quote(at.value)} names a directory, and under 0.11 that archives nothing`,
      hint: user ? `remove the entry: ${whole} would archive it, but ${user} still uses it` : `write ${whole}`,
    };
  }
}

/** A codon that may run after the step has archived, and that names the directory or something in it. */
function laterUser(step: DraftStep, directory: string, { usages }: Flow): DraftCodon | undefined {
  const first = step.kind === "loop" ? step.codons[0] : (step.loop?.codons[0] ?? step);
  const index = usages.findIndex(({ codon }) => codon === first);
  const isInside = (path: string): boolean => `${normalised(path)}/`.startsWith(`${directory}/`);
  return usages
    .slice(first?.loop ? index : index + 1)
    .find((usage) => mentionsOf(usage).some(({ verb, path }) => verb !== "writes" && isInside(path)))?.codon;
}

export function* idleGlobs(draft: Draft, { usages }: Flow): Generator<IdleGlob> {
  const steps = [...draft.loops, ...draft.codons].filter((step) => archiveGlobsOf(step).length > 0);
  if (steps.length === 0) return;
  const named = usages.flatMap(pathsOf);
  const folders = parentsOf(named);
  const files = new Set<string>();
  for (const { field, copySources } of draft.codons) {
    for (const operation of field.get("rigSetup").items()) {
      const [stats, to] = [copySources.get(operation.key)?.stats, operation.get("copy").value?.to];
      if (stats && to) (stats.isDirectory() ? folders : files).add(normalised(to));
    }
  }
  const known = new Set([...named.map(normalised), ...folders]);
  const archived = new Set(steps.flatMap(archiveGlobsOf).map(({ value }) => baseOf(value)));
  const usageOf = new Map(usages.map((usage) => [usage.codon, usage]));

  for (const step of steps) {
    const texts = (step.kind === "loop" ? step.codons : [step]).flatMap((codon) => usageOf.get(codon)?.texts ?? []);
    for (const at of archiveGlobsOf(step).filter(({ value }) => !value.startsWith("!"))) {
      const base = baseOf(at.value);
      const meant = known.has(base) ? undefined : nearest(base, known);
      if (meant && isSlip(base, meant) && !archived.has(meant) && !texts.some((text) => hasWord(text, base))) {
        yield { step, at, meant };
        continue;
      }
      if (draft.compat !== "0.11" || isGlob(at.value) || files.has(base)) continue;
      const looksLikeOne =
        /^[a-z][\w-]*$/.test(posix.basename(base)) && !texts.some((text) => text.includes(`> ${base}`));
      if (at.value.endsWith("/") || folders.has(base) || looksLikeOne) yield { step, at };
    }
  }
}

/** Every path that a codon names outside its archive globs. A directory ends in a slash. */
function pathsOf(usage: FileUsage): string[] {
  const { field } = usage.codon;
  const outputs = field
    .get("outputFiles")
    .items()
    .flatMap((group) => group.get("copy").strings());
  const patterns = [...field.get("checkpointedFiles").strings(), ...outputs].map(({ value }) => value);
  const paths = [
    ...mentionsOf(usage).map(({ path }) => path),
    ...patterns.filter((pattern) => !pattern.startsWith("!")),
  ];
  return paths
    .map((path) => (isGlob(path) ? `${baseOf(path)}/` : path.replace(/^\.\//, "")))
    .filter((path) => path !== "/");
}

/** Names that differ by a number or by their extension are a series, not a slip. */
function isSlip(written: string, meant: string): boolean {
  const stem = (path: string): string => path.replace(/\.\w+$/, "").replace(/[-_]?\d+|[-_][a-z]$/g, "");
  return written.length >= 5 && stem(written) !== stem(meant) && distance(written, meant) <= 2;
}

function hasWord(text: string, word: string): boolean {
  const pieces = text.split(word);
  return pieces.slice(1).some((after, index) => !/^[\w-]/.test(after) && !/[\w-]/.test(pieces[index]?.at(-1) ?? ""));
}
