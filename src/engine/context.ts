import type { Hank, Model } from "../hank/hank.js";
import type { Harness } from "../harness/harness.js";
import type { LoadSentinels } from "../sentinel/sentinels.js";
import type { Workspace } from "../workspace/workspace.js";
import type { Ceilings } from "./ceilings.js";
import type { Clock } from "./clock.js";
import type { EventData, EventType, HankEvent } from "./events.js";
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
  /** For text that is about to be cut, or sent to a model. */
  redact(text: string): string;
  /** Returns the event as it was published, with secrets removed. */
  emit<T extends EventType>(type: T, data: EventData[T]): HankEvent;
}
