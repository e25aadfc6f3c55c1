import { posix } from "node:path";
import { z } from "zod";
import { bytes, counted } from "../base/format.js";
import { DATA_DIR_NAME } from "../base/layout.js";
import { messageOf, UsageError } from "../base/user-error.js";
import {
  bySeverity,
  type FailOn,
  type FindingRemark,
  type Review,
  type ReviewFinding,
  STATUSES,
} from "../github/review/finding.js";
import { FINDING_ID } from "../github/review/record.js";
import { type Hank, codonsOf as writtenCodonsOf } from "../hank/hank.js";
import type { Store } from "../store/checkpoint/store.js";
import { type CodonState, isFinished } from "./codon-state.js";
import { leadOf, readContent } from "./handoffs.js";
import type { RunContents } from "./missing-work.js";
import { gatherPosts } from "./posts.js";
import { definitionOf, type RunState } from "./run-state.js";
import { codonsOf } from "./steps.js";

const MAX_BYTES = 2 ** 20;
// Models reach for these words whatever the prompt says.
const GRAVE = /^(error|critical|blocker|blocking|high|major)$/i;
const SLIGHT = /^(notice|note|info|nit|low|minor|suggestion)$/i;

/** An agent sees the repository under the data directory. */
const path = z
  .string()
  .min(1)
  .transform((written) => posix.normalize(written).split(`${DATA_DIR_NAME}/`).at(-1) ?? written);
const line = z.union([z.number(), z.string().transform(Number)]).pipe(z.int().positive());

const words = z.string().trim().min(1);
/** A hank that knows nothing of earlier findings may have ids and statuses of its own. */
const id = words.toLowerCase().optional().catch(undefined);
const status = words.toLowerCase().pipe(z.enum(STATUSES));

const finding = z
  .object({
    path,
    line,
    endLine: line.nullish().catch(0),
    severity: z
      .string()
      .catch("")
      .transform((word) => (GRAVE.test(word) ? "error" : SLIGHT.test(word) ? "notice" : "warning")),
    message: words,
    suggestion: z.string().optional().catch(undefined),
    id,
    thread: z.unknown().optional(),
  })
  .transform(({ endLine, suggestion, id, thread, ...fields }): ReviewFinding => {
    const last = endLine ?? fields.line;
    // A suggestion whose range makes no sense would replace the wrong lines.
    const text = last >= fields.line ? suggestion?.replaceAll("\r\n", "\n").replace(/\n$/, "") : undefined;
    return {
      ...fields,
      endLine: Math.max(last, fields.line),
      ...(text !== undefined && { suggestion: text }),
      ...(id && { id }),
      ...(thread === false && { isThreadless: true }),
    };
  });

const remark = z.object({
  id: words.toLowerCase(),
  status: status.optional().catch(undefined),
  message: words.optional().catch(undefined),
  reply: words.optional().catch(undefined),
});

/** A finding, or what the hank says of an earlier one, or both. A status needs its reason. */
const entry = z.unknown().transform((written, context): { found?: ReviewFinding; said?: FindingRemark } => {
  const { id, status, message, reply } = remark.safeParse(written).data ?? {};
  const said = id && { id, ...(reply && { reply }) };
  if (said && status && (message || reply)) return { said: { ...said, status, ...(message && { reason: message }) } };
  const found = finding.safeParse(written).data;
  // A finding that cannot be read must not pass for a remark on an earlier one.
  const isRemark = said && !status && (reply || id.match(FINDING_ID));
  if (!found && !isRemark) context.addIssue("neither a finding nor a remark");
  return { found, said: isRemark ? said : undefined };
});

interface ReviewSource {
  store: Pick<Store, "readFile">;
  state: RunState;
}

export function hasFindings(hank: Hank): boolean {
  return writtenCodonsOf(hank).some(({ ci }) => ci.findings);
}

/** A gate that could never close would pass for one that found nothing. */
export function checkFailOn(hank: Hank, failOn: FailOn): void {
  if (failOn === "never" || failOn === "partial" || hasFindings(hank)) return;
  throw new UsageError(
    `"fail-on" is ${failOn}, but the hank reports no findings`,
    'name a file of them with "findings" in its sidecar, or use "partial" to fail only on missing work',
  );
}

/** What the verdict needs of the files that a run wrote. */
export async function gatherContents({ store, state }: ReviewSource): Promise<RunContents> {
  const handoff = leadOf(state)?.handoff;
  const lead = handoff?.checkpoint && (await readContent(store, handoff.checkpoint, `workspace/${handoff.path}`));
  const files = new Map(lead ? [[handoff.blob, lead]] : []);
  return { review: await gatherReview({ store, state }), posts: await gatherPosts(store, state), files };
}

/** What the codons whose sidecar entry has `findings` found. Nothing, if there are none or the run stopped before them. */
export async function gatherReview({ store, state }: ReviewSource): Promise<Review | undefined> {
  const reviewers = codonsOf(state).filter((codon) => isFinished(codon) && definitionOf(state, codon)?.findings);
  const reportsFindings = [...state.definitions.values()].some(({ findings }) => findings);
  if (reviewers.length === 0 && (state.end?.status !== "completed" || !reportsFindings)) return undefined;

  const problems: string[] = [];
  async function read<T>(codon: CodonState, field: "findings" | "unreviewed", item: z.ZodType<T>): Promise<T[]> {
    const file = definitionOf(state, codon)?.[field];
    if (!file) return [];
    const { items, problem } = parseList(await contentOf(store, codon, file), item, WANTED[field]);
    if (problem) problems.push(`${file} from ${codon.id} ${problem}`);
    return items;
  }

  const all = new Map<string, ReviewFinding>();
  const remarks: FindingRemark[] = [];
  const unreviewed = new Set<string>();
  for (const codon of reviewers) {
    for (const { found, said } of await read(codon, "findings", entry)) {
      if (found) all.set(JSON.stringify(found), found);
      if (said) remarks.push(said);
    }
    for (const left of await read(codon, "unreviewed", path)) unreviewed.add(left);
  }
  const findings = [...all.values()].sort(bySeverity);
  return { findings, remarks, dismissed: 0, unreviewed: [...unreviewed], problems };
}

const WANTED = { findings: "a path, a line number and a message", unreviewed: "a path" };

type FindingsContent = { text: string } | { problem: string };

async function contentOf(store: ReviewSource["store"], codon: CodonState, file: string): Promise<FindingsContent> {
  const { checkpoint, status, noAgent } = codon;
  if (!checkpoint || status === "skipped" || status === "failed")
    return { problem: `is missing: the codon ${status === "skipped" ? "was skipped" : "failed"}` };
  const content = await readContent(store, checkpoint, posix.join("workspace", file), MAX_BYTES);
  // An agent that was not needed found nothing. A file that was withheld is another matter.
  const isWithheld = codon.notices.some(({ code }) => code === "withheld");
  if (!content && noAgent === "declined" && !isWithheld) return { text: "[]" };
  if (content?.cut) return { problem: `is over ${bytes(MAX_BYTES)}` };
  if (content?.text === undefined) return { problem: "is not in its checkpoint as text: did the codon write it?" };
  return { text: content.text };
}

function parseList<T>(content: FindingsContent, item: z.ZodType<T>, wanted: string): { items: T[]; problem?: string } {
  if ("problem" in content) return { items: [], ...content };
  let list: unknown;
  try {
    list = JSON.parse(content.text);
  } catch (error) {
    return { items: [], problem: `is not JSON: ${messageOf(error)}` };
  }
  if (!Array.isArray(list)) return { items: [], problem: `must be a list, each item with ${wanted}` };
  const parsed = list.map((entry) => item.safeParse(entry).data);
  const items = parsed.filter((entry) => entry !== undefined);
  const [bad, first] = [parsed.length - items.length, parsed.indexOf(undefined) + 1];
  return {
    items,
    problem: bad > 0 ? `has ${counted(bad, "item")} without ${wanted}; the first is item ${first}` : undefined,
  };
}
