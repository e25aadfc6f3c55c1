import { isDone } from "../checkpoint/entries.js";
import type { ExecutionState } from "../checkpoint/state.js";
import type { Store } from "../checkpoint/store.js";
import { coverageOf } from "../engine/coverage.js";
import { Cursor } from "../engine/cursor.js";
import type { Reentry } from "../engine/job.js";
import type { Hank } from "../hank/hank.js";
import type { Layout } from "../layout.js";
import { hasConversation, type Reuse } from "./reuse.js";

type LineState = Omit<ExecutionState, "version" | "slug" | "rehearsal" | "run" | "totalCostUsd" | "fingerprints">;

/** Where the engine picks up. */
export interface Position {
  cursor: Cursor;
  reentry?: Reentry;
  state: LineState;
}

export async function positionOf(
  hank: Hank,
  store: Store,
  layout: Layout,
  reuse: Reuse,
  latest?: ExecutionState,
): Promise<Position> {
  const { kept, target } = reuse;
  const cursor = new Cursor(hank);
  let reentry: Reentry | undefined;
  for (const { place, entry } of kept) {
    const { finished, base } = entry;
    if (finished && isDone(entry)) {
      const { conversation, ...record } = finished.record;
      cursor.advance(place, conversation && hasConversation(layout, conversation) ? finished.record : record);
      continue;
    }
    cursor.place = place;
    const finalMessage = finished && (await store.readState(finished.sha)).finalMessage;
    reentry = {
      base: base.sha,
      undelivered: finished && { checkpoint: finished, record: finished.record, finalMessage },
    };
  }

  const there = target && kept.length > 0 ? await store.readState(target.sha) : undefined;
  const isUnderWay = reentry !== undefined && !reentry.undelivered;
  const codons = kept.map(({ place }) => place.codon);
  const state: LineState = {
    status: "running",
    node: latest?.node,
    attempts: latest?.attempts ?? 0,
    phase: codons.findLast(({ ci }) => ci.phase !== undefined)?.ci.phase,
    skips: reuse.skips,
    answers: latest?.answers ?? [],
    matrix: latest?.matrix,
    ...(isUnderWay && { pause: there?.pause?.reason === "question" ? there.pause : undefined }),
    ...(isUnderWay && { spent: there?.spent, tasks: there?.tasks }),
    ...(kept.at(-1)?.place.within?.id === there?.items?.loopId && { items: there?.items }),
    ...coverageOf(codons),
  };
  return { cursor, reentry, state };
}
