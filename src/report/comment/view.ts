import type { Secrets } from "../../base/gate/secrets.js";
import type { HandoffFiles } from "../handoffs.js";
import type { RunState } from "../run-state.js";
import type { VerdictFacts } from "../verdict.js";

/** Everything that a comment or a job summary is made from. */
export interface View extends VerdictFacts {
  state: RunState;
  files: HandoffFiles;
  links: Links;
  /** What a person's command starts with: `/hank`, or `/hank NAME`. Absent where there is nowhere to comment. */
  command?: string;
  /** No workflow of the repository starts for a comment. */
  isDeaf?: boolean;
  /** Where the run's change went, as Markdown that is safe to post. */
  delivery?: string;
  /** The caller's own warnings, such as a push that failed. */
  notes: string[];
  secrets: Secrets;
}

/** A link that is absent is left out. */
export interface Links {
  run?: string;
  artifact?: string;
  commit?(sha: string): string;
  /** A file of the repository, by default at the commit that the run is for. */
  source?(path: string, commit?: string): string;
  checkpoint?(sha: string): string;
  file?(sha: string, pathOnBranch: string): string;
}
