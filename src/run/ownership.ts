import { entriesOf } from "../checkpoint/entries.js";
import { DamagedHistory } from "../checkpoint/format.js";
import type { Store } from "../checkpoint/store.js";
import type { RunOptions } from "./execution.js";
import type { Fingerprints } from "./fingerprint.js";

/**
 * Refuses a run that would take finished work off the live line by a slip of `--branch` or `--execution`. The slug
 * changes with the hank's directory and the data's path, so one codon with the same id and prompt proves kinship too.
 */
export async function checkOwnership(
  store: Store,
  { slug, rehearse }: Pick<RunOptions, "slug" | "rehearse">,
  { codons }: Fingerprints,
): Promise<void> {
  const tip = store.line.at(-1);
  if (!tip || entriesOf(store.line).length === 0) return;
  const theirs = await store.readState(tip.sha);
  const elsewhere = "use another branch or execution directory, or ";
  if (rehearse && !theirs.rehearsal)
    throw new DamagedHistory("they hold a live run's work, which a rehearsal would set aside", elsewhere);

  const sharesCodon = Object.entries(codons).some(([id, { prompt }]) => theirs.fingerprints[id]?.prompt === prompt);
  const [ours, other] = [slug, theirs.slug].map((name) => name.replace(/-rehearsal$/, ""));
  if (ours !== other && !sharesCodon) throw new DamagedHistory(`they belong to another hank, ${other}`, elsewhere);
}
