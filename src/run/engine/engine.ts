import type { RecordSource } from "../../agents/answers/source.js";
import type { Harness } from "../../agents/harness/harness.js";
import type { LoadSentinels } from "../../agents/sentinel/sentinels.js";
import type { Model } from "../../hank/hank.js";
import type { Spend } from "../../hank/plan/budgets.js";
import type { ConditionsOf } from "../../store/results/conditions.js";
import type { Decisions } from "../../store/results/decisions.js";
import type { Results } from "../../store/results/results.js";
import type { Workspace } from "../../workspace/workspace.js";
import type { RunEvents } from "../journal.js";
import type { Guard } from "./ceilings.js";
import type { Clock } from "./clock.js";
import type { Recorder } from "./recorder.js";
import type { WorkingFiles } from "./working-files.js";

/** What codons are run with. `runCodon` hands each of its parts what that one needs of this. */
export interface Engine {
  // An iteration of a parallel loop has its own of these.
  workspace: Workspace;
  files: WorkingFiles;
  recorder: Recorder;
  ceilings: Guard;
  events: RunEvents;
  /** Set in a parallel loop: what all of its iterations have used so far. They are charged only when merged. */
  loopSpend?(): Spend;

  agents: Agents;
  results: Results;
  decisions: Decisions;
  conditionsOf: ConditionsOf;
  clock: Clock;
  /** For text that is about to be cut, or sent to a model. */
  redact(text: string): string;
}

export interface Agents {
  /** Checks the keys of all the agents that may start, and installs their programs. It does so once. */
  prepare(): Promise<void>;
  harnessFor(model: Model): Harness;
  loadSentinels: LoadSentinels;
  hasConversation(name: string): boolean;
  /** Absent where scripts stand in for the agents. */
  record?: RecordSource;
  /** No agent gets an earlier answer, as under `--only`. */
  areFresh: boolean;
}
