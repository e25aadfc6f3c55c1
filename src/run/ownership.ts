import { UserError } from "../base/user-error.js";
import type { Checkpoint } from "../store/checkpoint/checkpoint.js";
import { byCodon } from "../store/checkpoint/codon-commits.js";
import { DamagedHistory } from "../store/checkpoint/format.js";
import type { OtherExecution } from "../store/checkpoint/source.js";
import type { ExecutionState } from "../store/checkpoint/state.js";
import type { Definitions } from "../store/results/key.js";
import type { RunOptions } from "./execution.js";

/**
 * Refuses a run that would take finished work off the live line by a slip of `--branch` or `--execution`. The slug
 * changes with the hank's directory and the data's path, so one codon with the same id and prompt proves kinship too.
 */
export function checkOwnership(
  line: readonly Checkpoint[],
  theirs: ExecutionState,
  { slug, rehearse }: Pick<RunOptions, "slug" | "rehearse">,
  { codons }: Definitions,
): void {
  if (byCodon(line).length === 0) return;
  const elsewhere = "use another branch or execution directory, or ";
  if (rehearse && !theirs.rehearsal)
    throw new DamagedHistory("they hold a live run's work, which a rehearsal would set aside", elsewhere);

  const sharesCodon = Object.entries(codons).some(([id, { prompt }]) => theirs.fingerprints[id]?.prompt === prompt);
  const [ours, other] = [slug, theirs.slug].map((name) => name.replace(/-rehearsal$/, ""));
  if (ours !== other && !sharesCodon) throw new DamagedHistory(`they belong to another hank, ${other}`, elsewhere);
}

/** A source that was asked for by name and can give nothing is a slip too. */
export function checkSources(sources: readonly OtherExecution[], rehearse: boolean): void {
  const other = sources.find(({ given, isRehearsal }) => !given.optional && isRehearsal !== rehearse);
  if (!other) return;
  const [theirs, ours] = rehearse ? ["a live run", "a rehearsal"] : ["a rehearsal", "a live run"];
  throw new UserError(
    `cannot reuse from ${other.given.name}: it is ${theirs}, which shares no work with ${ours}`,
    `name the checkpoints of ${ours}`,
  );
}
