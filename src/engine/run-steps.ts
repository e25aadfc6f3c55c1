import type { CodonRecord } from "../checkpoint/state.js";
import type { RunEnd } from "../events.js";
import type { Stop } from "./ceilings.js";
import { runCodon } from "./codon.js";
import type { Context } from "./context.js";
import type { Cursor } from "./cursor.js";
import { itemsOf } from "./items.js";
import { Job, type Reentry } from "./job.js";
import { continues, type Place, withItem } from "./plan.js";

/** Runs the hank from the cursor on, until it is done, fails, waits for a person or is stopped. */
export async function runSteps(context: Context, cursor: Cursor, firstReentry?: Reentry): Promise<RunEnd | Stop> {
  let reentry = firstReentry;
  while (cursor.place) {
    const { within, loop } = cursor.place;
    const items = within && itemsOf(context, within);
    if (items?.length === 0) {
      context.emit("info", { message: `"${within?.ci.each}" matches no file, so "${within?.id}" has nothing to do` });
      cursor.passOver(cursor.place);
      continue;
    }

    if (within?.ci.parallel) {
      await context.recorder.saveStrays();
      const ending = await context.runParallel(cursor, items);
      if (ending) return ending;
      continue;
    }

    const place = withItem(cursor.place, items?.[loop?.iteration ?? 0]);
    const stop = reentry?.undelivered ? context.ceilings.stop : stopBefore(context, cursor, place);
    if (stop) return stop;
    const ended = await runCodon(new Job(context, cursor, place, reentry));
    if (!("record" in ended)) return "end" in ended ? ended.end : ended.stop;
    reentry = undefined;
    cursor.advance(place, ended.record);
    if (needsApproval(place, ended.record)) return awaitingApproval(place, ended.checkpoint);
  }
  return { status: "completed" };
}

/** A cost ceiling does not pause inside a chain, whose conversation another machine would lack. */
function stopBefore({ ceilings }: Context, { previous }: Cursor, place: Place): Stop | undefined {
  return previous && continues(place) ? ceilings.enforce() : ceilings.atBoundary();
}

export function needsApproval({ codon }: Place, { status }: CodonRecord): boolean {
  return codon.ci.approval === true && status !== "skipped";
}

export function awaitingApproval({ id, codon }: Place, checkpoint: string): RunEnd {
  return { status: "paused", reason: "approval", codonId: id, checkpoint, file: codon.ci.handoff };
}
