import type { LoopContext } from "../base/events.js";
import type { Codon } from "./hank.js";

/** One codon in one iteration. */
export interface CodonRun {
  /** The runtime id: `edit`, or `edit#0` in a loop. */
  id: string;
  codon: Codon;
  loop?: LoopContext;
  /** The id of the checklist's task that the codon is at. */
  task?: string;
  /** Set while its rig runs. */
  isRig?: boolean;
}
