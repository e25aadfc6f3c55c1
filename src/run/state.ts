import type { Secrets } from "../base/gate/secrets.js";
import type { Host } from "../base/host.js";
import type { Layout } from "../base/layout.js";
import { FORMAT_VERSION } from "../store/checkpoint/format.js";
import type { Checkpoints } from "../store/checkpoint/open.js";
import type { ExecutionState } from "../store/checkpoint/state.js";
import type { Clock } from "./engine/clock.js";
import type { Journal } from "./journal.js";
import type { OlderFormat } from "./prepare.js";

/** An open execution, as running and steering it both need it. */
export interface ExecutionParts extends Checkpoints {
  host: Host;
  layout: Layout;
  journal: Journal;
  secrets: Secrets;
  clock: Clock;
  older?: OlderFormat;
  /** This process's rank in a race for the branch. */
  order: [number, number];
}

export const BLANK_STATE: ExecutionState = {
  version: FORMAT_VERSION,
  slug: "",
  rehearsal: false,
  run: { number: 0, order: [0, 0] },
  totalCostUsd: 0,
  status: "paused",
  attempts: 0,
  skips: [],
  answers: [],
  approvals: [],
  patterns: [],
  always: [],
  fingerprints: {},
};

type Lasting = Pick<
  ExecutionState,
  "slug" | "rehearsal" | "run" | "totalCostUsd" | "lastCommand" | "lastCommandOn" | "issue" | "review"
>;

/** The part of the state that no rollback or restart takes back. */
export function lastingState({ ledger, order }: ExecutionParts): Lasting {
  const { slug, rehearsal, run, totalCostUsd, lastCommand, lastCommandOn, issue, review } = ledger.state ?? BLANK_STATE;
  return {
    slug,
    rehearsal,
    run: { number: run.number, order },
    totalCostUsd,
    lastCommand,
    lastCommandOn,
    issue,
    review,
  };
}
