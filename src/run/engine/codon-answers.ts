import type { Scope } from "../../agents/answers/format.js";
import type { BegunAttempt, RecordSource } from "../../agents/answers/source.js";
import { failureOf, isOverflow } from "../../agents/harness/failure.js";
import type { Answers } from "../../agents/harness/volatile.js";
import type { Failure } from "../../base/events.js";
import { continues, type Place } from "../../hank/plan/place.js";
import type { Cursor, FinishedCodon } from "../../store/results/cursor.js";
import type { Result } from "../../store/results/result.js";
import type { Outcome } from "./outcome.js";

interface AnswerOptions {
  place: Place;
  /** The result as the codon began with it. */
  start: Pick<Result, "step" | "recordings">;
  record: RecordSource | undefined;
  isFresh: boolean;
  /** The conversation that it continues ends on a replayed answer. */
  followsReplay: boolean;
  callsSoFar(): number;
  redact(text: string): string;
  warn(message: string): void;
}

const NO_RECORD = "because it has none for this step";

/** The recorded answers of one codon while it runs: a recording for each attempt, task and sentinel. */
export class CodonAnswers {
  /** Under `--replay`: the agent made a call that the record cannot answer. */
  miss?: Failure;
  /** The agent's, for its present attempt and task. */
  private current?: BegunAttempt & { task?: string };
  /** Where the last answer to the attempt's earlier tasks came from. */
  private answerBefore?: "replayed" | "paid";
  private readonly ids: string[] = [];
  private readonly attempts = new Map<string | undefined, number>();
  private readonly scope: Scope;

  constructor(private readonly options: AnswerOptions) {
    const { id, codon, loop } = options.place;
    this.scope = loop?.item === undefined ? { step: id } : { step: codon.id, item: options.redact(loop.item) };
  }

  /** The ids of all the recordings behind the result. */
  get recordings(): string[] {
    return [...(this.options.start.recordings ?? []), ...this.ids];
  }

  /** Under `--replay`: the sentinels that the record has answers for. */
  get replayedSentinels(): string[] | undefined {
    const { step, item } = this.scope;
    const own = this.options.record?.replayed?.filter(({ scope }) => scope.step === step && scope.item === item);
    return own?.flatMap(({ scope }) => scope.sentinel ?? []);
  }

  /** A turn that names no task, such as a compaction, belongs to the task before it. */
  async forAgent(task = this.current?.task): Promise<Answers | undefined> {
    if (this.current && this.current.task === task) return this.current.answers;
    this.answerBefore = this.lastAnswer;
    const earlierAttempts = this.attempts.get(task) ?? 0;
    this.attempts.set(task, earlierAttempts + 1);
    const begun = await this.begin({ ...this.scope, task }, earlierAttempts, (because) => {
      this.miss ??= this.missOf(task, because);
      return this.miss.message;
    });
    this.current = begun && { ...begun, task };
    return begun?.answers;
  }

  async forSentinel(sentinel: string): Promise<Answers | undefined> {
    const refuse = (because?: string): string => `the record has no answer to its call, ${because ?? NO_RECORD}`;
    return (await this.begin({ ...this.scope, sentinel }, 0, refuse))?.answers;
  }

  /** An attempt that went wrong by itself must not be repeated answer for answer. Finished tasks keep theirs. */
  endAttempt(outcome: Outcome): void {
    const { current } = this;
    this.current = this.answerBefore = undefined;
    if (!current || (outcome.kind !== "failed" && outcome.kind !== "truncated")) return;
    const failure = outcome.kind === "failed" && !outcome.breach ? outcome.failure : undefined;
    const isProvidersFault = (failure?.retriable || failure?.fatal) && current.answers.isCutOff;
    if (!isProvidersFault) this.options.record?.drop(current.id);
  }

  /** For a fault that shows only once the agent is done. */
  dropAll(): void {
    for (const id of this.ids) this.options.record?.drop(id);
  }

  /** The provider has not answered since the last replayed answer in the conversation, this codon's or the chain's. */
  get endsOnReplay(): boolean {
    return this.lastAnswer ? this.lastAnswer === "replayed" : this.options.followsReplay;
  }

  /** Whose replayed answers the provider would not go on from. It may have bound their reasoning to an old path. */
  get rejected(): "own" | "chain" | undefined {
    const error = this.current?.answers.lastError;
    if (error?.status !== 400 || isOverflow(error) || !this.endsOnReplay) return undefined;
    // Some providers use this status for a bad key, or for an account with no credit.
    if (failureOf(error, this.options.place.codon.model).fatal) return undefined;
    return this.lastAnswer ? "own" : "chain";
  }

  private get lastAnswer(): CodonAnswers["answerBefore"] {
    return this.current?.answers.lastAnswer ?? this.answerBefore;
  }

  private async begin(
    scope: Scope,
    earlierAttempts: number,
    refuse: (because?: string) => string,
  ): Promise<BegunAttempt | undefined> {
    const { place, start, record, isFresh, warn } = this.options;
    const result = { codonId: place.codon.id, step: start.step, follows: this.recordings };
    const begun = await record?.begin({ ...result, scope, earlierAttempts, isFresh, warn, refuse });
    if (begun?.id) this.ids.push(begun.id);
    return begun;
  }

  private missOf(task: string | undefined, because = NO_RECORD): Failure {
    const { place, callsSoFar } = this.options;
    const where = `call ${callsSoFar() + 1} of "${place.id}"${task === undefined ? "" : `, in task ${task}`}`;
    return {
      type: "unknown",
      retriable: false,
      fatal: true,
      message: `the record has no answer to ${where}, ${because}`,
      remedy: "give the replay the same hank and data as the recorded run, or run it live and use the new record",
    };
  }
}

/** The steps just before this codon, back to the last point at which the provider answered in its conversation. */
export function replayedBefore(place: Place, cursor: Cursor): FinishedCodon[] {
  const steps: FinishedCodon[] = [];
  for (const step of continues(place) ? cursor.steps.toReversed() : []) {
    // A codon that is skipped, or starts no agent, passes the conversation on as it is.
    if (!step.result.endsOnReplay && step.record.status !== "skipped" && !step.record.noAgent) break;
    steps.unshift(step);
    if (!continues(step.place)) break;
  }
  const first = steps.findIndex(({ result }) => result.endsOnReplay);
  return first < 0 ? [] : steps.slice(first);
}
