import { z } from "zod";
import { relativePath } from "../../base/shapes.js";
import { type CodonRecord, codonRecord } from "../../hank/plan/codon-record.js";
import { recordingNote } from "./recording-note.js";

/** Kinds that save the files as a codon left them. */
export const WORK_KINDS = ["rig-setup", "task", "interim", "completed", "archive", "error", "skipped", "exit"] as const;
/** Kinds that belong to no one codon. Most keep their first parent's files, and change only the state and the events. */
export const NOTE_KINDS = [
  "start",
  "run",
  "end",
  "approved",
  "answered",
  "revised",
  "skip",
  "noted",
  /** Saves recorded answers, and what they cost, while a step is still running. */
  "answers",
  "rollback",
  "restart",
  /** Saves the files after codons that have their own commits elsewhere: reused ones, and those of a parallel loop. */
  "steps",
  /** Keeps the commits of a parallel loop's iteration, or of a matrix's shard, as its second parent. */
  "iteration",
  /** Keeps the commits of results that were copied from another execution, as its second parent. */
  "borrowed",
  /** The store's own: it keeps another run's commits on the branch, as its second parent. */
  "merge",
] as const;

export type WorkKind = (typeof WORK_KINDS)[number];
export type NoteKind = (typeof NOTE_KINDS)[number];

/** What a commit's message says of it. */
export const trailers = z.object({
  kind: z.enum([...WORK_KINDS, ...NOTE_KINDS]),
  codonId: z.string().optional(),
  record: codonRecord.optional(),
  /** Set where `step.json` has a result, or a newer version of one, for later runs to find. */
  result: z.object({ id: z.string(), step: z.string(), key: z.string() }).optional(),
  recordings: z.array(recordingNote).optional().catch(undefined),
  /** On an `end` commit: how the run ended. On a `run` commit, `abandoned`: this run is no resume of the last. */
  status: z.string().optional(),
  /** On a `rollback` commit: the steps before it, whose results and answers it does not void. */
  spares: z.array(z.string()).optional(),
  /** Before version 3: paths in `agentRoot` that the step wrote and the commit lacks. A directory ends in `/`. */
  unsaved: z.array(z.string().refine((path) => relativePath.safeParse(path.replace(/\/$/, "")).success)).optional(),
});

export interface CheckpointFacts extends z.infer<typeof trailers> {
  /** On a `steps` commit of the live line. */
  listed?: ListedCodon[];
}

export interface Checkpoint extends CheckpointFacts {
  sha: string;
  /** ISO 8601. */
  time: string;
  parents: string[];
}

export interface ListedCodon {
  codonId: string;
  endsLoop?: CodonRecord["endsLoop"];
  /** The commits of its result, oldest first. The last has the version that counts here. */
  commits: Checkpoint[];
}

export interface Withheld {
  /** Its path on the branch, such as `workspace/.env`. */
  path: string;
  reason: "secret" | "size";
}

export interface PushFault {
  kind: "superseded" | "refused" | "unreachable";
  message: string;
  remedy: string;
}
