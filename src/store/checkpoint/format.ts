import { UserError } from "../../base/user-error.js";

/** The names at the top of a checkpoint commit. docs/reference/checkpoint-format.md specifies them. */
export const BRANCH = {
  workspace: "workspace",
  archive: "rigArchive",
  output: "output",
  manifest: "archive-manifest.json",
  patch: "changes.patch",
  changes: "changes",
  events: "events.jsonl",
  olderEvents: "events",
  state: "state.json",
  inputs: "inputs.json",
  step: "step.json",
  steps: "steps.json",
  answers: "answers.jsonl",
  withheld: "withheld.json",
  carry: "carry",
} as const;

/** GitHub warns about a file over this size, and refuses one of twice the size. */
export const MAX_FILE_BYTES = 50 * 2 ** 20;
/** The most parts that a path on the branch may have. */
export const MAX_DEPTH = 256;

/** Stored checkpoints that we will not build on. */
export class DamagedHistory extends UserError {
  constructor(
    readonly problem: string,
    readonly otherRemedy = "",
  ) {
    super(
      `the stored checkpoints cannot be used: ${problem}`,
      `${otherRemedy}run with --start-new (in the Action, start-new: true) to begin again; the old commits stay in the history`,
    );
  }
}

/** Each shard of a matrix pushes a branch of its own, beside the execution's. */
export const shardRef = (ref: string, shard: number): string => `${ref}.shard-${shard}`;

export const FORMAT_VERSION = 3;
