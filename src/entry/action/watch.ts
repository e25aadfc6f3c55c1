import type { RunEnd } from "../../base/events.js";
import type { Problem } from "../../base/user-error.js";
import type { Links, View } from "../../report/comment/view.js";
import { foldEvents } from "../../report/fold.js";
import { gatherHandoffs, type HandoffFiles } from "../../report/handoffs.js";
import type { RunState } from "../../report/run-state.js";
import { type Verdict, type VerdictFacts, verdictOf } from "../../report/verdict.js";
import type { Execution } from "../../run/execution.js";
import { readHistory } from "../../run/history.js";
import { artifactListUrl } from "./link-artifact.js";
import { mayHearComments } from "./listeners.js";
import { goesOnInMatrix } from "./matrix.js";
import type { ActionStep } from "./step.js";

/** A run as the Action shows it: its state, with what only the Action knows. */
export interface ShownRun {
  state: RunState;
  /** Cancelled from the moment of a signal, since the runner may kill us before the run has wound down. */
  end(): RunEnd | undefined;
  /** Until then, `state` is the last run's. */
  hasStarted(): boolean;
  /** What the verdict rests on besides the state. */
  facts(): VerdictFacts;
  learn(facts: VerdictFacts): void;
  /** The verdict as people may see it now. */
  verdict(): Verdict;
  view(): Promise<View>;
  /** Until this is called a completed run shows as running, so that no tick stands over a verdict that may change. */
  settle(): void;
  /** A warning for the log, the comment and the summary. */
  note(problem: Problem): void;
  /** Says where the change went, in the comment and the summary. */
  showDelivery(markdown: string): void;
  /** Stops linking to checkpoints, because the remote lacks some. */
  unlinkCheckpoints(): void;
}

export async function watchExecution(
  { event, host, inputs, runner, secrets }: ActionStep,
  { store, upstream }: Execution,
  { pushes, command, signal }: { pushes: boolean; command?: string; signal: AbortSignal },
): Promise<ShownRun> {
  const state = foldEvents(await readHistory(store));
  const runsBefore = state.run;
  const notes: string[] = [];
  let files: HandoffFiles = new Map();
  let delivery: string | undefined;
  let isOnRemote = pushes;
  let settled = false;
  const isDeaf = command !== undefined && !mayHearComments(event, host.cwd);
  const known: VerdictFacts = { failOn: inputs["fail-on"] };
  const facts = (): VerdictFacts => ({ superseded: upstream.superseded.reason, ...known });

  function end(): RunEnd | undefined {
    if (state.end && (settled || state.end.status !== "completed")) return state.end;
    return signal.aborted ? { status: "cancelled" } : undefined;
  }

  function links(): Links {
    const head = state.commit;
    const commit = (sha: string): string => `${event.repoUrl}/commit/${sha}`;
    const file = (sha: string, path: string): string => `${event.repoUrl}/blob/${sha}/${encodePath(path)}`;
    return {
      run: event.runUrl,
      commit,
      ...(head && { source: (path, sha = head) => file(sha, path) }),
      ...(inputs.artifact && end() && !goesOnInMatrix(end()) && { artifact: artifactListUrl(event) }),
      ...(isOnRemote && { checkpoint: commit, file }),
    };
  }

  return {
    state,
    end,
    hasStarted: () => state.run !== runsBefore,
    facts,
    learn: (more) => void Object.assign(known, more),
    verdict: () => verdictOf({ ...state, end: end() }, facts()),
    settle() {
      settled = true;
    },
    async view() {
      // The store's queue may be held up by a run that is being cancelled.
      if (state.end || !signal.aborted) files = await gatherHandoffs(store, state, files);
      return {
        ...facts(),
        state: { ...state, end: end() },
        files,
        links: links(),
        command,
        isDeaf,
        delivery,
        notes,
        secrets,
      };
    },
    note(problem) {
      runner.annotate("warning", problem);
      notes.push(problem.remedy ? `${problem.message}; ${problem.remedy}` : problem.message);
    },
    showDelivery(markdown) {
      delivery = markdown;
    },
    unlinkCheckpoints() {
      isOnRemote = false;
    },
  };
}

/** Parentheses too, which would end a Markdown link. */
function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/").replaceAll("(", "%28").replaceAll(")", "%29");
}
