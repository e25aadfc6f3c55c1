import { digest } from "../../base/digest.js";
import type { Place } from "../../hank/plan/place.js";
import { asSeenByAgent } from "../../workspace/snapshot/areas.js";
import type { Checkpoint } from "../checkpoint/checkpoint.js";
import type { Upstream } from "../checkpoint/upstream.js";
import type { BorrowedCommit, Borrowing, Offer } from "./borrowing.js";
import { Catalogue } from "./catalogue.js";
import type { ConditionsOf } from "./conditions.js";
import type { Cursor } from "./cursor.js";
import { answersTo, type Decisions, feedbackOn, isSkipped } from "./decisions.js";
import { changedNames, reasonFor } from "./explain.js";
import { reopen, unheardBy } from "./feedback.js";
import { lackedHandoff } from "./handoff.js";
import type { LocalCache } from "./local-cache.js";
import { digestOfWrites, identityOf, isDone, type Result, type StoredStep, type Writes } from "./result.js";
import type { StoredSteps } from "./stored-steps.js";

interface ResultSources {
  upstream: Pick<Upstream, "fetchFiles">;
  steps: StoredSteps;
  cache: LocalCache;
  borrowing: Borrowing;
  decisions: Decisions;
  conditionsOf: ConditionsOf;
  /** Whether this run only goes on with the one that a result is part of, so that its conditions are not compared. */
  isResumed(result: Result): boolean;
  /**
   * In an eval, work that a codon left undone gets no second try, which would favour whichever variant runs later. But not
   * even a resume keeps what an outage may have caused.
   */
  isSample?: boolean;
  /** Whether the last run found that this result's rig writes the same on the present inputs. */
  isRigChecked(result: Result): boolean;
}

interface Candidate extends Partial<Offer> {
  result: Result;
  isFromFinishedRun?: boolean;
  isRigAlone?: boolean;
}

/** Finds what earlier runs, and this one, made of a step. */
export class Results {
  /** Why a result with the right key was not used, by that key. */
  readonly refusals = new Map<string, string>();
  /** The keys of results that hold if their rigs write the same on the inputs as they now are. */
  readonly rigsToCheck = new Set<string>();
  /** By key, the identity of a result that must be done again only because this machine lacks something of it. */
  readonly redone = new Map<string, string>();
  /** Versions that no commit has yet, by key. */
  readonly unstored = new Map<string, Result>();
  catalogue = new Catalogue();
  private readonly rejected = new Set<string>();
  private readonly fromThisRun = new Set<string>();
  private readonly rigChecked = new Set<string>();

  constructor(private readonly sources: ResultSources) {}

  /** Those that this run may draw on. */
  get otherExecutions(): Borrowing["sources"] {
    return this.sources.borrowing.sources;
  }

  add(commit: Checkpoint, step: StoredStep): void {
    this.sources.steps.remember(commit, step);
    this.catalogue.add(commit);
    this.unstored.delete(step.result.key);
  }

  /** The commits of a result, unless this version of it is in none. */
  commitsOf({ id, key }: Result): Checkpoint[] | undefined {
    const commits = this.catalogue.commitsOf(id);
    return this.unstored.get(key)?.id === id || commits.at(-1)?.result?.key !== key ? undefined : commits;
  }

  /** The commits to make for a result that was taken from another execution, and is in none of ours yet. */
  borrowedCommitsOf(result: Result): BorrowedCommit[] | undefined {
    return this.catalogue.commitsOf(result.id).length > 0 ? undefined : this.sources.borrowing.commitsFor(result);
  }

  /** This run works on it, so it counts whatever would speak against an older one. */
  claim({ id }: Result): void {
    this.fromThisRun.add(id);
  }

  isFromThisRun({ id }: Result): boolean {
    return this.fromThisRun.has(id);
  }

  reject(result: Result, reason: string, { isRedone = false } = {}): void {
    this.rejected.add(result.id);
    this.refusals.set(result.key, reason);
    if (isRedone && !this.redone.has(result.key)) this.redone.set(result.key, identityOf(result));
  }

  /**
   * The newest result for the codon that comes next. An unfinished one is found only if nothing was tried after it.
   * `rig` is what its rig has just written.
   */
  async find(cursor: Cursor, place: Place, rig?: Writes): Promise<Result | undefined> {
    const feedback = feedbackOn(this.sources.decisions, place);
    let unfinished: Result | undefined;
    let sentBack: Result | undefined;
    let isNewest = true;
    for await (const candidate of this.candidates(cursor.keyOf(place).key)) {
      const { result, isRigAlone, take } = candidate;
      // On another machine a rig alone would only be replayed, so it may as well run.
      const mayGoOn = isNewest && !(isRigAlone && result.writes.some(({ id }) => !this.sources.cache.holds(id)));
      isNewest = false;
      if (this.rejected.has(result.id) || !(isDone(result) || mayGoOn)) continue;
      if (!this.isFromThisRun(result)) {
        const objection = await this.objectionTo(candidate, cursor, place);
        if (objection && !this.refusals.has(result.key)) this.refusals.set(result.key, objection);
        if (objection || !this.rigHolds(result, cursor, place, rig)) continue;
      }
      const unheard = unheardBy(result, feedback);
      if (take && (unheard !== 0 || !(await take()))) continue;
      if (unheard && isDone(result)) sentBack ??= reopen(result, place.codon, feedback);
      if (unheard !== 0) continue;
      if (isDone(result)) return result;
      unfinished = result;
    }
    return unfinished ?? (sentBack && !this.rejected.has(sentBack.id) ? sentBack : undefined);
  }

  private async *candidates(key: string): AsyncGenerator<Candidate> {
    const { steps, upstream, borrowing } = this.sources;
    const [stored, unstored] = [this.catalogue.withKey(key), this.unstored.get(key)];
    if (unstored && !stored.some(({ commit }) => commit.result?.id === unstored.id)) yield { result: unstored };
    for (const { commit, isFromFinishedRun } of stored) {
      const id = commit.result?.id ?? "";
      // Its files are spread over its commits.
      const commits = this.catalogue.commitsOf(id).map(({ sha }) => sha);
      if (!this.fromThisRun.has(id) && !(await upstream.fetchFiles(commits))) continue;
      const result = unstored?.id === id ? unstored : (await steps.read(commit)).result;
      yield { result, isFromFinishedRun, isRigAlone: commit.kind === "rig-setup" };
    }
    // Whatever speaks against our own result speaks against another execution's too.
    if ((stored.length > 0 || unstored) && !borrowing.wasAskedFor(key)) return;
    for await (const offer of borrowing.offersFor(key))
      if (this.catalogue.commitsOf(offer.result.id).length === 0) yield { ...offer, isFromFinishedRun: true };
  }

  private async objectionTo(
    { result, isFromFinishedRun, take }: Candidate,
    cursor: Cursor,
    place: Place,
  ): Promise<string | undefined> {
    const { decisions, conditionsOf, isResumed, isSample } = this.sources;
    const status = result.record?.status;
    if (status === "skipped") return isSkipped(decisions, place) ? undefined : "it is no longer skipped";
    if (status && result.answers !== digest(answersTo(decisions, place))) return "the answers to its questions changed";
    const mayStayFailed = place.codon.onFailure === "ignore" && !(isSample && result.mayBeOutage);
    if (status === "failed" && !mayStayFailed) return "it failed last time";
    const edited = ownFileEdited(result, cursor);
    if (edited) return `${edited}, which it edited, changed`;
    if (!isFromFinishedRun) return undefined;

    if (result.parts.replay) return "a replay runs every codon";
    if (!isSample && lackedHandoff(place, cursor, result)) return "it left no handoff last time";
    const retry = isSample ? undefined : whyNotFinal(place, result);
    if (retry || (!take && isResumed(result))) return retry;
    if (result.rigFailed) return "a step of its rig failed last time";
    const changed = changedNames({ before: result.conditions ?? {}, now: await conditionsOf(place.codon) });
    return changed.map(reasonFor).join("; ") || undefined;
  }

  /** A rig sees more than the key holds. Where that has changed, only what it writes can tell whether the result holds. */
  private rigHolds(result: Result, cursor: Cursor, place: Place, rig: Writes | undefined): boolean {
    const now = rigSawAt(cursor, place);
    if (result.rigSaw === now || this.rigChecked.has(result.id) || this.sources.isRigChecked(result)) return true;
    const old = result.writes.find(({ by }) => by === "rig");
    // Nothing tells whether two installs are the same.
    if (!old || old.unlisted.length > 0 || result.rigFailed) return false;
    this.rigsToCheck.add(result.key);
    if (!rig || rig.unlisted.length > 0 || digestOfWrites([rig], "rig") !== digestOfWrites([old], "rig")) return false;
    this.sources.cache.write(old.id, this.sources.cache.changesOf(rig));
    this.rigChecked.add(result.id);
    return true;
  }
}

/** A hash of what a codon's rig sees, where some of that is not in its key. */
export function rigSawAt({ facts }: Cursor, { codon }: Place): string | undefined {
  return facts.definitions.rigs.get(codon.id);
}

/** A resume keeps these results, or it would stop at them every time. The run after a finished one has another try. */
export function whyNotFinal({ codon }: Place, { record }: Result): string | undefined {
  if (record?.status === "truncated") return "its budget cut it short last time";
  if (record?.status === "failed") return "it failed last time";
  return codon.ci.reuse === false ? 'its sidecar entry says "reuse": false' : undefined;
}

/** The hank's own files are in no key, but a change to one cannot be laid over another version of it. */
function ownFileEdited({ writes, replaced }: Result, cursor: Cursor): string | undefined {
  const paths = writes.flatMap(({ by, changes }) => (by === "person" ? [] : changes.map(([path]) => path)));
  const own = paths.filter((path) => cursor.facts.inputs.own.has(asSeenByAgent(path)));
  return own.filter((path) => cursor.versionAt(path) !== (replaced[path] ?? "")).map(asSeenByAgent)[0];
}
