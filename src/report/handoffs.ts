import { posix } from "node:path";
import type { Handoff } from "../base/events.js";
import type { Store } from "../store/checkpoint/store.js";
import { type CodonState, isFinished } from "./codon-state.js";
import { definitionOf, type RunState } from "./run-state.js";
import { codonsOf } from "./steps.js";
import { isMarkdown } from "./table.js";
import { waitOf } from "./wording.js";

/** A file as far as it was read. A binary file has no `text`. */
export interface FileContent {
  size: number;
  text?: string;
  cut: boolean;
}

/** Contents by blob id. A file that was withheld, or is past the limits, is absent. */
export type HandoffFiles = ReadonlyMap<string, FileContent>;

/** A handoff with the checkpoint that holds it. */
export interface HandoffAt extends Handoff {
  codonId: string;
  checkpoint?: string;
}

export const HANDOFF_LIMITS = { files: 2000, bytesEach: 256 * 1024, bytesInAll: 16 * 2 ** 20 };

/** Reads the handoffs, the most wanted first. What `known` holds is not read again. */
export async function gatherHandoffs(
  store: Pick<Store, "readFile">,
  state: RunState,
  known: HandoffFiles = new Map(),
): Promise<HandoffFiles> {
  const newestFirst = codonsOf(state).reverse().flatMap(handoffsOf);
  const wanted = [awaitedHandoff(state), leadOf(state)?.handoff, ...newestFirst];
  const files = new Map<string, FileContent>();
  let room = HANDOFF_LIMITS.bytesInAll;
  for (const handoff of wanted.slice(0, HANDOFF_LIMITS.files + 2)) {
    if (room <= 0) break;
    if (!handoff?.checkpoint || files.has(handoff.blob)) continue;
    const file = known.get(handoff.blob) ?? (await readContent(store, handoff.checkpoint, `workspace/${handoff.path}`));
    if (file) files.set(handoff.blob, file);
    room -= file?.text?.length ?? 0;
  }
  return files;
}

export async function readContent(
  store: Pick<Store, "readFile">,
  checkpoint: string,
  path: string,
  maxBytes = HANDOFF_LIMITS.bytesEach,
): Promise<FileContent | undefined> {
  // The commit and the path come from events, and may name nothing. Views say so of each file that they lack.
  const file = await store.readFile(checkpoint, path, maxBytes).catch(() => undefined);
  if (!file) return undefined;
  const cut = file.content.length < file.size;
  if (file.content.includes(0)) return { size: file.size, cut };
  return { size: file.size, cut, text: new TextDecoder().decode(file.content, { stream: cut }) };
}

export function handoffsOf({ id, checkpoint, handoffs }: CodonState): HandoffAt[] {
  return handoffs.map((handoff) => ({ ...handoff, codonId: id, checkpoint }));
}

/** What a person is asked to approve or answer. The codon need not have changed that file itself. */
export function awaitedHandoff(state: RunState): HandoffAt | undefined {
  const wait = waitOf(state);
  if (!wait) return undefined;
  const { codonId, checkpoint } = wait;
  const codon = state.codons.get(codonId);
  const path = wait.file ?? (wait.reason === "question" ? "QUESTION.md" : codon && mainHandoff(state, codon)?.path);
  if (path === undefined) return undefined;
  const own = codon?.checkpoint === checkpoint ? codon.handoffs.find((handoff) => handoff.path === path) : undefined;
  return { codonId, checkpoint, path, blob: own?.blob ?? `${checkpoint}:${path}` };
}

/** What a view shows first: a handoff or, without one, the codon's final message. */
export interface Lead {
  codon: CodonState;
  handoff?: HandoffAt;
}

/**
 * The last codon's handoff. A last codon that only checks has none: then a file that the sidecar names comes before its
 * final message, and that before any other codon's files.
 */
export function leadOf(state: RunState): Lead | undefined {
  const all = codonsOf(state)
    .filter((codon) => isFinished(codon) && codon.status !== "skipped")
    .reverse()
    .map((codon) => {
      const named = handoffsOf(codon).find(({ path }) => path === definitionOf(state, codon)?.handoff);
      return { codon, named, handoff: named ?? mainHandoff(state, codon) };
    });
  // A codon without an agent must not hide what an earlier one said, unless it is there to write a file.
  const speaking = all.filter(({ codon, named, handoff }) =>
    codon.noAgent ? (codon.noAgent === "script" ? handoff : named) : true,
  );
  const newestFirst = speaking.length > 0 ? speaking : all;
  const [last] = newestFirst;
  if (!last || last.handoff) return last;
  return (
    newestFirst.find(({ named }) => named) ??
    (last.codon.finalMessage?.trim() ? last : newestFirst.find(({ handoff }) => handoff))
  );
}

/** A file of posts is no account of the work, and must not hide a final message that says "Not ready". */
function mainHandoff(state: RunState, codon: CodonState): HandoffAt | undefined {
  const posts = definitionOf(state, codon)?.posts?.file;
  const handoffs = handoffsOf(codon).filter(({ path }) => !posts || path !== posix.normalize(posts));
  return handoffs.find(({ path }) => isMarkdown(path)) ?? handoffs[0];
}

export interface HandoffChange {
  codonId: string;
  path: string;
  change: "changed" | "new" | "gone" | "same";
}

/** How the handoffs of the codons that ran again compare with what they gave before. */
export function handoffChanges(state: RunState): HandoffChange[] {
  return codonsOf(state).flatMap((codon) => {
    const before = state.earlier.get(codon.id);
    if (!before || codon.reused || !isFinished(codon)) return [];
    const blobs = new Map(before.handoffs.map(({ path, blob }) => [path, blob]));
    const changes = codon.handoffs.map(({ path, blob }): HandoffChange => {
      const change = !blobs.has(path) ? "new" : blobs.get(path) === blob ? "same" : "changed";
      blobs.delete(path);
      return { codonId: codon.id, path, change };
    });
    return changes.concat([...blobs.keys()].map((path) => ({ codonId: codon.id, path, change: "gone" })));
  });
}
