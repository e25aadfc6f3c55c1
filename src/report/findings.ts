import { posix } from "node:path";
import { parsePatch } from "diff";
import { z } from "zod";
import type { Store } from "../checkpoint/store.js";
import { bytes, counted } from "../format.js";
import { DATA_DIR_NAME } from "../layout.js";
import { messageOf } from "../user-error.js";
import { readContent } from "./handoffs.js";
import { definitionOf, type RunState } from "./run-state.js";
import { codonsOf } from "./steps.js";

export interface Finding {
  path: string;
  line: number;
  severity: "error" | "warning" | "notice";
  message: string;
}

export interface Findings {
  /** The worst first, since GitHub shows only a few. */
  findings: Finding[];
  /** What kept a file or an entry from becoming an annotation. */
  problems: string[];
}

const MAX_BYTES = 2 ** 20;
const SEVERITIES = ["error", "warning", "notice"] as const;
// Models reach for these words whatever the prompt says.
const GRAVE = /^(error|critical|blocker|blocking|high|major)$/i;
const SLIGHT = /^(notice|note|info|nit|low|minor|suggestion)$/i;

const entry = z.object({
  path: z.string().min(1),
  line: z.union([z.number(), z.string().transform(Number)]).pipe(z.int().positive()),
  severity: z
    .string()
    .catch("")
    .transform((word) => (GRAVE.test(word) ? "error" : SLIGHT.test(word) ? "notice" : "warning")),
  message: z.string().trim().min(1),
});

/** The findings of every codon whose sidecar entry names a file. With a diff, only those on its added lines. */
export async function gatherFindings(source: {
  store: Pick<Store, "readFile">;
  state: RunState;
  diff?: string;
}): Promise<Findings> {
  const all = new Map<string, Finding>();
  const problems: string[] = [];
  for (const codon of codonsOf(source.state)) {
    const path = definitionOf(source.state, codon)?.findings;
    if (!path || !codon.checkpoint || (codon.status !== "completed" && codon.status !== "truncated")) continue;
    const file = await readContent(source.store, codon.checkpoint, posix.join("workspace", path), MAX_BYTES);
    const read = file?.text === undefined || file.cut ? unreadable(file?.cut) : parseFindings(file.text);
    for (const finding of read.findings) all.set(JSON.stringify(finding), finding);
    for (const problem of read.problems) problems.push(`${path} from ${codon.id} ${problem}`);
  }

  let isChanged: Map<string, Set<number>> | undefined;
  try {
    if (source.diff !== undefined && all.size > 0) isChanged = changedLines(source.diff);
  } catch (error) {
    problems.push(`the diff could not be read, so findings were not held to its lines: ${messageOf(error)}`);
  }
  const findings = [...all.values()].filter(({ path, line }) => !isChanged || isChanged.get(path)?.has(line));
  const elsewhere = all.size - findings.length;
  if (elsewhere > 0) problems.push(`${counted(elsewhere, "finding")} outside the changed lines got no annotation`);
  findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  return { findings, problems };
}

function unreadable(isCut: boolean | undefined): Findings {
  const problem = isCut ? `is over ${bytes(MAX_BYTES)}` : "is not in its checkpoint as text: did the codon write it?";
  return { findings: [], problems: [problem] };
}

function parseFindings(text: string): Findings {
  let list: unknown;
  try {
    list = JSON.parse(text);
  } catch (error) {
    return { findings: [], problems: [`is not JSON: ${messageOf(error)}`] };
  }
  if (!Array.isArray(list)) return { findings: [], problems: ["must be a list of { path, line, severity, message }"] };
  const entries = list.map((item) => entry.safeParse(item).data);
  const findings = entries.flatMap((found) => (found ? [{ ...found, path: repositoryPath(found.path) }] : []));
  const bad = entries.length - findings.length;
  const first = entries.indexOf(undefined) + 1;
  const problem = `has ${counted(bad, "item")} without a path, a line number and a message; the first is item ${first}`;
  return { findings, problems: bad > 0 ? [problem] : [] };
}

/** An agent sees the repository under the data directory. */
function repositoryPath(path: string): string {
  return posix.normalize(path).split(`${DATA_DIR_NAME}/`).at(-1) ?? path;
}

function changedLines(diff: string): Map<string, Set<number>> {
  const files = parsePatch(diff).map(({ newFileName, hunks }) => {
    const added = new Set<number>();
    for (const { newStart, lines } of hunks) {
      let number = newStart;
      for (const line of lines) {
        if (line.startsWith("+")) added.add(number);
        if (!line.startsWith("-") && !line.startsWith("\\")) number++;
      }
    }
    return [(newFileName ?? "").replace(/^b\//, ""), added] as const;
  });
  return new Map(files);
}
