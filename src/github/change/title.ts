import { oneLine } from "../../base/gate/log.js";
import { INVISIBLE_BREAK, withoutReferences } from "../../base/gate/references.js";

export const LONGEST_TITLE = 100;
/** What GitHub obeys in a commit message. */
const SKIPS_CI = /\[(?=(?:skip (?:ci|actions)|(?:ci|actions) skip|no ci)\])/gi;

/** For a commit or a pull request. */
export function asTitle(text: string): string {
  return withoutReferences(oneLine(text, LONGEST_TITLE)).replace(SKIPS_CI, `$&${INVISIBLE_BREAK}`);
}
