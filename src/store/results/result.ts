/** What a step did, as `step.json` holds it. It comes from a branch, so nothing in it is trusted. */

import { z } from "zod";
import { digest } from "../../base/digest.js";
import { untilAnswer } from "../../base/events.js";
import { isProtected } from "../../base/files/patterns.js";
import { commitId, count, relativePath } from "../../base/shapes.js";
import { codonRecord } from "../../hank/plan/codon-record.js";
import { below, inWorkspace, staysInside } from "../../workspace/snapshot/areas.js";
import {
  apply,
  asLeaf,
  type Change,
  entryAt,
  type Snapshot,
  versionOf,
  withoutIfEmpty,
} from "../../workspace/snapshot/snapshot.js";
import { keyParts, spend, taskProgress } from "../checkpoint/state.js";

const mark = z.literal(true).optional();
const facts = { mode: count.max(0o7777).transform((mode) => mode & 0o1777), ignored: mark, nested: mark };
const leaf = z.object({
  kind: z.enum(["file", "link"]),
  id: z.string().regex(/^[0-9a-f]{40}$/),
  size: count,
  target: z.string().optional(),
  secret: mark,
  cloned: mark,
  forced: mark,
  ...facts,
});

const publicPath = relativePath.refine((path) => {
  const own = below("workspace", path);
  return own ? !isProtected(own) : /^(rigArchive|output)\//.test(path) && !/\/\.git(\/|$)/i.test(path);
}, "a protected path");

const change: z.ZodType<Change> = z
  .tuple([publicPath, z.union([leaf, z.object({ kind: z.literal("directory"), ...facts })]).nullable()])
  .refine(([path, entry]) => {
    const { kind, target } = asLeaf(entry) ?? {};
    return target === undefined || (kind === "link" && staysInside(path, target));
  }, "a link that leaves the workspace");

/** What a rig, an agent or a check wrote between two checkpoints, or a person between two runs. */
const writes = z.object({
  /** The machine where it happened keeps the whole of it under this name. */
  id: z.string().regex(/^[0-9a-f-]{36,40}$/),
  by: z.enum(["rig", "agent", "check", "person"]),
  changes: z.array(change),
  /** Where it also wrote files that are not listed, such as `home/.local/`. */
  unlisted: z.array(z.string()),
  /** Some of those are no cache, but were too much to copy. */
  overflows: mark,
});

/** One `archiveOnSuccess`. Paths are relative to `agentRoot`. */
const archive = z.object({
  codonId: z.string(),
  loopContext: z.object({ loopId: z.string(), iteration: count }).optional(),
  folder: relativePath,
  paths: z.array(relativePath.refine((path) => !isProtected(path), "a protected path")),
  /** Directories to remove if the move leaves them empty, the deepest first. */
  emptied: z.array(relativePath),
});

const result = z.object({
  id: z.string(),
  /** The run that began it, and the runtime id that its codon had there. */
  run: count,
  codonId: z.string(),
  /** The name of the execution that it was taken from, where that is another. `run` is then one of its runs. */
  source: z.string().optional(),
  /** A hash of which step it is, the key, and what the key was made of. */
  step: z.string(),
  key: z.string(),
  parts: keyParts,
  /** What may differ from one job to the next, as it was for this one. See conditions.ts. */
  conditions: keyParts.optional(),
  /** A hash of the inputs that its rig saw, where those are more than the key holds. */
  rigSaw: z.string().optional(),
  /** Its rig went on after a failure. */
  rigFailed: mark,
  /** Its failure, which the hank ignores, may be a provider's or the machine's. */
  mayBeOutage: mark,
  /** The result that this one does again, only because a machine lacked its files or its conversation. */
  redoes: z.string().optional(),
  /** A hash of the answers that people had given to the codon. */
  answers: z.string(),
  /** A hash of each piece of feedback that it acts on. */
  feedback: z.array(z.string()).optional(),

  /** The ids of the recordings that hold its model calls. */
  recordings: z.array(z.string()).optional(),
  /** The last answer in its conversation was replayed, so the provider has yet to accept that conversation. */
  endsOnReplay: mark,

  writes: z.array(writes),
  /** The earlier version of each file that it wrote over or removed. */
  replaced: z.record(z.string(), z.string()),

  // Until it has a record, these say where it goes on.
  spent: spend.optional(),
  tasks: taskProgress.optional(),
  /** What its agent knew when it was last compacted. The next task's conversation opens with it. */
  summary: z.string().optional(),
  hasAsked: mark,

  record: codonRecord.optional(),
  /** What may end its loop: a budget cut it short, or the context window filled up. */
  reached: z.enum(["budget", "context"]).optional(),
  until: untilAnswer.optional(),
  finalMessage: z.string().optional(),
  finishedAt: z.iso.datetime().optional(),
  /** The commit of its completion, where that is not the one that holds this. */
  checkpoint: commitId.optional(),
  /** What `outputFiles` selected, as paths in `output/`. Absent until its `beforeCopy` commands have passed. */
  outputs: z.array(change).optional(),

  /** What was written after its outputs and archive, by a person, a rollback or a sentinel. */
  edits: z.array(writes),
  /** Archives of later steps that a rollback to this one left in place. */
  leftArchived: z.array(archive).optional(),
});

/** Where a result's outputs and archived files went. That depends on the steps before it, so it is no part of the result. */
const delivery = z.object({ outputs: z.array(change), archives: z.array(archive) });

export const storedStep = z.object({ result, delivery: delivery.optional() });
export const listedDeliveries = z.array(storedStep.pick({ delivery: true }));

export type Writes = z.infer<typeof writes>;
export type Archive = z.infer<typeof archive>;
export type Result = z.infer<typeof result>;
export type Delivery = z.infer<typeof delivery>;
export type StoredStep = z.infer<typeof storedStep>;

export function isDone(result: Result): boolean {
  return result.record !== undefined && result.outputs !== undefined;
}

/** What stands in later keys for all that the branch does not list of a result: its caches and its conversation. */
export const identityOf = ({ id, redoes = id }: Result): string => redoes;

/** Equal where the same paths got the same modes and contents from this writer. */
export function digestOfWrites(writes: Writes[], by: Writes["by"]): string {
  const written = new Map(writes.flatMap((one) => (one.by === by ? one.changes : [])));
  return digest(
    [...written].map(([path, entry]) => `${path}\0${entry?.kind} ${entry?.mode} ${versionOf(entry)}`).sort(),
  );
}

export function allWrites({ result }: StoredStep): Writes[] {
  return [...result.writes, ...result.edits];
}

export const archivePathOf = ({ folder }: Archive, path: string): string => `rigArchive/${folder}/${path}`;

/** The snapshot after a step. `changesOf` may know more of its writes than the branch lists. */
export function applyStep(
  snapshot: Snapshot,
  { result, delivery }: StoredStep,
  changesOf = (writes: Writes): readonly Change[] => writes.changes,
): Snapshot {
  const written = apply(snapshot, [...result.writes.flatMap(changesOf), ...(delivery?.outputs ?? [])]);
  return apply((delivery?.archives ?? []).reduce(applyArchive, written), result.edits.flatMap(changesOf));
}

export function applyArchive(snapshot: Snapshot, archive: Archive): Snapshot {
  const moves = archive.paths.flatMap((path): Change[] => {
    const file = asLeaf(entryAt(snapshot, inWorkspace(path)));
    const [from, to] = [inWorkspace(path), archivePathOf(archive, path)];
    return file ? [[from, null] as const, [to, { ...file, ignored: undefined, nested: undefined }] as const] : [];
  });
  return archive.emptied.map(inWorkspace).reduce(withoutIfEmpty, apply(snapshot, moves));
}
