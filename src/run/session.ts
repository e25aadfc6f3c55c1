import type { ExecutionState } from "../checkpoint/state.js";
import type { Checkpoint, NoteRequest, Store } from "../checkpoint/store.js";
import type { Clock } from "../engine/clock.js";
import type { Secrets } from "../gate/secrets.js";
import type { Host } from "../host.js";
import type { Layout } from "../layout.js";
import type { Journal } from "./journal.js";

/** An open execution, as running and steering it both need it. */
export interface Session {
  host: Host;
  layout: Layout;
  store: Store;
  journal: Journal;
  secrets: Secrets;
  clock: Clock;
  hasRemote: boolean;
  /** This process's rank in a race for the branch. */
  order: [number, number];
  /** The tip's. Absent before the first commit. */
  state: ExecutionState | undefined;
}

export const BLANK_STATE: ExecutionState = {
  version: 1,
  slug: "",
  rehearsal: false,
  run: { number: 0, order: [0, 0] },
  totalCostUsd: 0,
  status: "paused",
  attempts: 0,
  skips: [],
  answers: [],
  patterns: [],
  always: [],
  fingerprints: {},
};

type Lasting = Pick<ExecutionState, "version" | "slug" | "rehearsal" | "run" | "totalCostUsd" | "lastCommand">;

/** The part of the state that no rollback or restart takes back. */
export function lastingState({ state = BLANK_STATE, order }: Session): Lasting {
  const { version, slug, rehearsal, run, totalCostUsd, lastCommand } = state;
  return { version, slug, rehearsal, run: { number: run.number, order }, totalCostUsd, lastCommand };
}

export async function note(session: Session, request: NoteRequest): Promise<Checkpoint> {
  const state = { ...request.state, finalMessage: undefined };
  const checkpoint = await session.store.note({ ...request, state });
  session.state = state;
  return checkpoint;
}
