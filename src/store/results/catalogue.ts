/** Which results a branch offers. Any in its history counts, on the live line or not, until a person voids it. */
import type { Checkpoint } from "../checkpoint/checkpoint.js";
import { isAbandoned } from "../checkpoint/codon-commits.js";
import type { Store } from "../checkpoint/store.js";

/** The status of a run that neither completed nor is resumed. Its results are checked as those of a finished run are. */
export const ABANDONED = "abandoned";

export interface Catalogued {
  commit: Checkpoint;
  /** A run has completed since it was made. */
  isFromFinishedRun: boolean;
}

/** How many commits of these two sorts a commit comes after. Unlike times or run numbers, that holds across races and shards. */
interface Age {
  rollbacks: number;
  completions: number;
}

export class Catalogue {
  /** By key, then by result id, the newest last. Of one result's versions, only the newest counts. */
  private readonly byKey = new Map<string, Map<string, Catalogued>>();
  private readonly byResult = new Map<string, Checkpoint[]>();

  private readonly ages = new Map<string | undefined, Age>();
  private readonly rollbacks: (Age & { spared: Set<string> })[] = [];
  private readonly now?: Age;
  /** The commits that hold recorded answers, with parents before their children. */
  readonly withRecordings: readonly Checkpoint[];

  /** A person has asked for new work, by a restart or a rollback, and no run has completed since. */
  readonly awaitsNewWork: boolean;

  /** `abandonsLast` counts the last run as finished, as the first commit of this one is about to. */
  static async of({ line, history }: Pick<Store, "line" | "history">, abandonsLast = false): Promise<Catalogue> {
    const [start, tip] = [line[0], line.at(-1)];
    if (!start || !tip) return new Catalogue();
    const first = line.findLast(({ kind }) => kind === "restart") ?? start;
    return new Catalogue(await history.graph(start.sha, tip.sha), first, abandonsLast);
  }

  /** `graph` has parents before their children, and the tip last. Only what comes after `first` counts. */
  constructor(graph: readonly Checkpoint[] = [], first?: Checkpoint, abandonsLast = false) {
    const { ages, rollbacks } = this;
    ages.set(first?.sha, { rollbacks: 0, completions: 0 });
    for (const { sha, parents, kind, status, spares } of graph) {
      const before = parents.flatMap((parent) => ages.get(parent) ?? []);
      if (sha === first?.sha || before.length === 0) continue;
      const age = {
        rollbacks: Math.max(...before.map((one) => one.rollbacks)) + Number(kind === "rollback"),
        completions:
          Math.max(...before.map((one) => one.completions)) + Number(status === "completed" || status === ABANDONED),
      };
      ages.set(sha, age);
      if (kind === "rollback") rollbacks.push({ ...age, spared: new Set(spares) });
    }

    const now = ages.get(graph.at(-1)?.sha);
    const askedAt = rollbacks.at(-1)?.completions ?? (first?.kind === "restart" ? 0 : undefined);
    this.awaitsNewWork = askedAt !== undefined && askedAt === now?.completions;
    this.now = now && { ...now, completions: now.completions + Number(abandonsLast) };
    this.withRecordings = graph.filter(({ recordings }) => recordings);
    for (const commit of graph) {
      const standing = commit.result && this.standingOf(commit.sha, commit.result.step);
      if (standing) this.add(commit, standing.isFromFinishedRun);
    }
  }

  /** How the work that a step did at a commit stands now. Absent if it is void. */
  standingOf(sha: string, step: string): Pick<Catalogued, "isFromFinishedRun"> | undefined {
    const age = this.ages.get(sha);
    const later = this.rollbacks.filter(({ rollbacks }) => !age || rollbacks > age.rollbacks);
    if (!age || later.some(({ spared }) => !spared.has(step))) return undefined;
    // A rollback asks to go on from these very steps, so it makes a resume of the next run.
    return { isFromFinishedRun: (later.at(-1) ?? age).completions < (this.now?.completions ?? 0) };
  }

  add(commit: Checkpoint, isFromFinishedRun = false): void {
    if (!commit.result) return;
    const { id, key } = commit.result;
    this.byResult.set(id, [...this.commitsOf(id), commit]);
    const results = this.byKey.get(key) ?? new Map<string, Catalogued>();
    this.byKey.set(key, results);
    // A codon may have failed because of what its rig fetched, so then the rig runs again too.
    const dropsRig = commit.kind === "error" && results.get(id)?.commit.kind === "rig-setup";
    if (dropsRig || !isAbandoned(commit)) results.delete(id);
    if (!isAbandoned(commit)) results.set(id, { commit, isFromFinishedRun });
  }

  /** The newest first. */
  withKey(key: string): Catalogued[] {
    return [...(this.byKey.get(key)?.values() ?? [])].reverse();
  }

  /** Every version of a result, the oldest first. */
  commitsOf(id: string): Checkpoint[] {
    return this.byResult.get(id) ?? [];
  }
}
