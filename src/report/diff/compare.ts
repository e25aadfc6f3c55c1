import { bytes } from "../../base/format.js";
import { groupBy } from "../../base/group-by.js";
import type { ReviewFinding } from "../../github/review/finding.js";
import { type FileContent, HANDOFF_LIMITS } from "../handoffs.js";
import { type DiffLine, linesBetween } from "../html/changed-lines.js";
import type { CodonFacts, ComparedCodon, ComparedFile, ComparedRun, SideFacts } from "./side.js";

/** What only one side has lacks the other. */
export interface Sides<T> {
  a?: T;
  b?: T;
}

export type ShownLine = Pick<DiffLine, "kind" | "text">;

export interface FileDifference extends Sides<{ size?: number }> {
  path: string;
  /** Where they cannot be given, one note says why. */
  lines: ShownLine[];
}

export interface CodonDifference extends Sides<CodonFacts> {
  item?: string;
  /** Its status and all that the checkpoints hold of its work are equal. Its model, cost and time may differ. */
  same: boolean;
  files: FileDifference[];
  findings: Sides<ReviewFinding>[];
  /** Only of a codon without handoffs, whose last message is all that it hands on. */
  message: ShownLine[];
}

/** The document of `diff --json`. */
export interface RunDifference extends Required<Sides<SideFacts>> {
  version: 1;
  same: boolean;
  codons: CodonDifference[];
  /** The outputs of no one codon, such as the change to the repository. */
  files: FileDifference[];
  notCompared: string[];
}

export async function compareRuns(a: ComparedRun, b: ComparedRun): Promise<RunDifference> {
  const withheld = new Set([...a.withheld, ...b.withheld]);
  const compareFiles = fileComparer(withheld);
  const pairs = [...pairsOf(a.codons, b.codons)];
  const owners = new Map(
    pairs.flatMap(([key, sides]) =>
      [sides.a, sides.b].flatMap((codon) => codon?.outputs.map((path) => [path, key] as const) ?? []),
    ),
  );
  const outputs = groupBy(pairsOf(a.outputs, b.outputs), ([path]) => owners.get(path));

  const codons: CodonDifference[] = [];
  const notCompared = [...withheld].map((path) => `${path} was kept out of the checkpoints`);
  for (const [key, sides] of pairs) {
    // Findings that could not be read must not pass for findings that are gone.
    const problems = problemsOf(sides);
    notCompared.push(...problems);
    const findings = problems.length > 0 ? [] : compareFindings(sides.a?.review?.findings, sides.b?.review?.findings);
    const shownAsFindings = findings.length > 0 ? (sides.b ?? sides.a)?.findingsFile : undefined;
    const handoffs = [...pairsOf(sides.a?.handoffs, sides.b?.handoffs)];
    const files = await compareFiles([
      ...handoffs.filter(([path]) => path !== shownAsFindings),
      ...(outputs.get(key) ?? []),
    ]);
    const [said, says] = [sides.a, sides.b].map((codon) => (codon?.finalMessage ? `${codon.finalMessage}\n` : ""));
    const message = handoffs.length > 0 || said === says ? [] : compareTexts(said, says);
    const same =
      sides.a?.facts.status === sides.b?.facts.status &&
      [files, findings, message, problems].every(({ length }) => length === 0);
    codons.push({
      a: sides.a?.facts,
      b: sides.b?.facts,
      item: (sides.b ?? sides.a)?.item,
      same,
      files,
      findings,
      message,
    });
  }
  const files = await compareFiles(outputs.get(undefined) ?? []);
  const same =
    a.facts.verdict === b.facts.verdict &&
    codons.every((codon) => codon.same) &&
    files.length + notCompared.length === 0;
  return { version: 1, same, a: a.facts, b: b.facts, codons, files, notCompared };
}

function* pairsOf<T>(a = new Map<string, T>(), b = new Map<string, T>()): Generator<[key: string, sides: Sides<T>]> {
  for (const key of new Set([...b.keys(), ...a.keys()])) yield [key, { a: a.get(key), b: b.get(key) }];
}

function problemsOf({ a, b }: Sides<ComparedCodon>): string[] {
  return Object.entries({ A: a, B: b }).flatMap(
    ([side, codon]) => codon?.review?.problems.map((text) => `in ${side}, ${text}`) ?? [],
  );
}

/** Two runs seldom word a finding alike, so findings on the same lines are taken for one that changed. */
function compareFindings(a: ReviewFinding[] = [], b: ReviewFinding[] = []): Sides<ReviewFinding>[] {
  const textOf = ({ path, line, endLine, severity, message, suggestion }: ReviewFinding): string =>
    JSON.stringify([path, line, endLine, severity, message, suggestion]);
  const [inA, inB] = [new Set(a.map(textOf)), new Set(b.map(textOf))];
  const left = a.filter((finding) => !inB.has(textOf(finding)));
  const paired = b
    .filter((finding) => !inA.has(textOf(finding)))
    .map((finding) => {
      const at = left.findIndex(
        ({ path, line, endLine }) => path === finding.path && line <= finding.endLine && endLine >= finding.line,
      );
      return { a: at < 0 ? undefined : left.splice(at, 1)[0], b: finding };
    });
  return [...paired, ...left.map((finding) => ({ a: finding }))];
}

/** Every file that differs is listed. Past the limits on handoffs, its contents are no longer read. */
function fileComparer(withheld: Set<string>): (pairs: [string, Sides<ComparedFile>][]) => Promise<FileDifference[]> {
  let { files: filesLeft, bytesInAll: room } = HANDOFF_LIMITS;
  async function compare(path: string, { a, b }: Sides<ComparedFile>): Promise<FileDifference> {
    if (filesLeft-- <= 0 || room <= 0)
      return { path, a: a && {}, b: b && {}, lines: note("Too much differs to show it all") };
    const [before, after] = [a ? await a.read() : NO_FILE, b ? await b.read() : NO_FILE];
    room -= (before?.text?.length ?? 0) + (after?.text?.length ?? 0);
    return {
      path,
      a: a && { size: before?.size },
      b: b && { size: after?.size },
      lines: compareContents(before, after),
    };
  }
  return async (pairs) => {
    const differences: FileDifference[] = [];
    for (const [path, sides] of pairs)
      if (sides.a?.id !== sides.b?.id && !withheld.has(path)) differences.push(await compare(path, sides));
    return differences;
  };
}

const NO_FILE: FileContent = { size: 0, text: "", cut: false };
const note = (text: string): ShownLine[] => [{ kind: "note", text }];

function compareContents(a?: FileContent, b?: FileContent): ShownLine[] {
  if (!a || !b) return note("Its content is not in the checkpoints");
  if (a.text === undefined || b.text === undefined) return note("A binary file");
  if (a.cut || b.cut) return note(`Over ${bytes(HANDOFF_LIMITS.bytesEach)}, so its lines are not compared`);
  if (a.text === b.text) return note(a.size + b.size === 0 ? "An empty file" : "Only its encoding differs");
  return compareTexts(a.text, b.text);
}

function compareTexts(a = "", b = ""): ShownLine[] {
  return linesBetween(a, b)?.map(({ kind, text }) => ({ kind, text })) ?? note("Too many lines differ to compare them");
}
