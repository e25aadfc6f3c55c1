import { bytes, clip, counted, duration, money } from "../../base/format.js";
import { oneLine, printable } from "../../base/gate/log.js";
import type { ReviewFinding } from "../../github/review/finding.js";
import type { CodonDifference, FileDifference, RunDifference, ShownLine, Sides } from "./compare.js";
import type { CodonFacts, SideFacts } from "./side.js";

const MOST_LINES = 40;
const WIDEST_LINE = 2000;
const SIGNS = { added: "+ ", removed: "- ", same: "  ", gap: "", note: "! " };

/** The lines of `hank diff`. No text of an agent's starts a line, so none can pass for ours. */
export function describeDifference({ a, b, same, codons, files, notCompared }: RunDifference): string[] {
  const shown = codons.filter((codon) => !codon.same || figuresOf(codon).some((figure) => figure.includes("→")));
  const alike = codons.length - shown.length;
  const closing = [
    ...(alike > 0 ? [`No difference in ${counted(alike, "codon")}.`] : []),
    ...notCompared.map((text) => oneLine(`Not compared: ${text}`)),
    ...(same ? ["The results are the same."] : []),
  ];
  const blocks = [[runLine("A", a), runLine("B", b)], ...shown.map(codonLines), fileLines(files), closing];
  return blocks.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1);
}

function runLine(side: string, { execution, run, verdict, rehearsal, params, costUsd, durationMs }: SideFacts): string {
  const settings = Object.entries(params).flatMap(([name, value]) => (value ? clip(`${name}=${value}`, 60) : []));
  const name = [execution, `run ${run}`, ...(rehearsal ? ["a rehearsal"] : []), ...settings].join(", ");
  return oneLine(`${side}: ${name}: ${verdict}; ${money(costUsd)}, ${duration(durationMs)}`);
}

/** Such as `sonnet → haiku`, or one value where both sides have it or there is only one. */
function fromTo<T>({ a, b }: Sides<T>, show: (value: T) => string | undefined): string {
  return [...new Set([a, b].flatMap((side) => (side && show(side)) || []))].join(" → ");
}

function figuresOf(codon: Sides<CodonFacts>): string[] {
  return [
    fromTo(codon, ({ status }) => status),
    fromTo(codon, ({ model }) => model),
    fromTo(codon, ({ costUsd }) => money(costUsd)),
    fromTo(codon, ({ durationMs }) => duration(durationMs)),
  ];
}

const onlyIn = ({ a, b }: Sides<unknown>): string => (a && b ? "" : `only in ${a ? "A" : "B"}`);
const titled = (name: string, ...facts: string[]): string => oneLine(`${name}: ${facts.filter(Boolean).join(", ")}`);
const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

function codonLines(codon: CodonDifference): string[] {
  const { item, same, files, findings, message } = codon;
  const name = fromTo(codon, ({ id }) => id) + (item === undefined ? "" : ` (${item})`);
  const findingLines = findings.flatMap(({ a, b }) => [...findingLine("removed", a), ...findingLine("added", b)]);
  return [
    titled(name, onlyIn(codon), ...figuresOf(codon), same ? "same result" : ""),
    ...indented([...section("findings", findingLines), ...fileLines(files), ...section("last message", message)]),
  ];
}

function findingLine(kind: ShownLine["kind"], finding?: ReviewFinding): ShownLine[] {
  if (!finding) return [];
  const { path, line, endLine, severity, message } = finding;
  return [{ kind, text: `${path}:${line}${endLine > line ? `-${endLine}` : ""}: ${severity}: ${message}` }];
}

/** An output is often a copy of a handoff, and its lines are then given once. */
function fileLines(files: FileDifference[]): string[] {
  const seen = new Map<string, string>();
  return files.flatMap((file) => {
    const sizes = fromTo(file, ({ size }) => (size === undefined ? undefined : bytes(size)));
    const title = titled(file.path, onlyIn(file) || "changed", sizes);
    const key = JSON.stringify(file.lines);
    const twin = file.lines.length > 1 && seen.get(key);
    if (twin) return oneLine(`${title}, as ${twin}`);
    seen.set(key, file.path);
    return section(title, file.lines);
  });
}

function section(title: string, lines: ShownLine[]): string[] {
  const rows = lines
    .slice(0, MOST_LINES)
    .map(({ kind, text }) => (SIGNS[kind] + clip(printable(text).replaceAll("\n", " "), WIDEST_LINE)).trimEnd());
  const more = lines.length - rows.length;
  if (more > 0) rows.push(`${SIGNS.note}${counted(more, "more line")}, which --json has`);
  return rows.length > 0 ? [title, ...indented(rows)] : [];
}
