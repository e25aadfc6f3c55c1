import type { Finding } from "../diagnostic.js";
import { JsonDocument } from "../document.js";
import type { Draft, DraftCodon } from "../draft.js";
import type { TextTarget } from "../files.js";
import { baseOf, isGlob, PatternIndex } from "../flow/pattern-index.js";
import { compileSchema } from "../json-schema.js";
import { parseJson } from "../json-syntax.js";
import type { Source, Spot } from "../source.js";
import { quote } from "../wording.js";
import { archiveGlobsOf } from "./structure.js";

export function* checkExpects(draft: Draft): Generator<Finding> {
  const schemas = new Map(draft.codons.flatMap(({ schemas }) => schemas.map((file) => [file.path, file])));
  for (const file of schemas.values()) yield* checkSchema(file, draft);
  if (draft.codons.some(({ ci }) => ci?.value?.expects)) yield* checkSaved(draft);
}

/** The files of a codon's `expects`, with where each is written. */
export function expectedFiles({ ci }: Pick<DraftCodon, "ci">): { path: string; at: Spot }[] {
  const expects = ci?.get("expects");
  return [
    ...(expects?.get("files").strings() ?? []).map((at) => ({ path: at.value, at })),
    ...(expects?.get("schemas").entries() ?? []).map(({ key, name }) => ({ path: String(key), at: name })),
  ];
}

function* checkSchema(file: TextTarget, { files }: Draft): Generator<Finding> {
  const rule = "expects-schema-invalid";
  const subject = `the schema ${quote(file.ref.value)}`;
  if (!file.source) {
    yield { rule, at: file.ref, message: `${subject} ${file.problem}`, hint: files.hintForMissing(file) };
    return;
  }
  const json = parseJson(file.source);
  if ("fault" in json) {
    yield { rule, ...json.fault };
    return;
  }
  yield* json.duplicates;
  const fault = compileSchema(json.value);
  if (typeof fault === "function") return;
  const at = fault.pointer ? placeIn(file.source, fault.pointer) : file.ref;
  yield { rule, at, message: `${subject} is invalid: ${fault.message}`, hint: fault.hint };
}

function placeIn(source: Source, pointer: string): Spot {
  const keys = pointer.split("/").map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const node = new JsonDocument(source, undefined).nodeAt(keys.slice(1));
  return source.at(node?.offset ?? 0, node?.length ?? 0);
}

/** A file that is checked and then not saved is missing from a run that resumes on another machine. */
function* checkSaved({ codons }: Draft): Generator<Finding> {
  const kept = new PatternIndex<true>();
  for (const codon of codons) {
    const { field, ci, loop, label } = codon;
    if (field.get("checkpointedFiles").isDamaged) return;
    addList(kept, [...field.get("checkpointedFiles").strings(), ...(ci?.get("tasks").get("file").strings() ?? [])]);
    const delivered = new PatternIndex<true>();
    for (const step of loop ? [codon, loop] : [codon]) addList(delivered, archiveGlobsOf(step));
    for (const group of field.get("outputFiles").items()) addList(delivered, group.get("copy").strings());

    for (const { path, at } of expectedFiles(codon)) {
      // For a glob or a directory, a pattern in the same place may well mean the same files.
      const isSaved = (index: PatternIndex<true>): boolean =>
        index.find(path) || index.isPartial || (isVague(path) && index.hasBase(baseOf(path)));
      if (/^!|^\/|\.\.|<%/.test(path) || isSaved(kept) || isSaved(delivered)) continue;
      yield {
        rule: "expects-not-saved",
        at,
        message: `${label} must write ${quote(path)}, but no pattern saves it`,
        hint: `add it to the "checkpointedFiles" of ${label}, so that a resumed run has it`,
      };
    }
  }
}

const isVague = (path: string): boolean => isGlob(path) || !/\.\w+$/.test(path);

function addList(index: PatternIndex<true>, list: { value: string }[]): void {
  const patterns = list.map(({ value }) => value);
  const exceptions = patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1));
  for (const pattern of patterns) if (!pattern.startsWith("!")) index.add(pattern, true, { exceptions });
}
