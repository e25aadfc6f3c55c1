import { digest } from "../base/digest.js";
import { type Codon, codonsOf, type Hank } from "./hank.js";
import { rigCommandsOf } from "./plan/place.js";

const NAME = "HANK_PROMPTS_HASH";

/**
 * For a codon whose rig names it. A script that carries work from run to run can tell by it that the
 * agents are now told something else, or are others. The instructions and the guides are part of the prompts.
 */
export function promptsVariable(codon: Codon, hank: Hank): Record<string, string> {
  if (!rigCommandsOf(codon).some((command) => command.includes(NAME))) return {};
  const told = codonsOf(hank).map(({ prompt, systemPrompt, model, params }) => [
    prompt,
    systemPrompt,
    model.provider,
    model.id,
    params?.agent,
  ]);
  return { [NAME]: digest(told) };
}
