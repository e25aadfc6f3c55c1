/** The one way into this folder. The rest of the program knows only the current format. */
import type { Secrets } from "../../base/gate/secrets.js";
import type { Layout } from "../../base/layout.js";
import { FORMAT_VERSION } from "../../store/checkpoint/format.js";
import type { Checkpoints } from "../../store/checkpoint/open.js";
import type { OlderFormat } from "../prepare.js";

export type OlderSources = Omit<Checkpoints, "close"> & { layout: Layout; secrets: Secrets };

/** Absent unless the last run was an earlier release's. */
export async function openOlderFormat(sources: OlderSources, readOnly: boolean): Promise<OlderFormat | undefined> {
  const { state } = sources.ledger;
  if (!state || state.version === FORMAT_VERSION) return undefined;
  const { adopt, convertCodon, finishedReview, keepDisk } = await import("./adopt.js");
  if (state.version === 1 && !readOnly) await keepDisk(sources);
  return {
    readCodon: (codon) => convertCodon(sources.store, codon),
    adopt: (...args) => adopt(sources, ...args),
    carried: (...args) => finishedReview(sources, ...args),
  };
}
