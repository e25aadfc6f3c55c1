import type { Replay } from "../agents/answers/replay.js";
import type { Harnesses } from "../agents/harness/harnesses.js";
import type { EventData, HankEvent, RunEnd } from "../base/events.js";
import type { Secrets } from "../base/gate/secrets.js";
import type { Host } from "../base/host.js";
import type { Layout } from "../base/layout.js";
import type { Hank } from "../hank/hank.js";
import type { Until } from "../hank/plan/until.js";
import type { AllowList } from "../sandbox/network/policy.js";
import type { PushFault } from "../store/checkpoint/checkpoint.js";
import type { CheckpointRemote } from "../store/checkpoint/open.js";
import type { ReuseSource } from "../store/checkpoint/source.js";
import type { ExecutionState, KeptIssue } from "../store/checkpoint/state.js";
import type { Store } from "../store/checkpoint/store.js";
import type { Upstream } from "../store/checkpoint/upstream.js";
import type { PullRequestSource } from "../workspace/pull-request-source.js";
import type { Clock } from "./engine/clock.js";
import type { MatrixRole } from "./parallel/matrix.js";

export interface ExecutionOptions {
  host: Host;
  dir: string;
  remote?: CheckpointRemote;
  /** Other executions to take results and recorded answers from, read only. An earlier one comes first. */
  reuseFrom?: ReuseSource[];
  secrets: Secrets;
  /** Workflow run id and attempt. Default: the last run's id, and the next attempt. */
  order?: [number, number];
  /** Go on even where the stored history is damaged. */
  startNew?: boolean;
  /** Is called once the directory is ours, before anything is fetched into it. */
  onLocked?(): void;
  clock?: Clock;
}

/** An execution directory, locked and in step with its branch. The CLI and the Action both work through this. */
export interface Execution {
  layout: Layout;
  store: Store;
  upstream: Upstream;
  /** Absent before the first run. */
  readonly state: ExecutionState | undefined;
  /** Hears every new event, with secrets removed. */
  subscribe(listener: (event: HankEvent) => void): void;
  /** Carries out a person's command and commits it. A command that does not apply is a `UserError`. */
  steer(command: Steering, origin?: CommandOrigin): Promise<string>;
  /** Records a comment's command as handled, where it was refused or needed no change. */
  acknowledge(origin: CommandOrigin): Promise<void>;
  /** Records how an eval has scored a run. */
  noteScore(score: EventData["sample.scored"]): Promise<void>;
  /** Commits the state's `review`, if it differs. Before the first run there is nothing to keep. */
  keepReview(review: unknown): Promise<void>;
  /** Rejects with a `UserError` only before `run.started`. After that, the outcome says what happened. */
  run(options: RunOptions): Promise<RunOutcome>;
  /** Waits for pushes and releases the lock. */
  close(): Promise<void>;
}

export interface CommandOrigin {
  by?: string;
  commentId?: number;
  /** The series that `commentId` belongs to, where that is not the comments of the run's own conversation. */
  thread?: string;
}

export type Steering =
  /** `checkpoint` is the one that the person was shown. */
  | { action: "approve"; checkpoint?: string }
  | { action: "answer" | "revise"; text: string }
  | { action: "skip"; id: string }
  | { action: "rollback"; target: string }
  | { action: "restart" };

export interface RunOptions {
  hank: Hank;
  slug: string;
  /** The hank file as the user knows it: relative to the repository, or to the current directory. */
  hankPath: string;
  /** Absolute, or literal text from `--input`. */
  data: string | { text: string };
  /** Where outputs are copied besides the execution's own directory. */
  output?: string;
  overwriteOutput?: boolean;
  rehearse: boolean;
  /** Makes the rehearsal one in which the real agents run, and these answers stand in for the model. */
  replay?: Replay;
  startNew: boolean;
  /** The last run did not finish, and this one is no resume of it. It reuses what a run after a finished one would. */
  abandonsLast?: boolean;
  /** It only delivers a finished run's change once more, so what may differ between jobs is not compared. */
  redelivers?: boolean;
  /** It is another attempt at the last run's job, so it gets the `previous/` that that one got, even if it starts new. */
  isRerun?: boolean;
  /** What people say is about the last run's result. So once they have said more, it gets the `previous/` that that run left. */
  followsDiscussion?: boolean;
  maxCostUsd?: number;
  /** What to call that ceiling, where it is not `max-cost`. */
  maxCostSetting?: string;
  maxTimeSeconds?: number;
  maxTotalCostUsd?: number;
  workspace: "empty" | "repo";
  /** Names to pass to rigs and agents. The CLI adds `requirements.env`; the Action does not. */
  passEnv: string[];
  isolation: "auto" | "required" | "off";
  /** Absent where the workflow or the command line says nothing of it. */
  network?: AllowList;
  /** How the user gives settings, for a message that names one. Default: as flags. */
  settings?: "input" | "flag";
  /** The credential files of the checkout that rigs and agents may read. Absolute. */
  passFiles?: string[];
  writable: string[];
  jobs: number;
  matrix?: MatrixRole;
  until?: Until;
  /** `--items`: the `each` loops run only for the items that these globs match, so the run is never whole. */
  trial?: string[];
  pullRequest?: PullRequestSource;
  /** Text files to lay down beside the data, by their paths in `agentRoot`. They count as inputs. */
  context?: Record<string, string | Buffer>;
  /** A git directory with the history of the run's commit, for the data and the repository's copy. */
  history?: string;
  /** For a run on an issue. The state keeps it. */
  issue?: KeptIssue;
  /** Present where the run is one of an eval's. */
  sample?: SampleOptions;
  /** Stands in for the agent programs. */
  harnesses?: Pick<Harnesses, "harnessFor" | "prepare">;
  /** Aborting cancels the run. */
  signal: AbortSignal;
}

interface SampleOptions {
  /** Real paths that no process may see, and no rig copies. */
  hidden: string[];
  /** What all of the eval's runs have spent. It is this that `maxCostUsd` limits. */
  spent: { usd: number };
  /** The final workspace will be read, so it needs even the files that no checkpoint holds. */
  needsAllFiles: boolean;
}

export interface RunOutcome {
  end: RunEnd;
  /** Set when the remote lacks the last checkpoint. */
  pushFault?: PushFault;
  /** Under `workspace: repo`, puts the change into the checkout, or rejects and leaves that as it was. */
  applyChange?(): Promise<void>;
  /** For a completed run whose work did not reach people. The next run must not take it for known. */
  withdrawCarried?(): Promise<void>;
}
