import type { HankEvent } from "../base/events.js";
import { asTree, EMPTY_TREE, newFiles, type Tree } from "../base/git/tree.js";
import type { Checkpoint } from "../store/checkpoint/checkpoint.js";
import { byCodon, isWork } from "../store/checkpoint/codon-commits.js";
import { BRANCH } from "../store/checkpoint/format.js";
import type { Store } from "../store/checkpoint/store.js";

/**
 * An event that names a commit can only be stored in the next one. Where a run was killed in between, this makes
 * those events again from the commit itself.
 */
export async function unwrittenEvents(store: Store): Promise<HankEvent[]> {
  const tip = store.line.at(-1);
  if (!tip || !isWork(tip)) return [];
  const { sha, kind, codonId = "", record, time: timestamp } = tip;
  const created: HankEvent = {
    id: `${sha}-created`,
    timestamp,
    type: "checkpoint.created",
    data: { codonId, kind, sha },
  };
  const base = byCodon(store.line).at(-1)?.base;
  if (!record || !base) return [created];

  const { status, costUsd: cost, durationMs: duration, peakContextShare } = record;
  const success = status === "completed" || status === "truncated";
  const { finalMessage } = await store.readState(sha);
  const workspaceAt = async (commit: string): Promise<Tree> =>
    asTree(await store.history.find(commit, BRANCH.workspace)) ?? EMPTY_TREE;
  const handoffs = Array.from(newFiles(await workspaceAt(base.sha), await workspaceAt(sha)), ([path, { id }]) => ({
    path,
    blob: id,
  }));
  const exitStatus = { type: success ? "success" : "error" } as const;
  const data = {
    codonId,
    success,
    status,
    cost,
    duration,
    exitStatus,
    finalMessage,
    checkpoint: sha,
    handoffs,
    peakContextShare,
  };
  return [created, { id: `${sha}-completed`, timestamp, type: "codon.completed", data }];
}

/** The lasting events of every run: all that a view needs. */
export async function readHistory(store: Store): Promise<HankEvent[]> {
  return [...(await store.readEvents()), ...(await unwrittenEvents(store))];
}

/** The last commit that a run made, on the live line or off it. What people decided afterwards is no part of it. */
export async function endOfRun({ line, history }: Store, run: number): Promise<string | undefined> {
  const [first, tip] = [line[0], line.at(-1)];
  if (!first || !tip) return undefined;
  const all = [first, ...(await history.graph(first.sha, tip.sha))];
  const isRuns = (commit: Checkpoint): boolean =>
    isWork(commit) || ["start", "run", "steps", "iteration", "answers"].includes(commit.kind);
  // Tried from the back. Two runs that raced share a number, and the winner is on the line. A killed run has no `end`.
  const candidates = [...all.filter(isRuns), ...[...all, ...line].filter(({ kind }) => kind === "end")];
  for (const { sha } of candidates.reverse()) {
    // Only the live line must be sound.
    const state = await history.state(sha).catch(() => undefined);
    if (state?.run.number === run) return sha;
  }
  return undefined;
}
