/** The values that a run gives to the sidecar's `params`. */
import { grouped, someOf } from "../base/format.js";
import { type Problem, UsageError } from "../base/user-error.js";
import type { Param } from "./hank.js";
import type { ParamDefinition } from "./schema/sidecar.js";
import { didYouMean, either, quote } from "./wording.js";

/** By name. A name without a value keeps its default. */
export type GivenParams = Record<string, string | undefined>;

export const PARAM_NAME = "[A-Za-z][\\w-]*";
export const PARAM_VARIABLE = /\bHANK_PARAM_\w*/g;

/** Each value is a variable of the commands too, and the system bounds those. */
const LONGEST_VALUE = 10_000;

export const variableOf = (name: string): string => `HANK_PARAM_${name.toUpperCase().replaceAll("-", "_")}`;

/** Reads each `NAME=VALUE`. */
export function assignmentsIn(assignments: string[]): GivenParams {
  const given = new Map<string, string>();
  for (const assignment of assignments) {
    const [, name, value = ""] = new RegExp(`^(${PARAM_NAME})=(.*)$`, "s").exec(assignment) ?? [];
    if (name === undefined)
      throw new UsageError(`${quote(assignment)} does not set a parameter`, "write NAME=VALUE, as in language=fr");
    if (given.has(name)) throw new UsageError(`the parameter ${quote(name)} is set twice`, "keep one of the values");
    given.set(name, value);
  }
  return Object.fromEntries(given);
}

/** Throws a `UsageError` for an unknown name or a bad value, and for a missing one unless `mayLack`. */
export function paramsOf(declared: Record<string, ParamDefinition>, given: GivenParams, mayLack = false): Param[] {
  const names = Object.keys(declared);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new UsageError(`the hank has no parameter ${quote(unknown)}`, hintFor(unknown, names));

  const values = new Map(Object.entries(given));
  for (const [name, value = ""] of values) {
    // A folded YAML block or a comma would otherwise turn the second assignment into a part of the first.
    const second = names.find((other) => !values.has(other) && new RegExp(`[\\s,;]${other}\\s*=`).test(value));
    if (second === undefined) continue;
    throw new UsageError(
      `the value of ${quote(name)} seems to set ${quote(second)} too`,
      `give each parameter a line or a --set of its own; if the value is as you meant it, set ${quote(second)} as well`,
    );
  }
  return Object.entries(declared).flatMap(([name, definition]) => {
    const byDefault = definition.default?.toString();
    const value = byDefault === undefined ? values.get(name) || undefined : (values.get(name) ?? byDefault);
    if (value === undefined && mayLack) return [];
    if (value === undefined) throw missing(name, definition);
    const problem = problemWith(value, definition);
    if (problem) throw new UsageError(`the parameter ${quote(name)} ${problem.message}`, problem.remedy);
    return { name, value, isDefault: value === byDefault };
  });
}

/** For a name that is not among the declared ones. */
export function hintFor(name: string, declared: string[]): string {
  if (declared.length === 0) return 'declare it under "params" in the sidecar';
  return didYouMean(name, declared) ?? `its parameters are ${someOf(declared, 20)}`;
}

/** The message follows the parameter's name. */
export function problemWith(value: string, { choices }: ParamDefinition): Required<Problem> | undefined {
  if (choices && !choices.map(String).includes(value))
    return { message: `cannot be ${quote(value)}`, remedy: `use ${either(choices.map(quote))}` };
  if (value.includes("\0")) return { message: "holds a NUL character", remedy: "take it out" };
  if (value.length <= LONGEST_VALUE) return undefined;
  return { message: `has more than ${grouped(LONGEST_VALUE)} characters`, remedy: "put so long a text in the data" };
}

function missing(name: string, { description, choices }: ParamDefinition): UsageError {
  const assignment = `${name}=${choices?.[0] ?? "VALUE"}`;
  return new UsageError(
    `the parameter ${quote(name)} needs a value${description ? `: ${description.replace(/\.$/, "")}` : ""}`,
    `add ${assignment} to the input "params", or pass --set ${assignment}`,
  );
}

/** The values that make this run another task than the hank's own. */
export function chosenParams(params: Param[]): Record<string, string> {
  return Object.fromEntries(params.flatMap(({ name, value, isDefault }) => (isDefault ? [] : [[name, value]])));
}
