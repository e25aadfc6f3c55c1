import { didYouMean, quote } from "../wording.js";
import { isRuleId, RULES } from "./table.js";

/** Why a rule cannot be ignored, if it cannot. */
export function ignoreProblem(id: string): { message: string; hint: string } | undefined {
  if (!isRuleId(id)) {
    const hint = didYouMean(id, Object.keys(RULES)) ?? "`hank explain` lists the rules";
    return { message: `there is no rule ${quote(id)}`, hint };
  }
  if (RULES[id].severity === "warning") return undefined;
  return { message: `${quote(id)} is an error, and only warnings can be ignored`, hint: `see \`hank explain ${id}\`` };
}
