import type { EventData, EventType, HankEvent, RunEnd } from "../events.js";
import type { Hank, Model } from "../hank/hank.js";
import type { Harness } from "../harness/harness.js";
import type { LoadSentinels } from "../sentinel/sentinels.js";
import type { Workspace } from "../workspace/workspace.js";
import type { Ceilings, Stop } from "./ceilings.js";
import type { Clock } from "./clock.js";
import type { Cursor } from "./cursor.js";
import type { Recorder } from "./recorder.js";

/** Everything that the engine is handed. */
export interface Context {
  hank: Hank;
  rehearsal: boolean;
  workspace: Workspace;
  recorder: Recorder;
  ceilings: Ceilings;
  clock: Clock;
  harnessFor(model: Model): Harness;
  loadSentinels: LoadSentinels;
  /** Takes the cursor past a parallel loop, or says how the run ends there. */
  runParallel(cursor: Cursor, items: string[] | undefined): Promise<RunEnd | Stop | undefined>;
  /** For text that is about to be cut, or sent to a model. */
  redact(text: string): string;
  /** Returns the event as it was published, with secrets removed. */
  emit<T extends EventType>(type: T, data: EventData[T]): HankEvent;
}
