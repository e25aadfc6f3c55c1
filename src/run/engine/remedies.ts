/** A failure often shows far from its cause. These look for the cause before blaming the step that failed. */
import { someOf } from "../../base/format.js";
import { oneLine, printable } from "../../base/gate/log.js";
import type { Place } from "../../hank/plan/place.js";
import type { Cursor } from "../../store/results/cursor.js";
import type { CommandFailure } from "../../workspace/workspace.js";

/** Up to three lines. More is a program's log, and no advice. */
const ADVICE = /^(?:.{1,200}\n){0,2}.{1,300}$/;

/** A rig that stops with a short message knows better than we do what is wrong. */
export function remedyForRig({ outputTail, errorTail = "" }: CommandFailure): string {
  if (/not a git repository/i.test(outputTail))
    return 'the data has no .git; where it is a whole repository, "context": ["history"] in the sidecar gives it one';
  const said = printable(errorTail)
    .trim()
    .replace(/\n\s*\n/g, "\n");
  if (ADVICE.test(said)) return `act on what the rig said: ${oneLine(said)}`;
  const mend = outputTail.trim() ? "act on what the rig printed" : "mend the rig";
  return `${mend}, or mark the step with "allowFailure": true if the codon can do without it`;
}

/** The next run repeats only the check, so work that is at fault has to be taken back. */
export function remedyForBeforeCopy(cursor: Cursor): string {
  const { previous } = cursor.loopStart ?? cursor;
  const command = previous ? `rollback ${previous.place.id}` : "restart";
  return `mend the command or, if the agent's work is at fault, have it done again with "hank ${command}" ("/hank ${command}" in a comment)`;
}

/** In a rehearsal, a codon with no script writes nothing, and whatever needs its files fails. */
export function remedyForRehearsal(cursor: Cursor, place: Place, hasPlayed: boolean): string | undefined {
  if (!cursor.facts.rehearsal) return undefined;
  const earlier = [...(cursor.loopStart?.steps ?? []), ...cursor.steps].flatMap((step) =>
    step.record.noAgent ? [] : step.place.codon,
  );
  const idle = [...earlier, ...(hasPlayed ? [place.codon] : [])].filter(({ rehearsalScript }) => !rehearsalScript);
  if (idle.length === 0) return undefined;
  const scripts = [...new Set(idle.map(({ id }) => `rehearsal/${id}.sh`))];
  return `add ${someOf(scripts, 3)}, since a codon with no script writes no files in a rehearsal`;
}
