import { z } from "zod";
import type { Environment } from "../../base/host.js";
import { UserError } from "../../base/user-error.js";
import { FAIL_ON } from "../../github/review/finding.js";
import { CONTEXT_KINDS } from "../../hank/hank.js";
import { parseNetwork } from "../../hank/hosts.js";
import { assignmentsIn, type GivenParams } from "../../hank/params.js";

function oneOf<const Choices extends string[]>(...choices: Choices): z.ZodType<Choices[number], string> {
  return z.enum(choices, { error: `use ${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}` });
}

function positive(pattern: RegExp, error: string): z.ZodType<number, string> {
  return z.string().regex(pattern, { error }).transform(Number).pipe(z.number({ error }).positive({ error }));
}

function listOf(separator: RegExp, item = z.string()): z.ZodType<string[], string> {
  const split = (text: string): string[] => text.split(separator).filter(Boolean);
  return z.string().transform(split).pipe(z.array(item));
}

const DECIMAL = /^(\d+\.?\d*|\.\d+)$/;
const LINES = /\s*[\r\n]\s*/;
const QUOTED = /^([^=]*=)(["'])((?:(?!\2).)*)\2$/;
const WORDS = /[\s,]+/;

const flag = z.stringbool({ truthy: ["true"], falsy: ["false"], error: "use true or false" });
const count = positive(/^\d+$/, "use a whole number above 0");
const dollars = positive(DECIMAL, "use a number of dollars above 0, without a sign, such as 5 or 0.50");
const variable = z.string().regex(/^[A-Za-z_]\w*$/, { error: "list only names, and give their values under env:" });
const network = z.string().transform((written, context) => {
  const parsed = parseNetwork(written);
  if ("hosts" in parsed) return parsed.hosts;
  context.addIssue(`${parsed.message}; ${parsed.hint}`);
  return z.NEVER;
});

/** As in a `.env` file, `#` begins a line of comment, and a value may stand in quotes. */
const settings = listOf(LINES).transform((written, context) => {
  const lines = written.filter((line) => !line.startsWith("#")).map((line) => line.replace(/\s*=\s*/, "="));
  if (lines.some((line) => /\s#\s/.test(line) && !QUOTED.test(line)))
    context.addIssue(
      '" # " may begin a comment or be part of a value; give a comment its own line, or quote the value',
    );
  return lines.map((line) => line.replace(QUOTED, "$1$3"));
});

/** An empty value means the default. */
const params = settings.transform((assignments, context): GivenParams => {
  try {
    const given = Object.entries(assignmentsIn(assignments));
    return Object.fromEntries(given.map(([name, value]) => [name, value || undefined]));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    context.addIssue(`${error.message}; ${error.remedy}`);
    return z.NEVER;
  }
});

/** By their names in action.yml. An empty value, which is what an unset variable or secret gives, means the default. */
const inputsSchema = z.object({
  hank: listOf(LINES).prefault("."),
  instructions: z.string().optional(),
  params: params.prefault(""),
  mode: oneOf("run", "rehearse", "validate", "split", "join", "eval", "cleanup").prefault("run"),
  rehearse: flag.prefault("false"),
  replay: z.string().optional(),
  shard: count.optional(),
  cases: z.string().optional(),
  repeat: count.prefault("1"),
  "min-pass-rate": z
    .string()
    .regex(/^(0?\.\d+|[01](\.0*)?)$/, { error: "use a number from 0 to 1, such as 0.9" })
    .transform(Number)
    .optional(),
  "fail-on-regression": flag.prefault("false"),
  data: z.string().prefault("."),
  workspace: oneOf("empty", "repo").prefault("empty"),
  deliver: oneOf("checkout", "commit", "pull-request").prefault("checkout"),
  "deliver-protected": flag.prefault("false"),
  "deliver-partial": flag.prefault("false"),
  "deliver-commits": oneOf("one", "tasks").prefault("one"),
  context: listOf(WORDS)
    .pipe(z.array(oneOf(...CONTEXT_KINDS)))
    .prefault(""),
  "trigger-label": z.string().prefault("hank"),
  model: settings.prefault(""),
  compat: oneOf("0.9", "0.11", "0.13").optional(),
  isolation: oneOf("auto", "required", "off").prefault("auto"),
  network: network.optional(),
  writable: listOf(LINES).prefault(""),
  "pass-env": listOf(WORDS, variable).prefault(""),
  "pass-files": listOf(LINES).prefault(""),
  reuse: flag.prefault("false"),
  "start-new": flag.prefault("false"),
  jobs: count.prefault("4"),
  strict: flag.prefault("false"),
  ignore: listOf(WORDS).prefault(""),
  "sarif-file": z.string().optional(),
  "max-cost": dollars.prefault("20"),
  "timeout-minutes": positive(DECIMAL, "use a number of minutes above 0, such as 60").prefault("330"),
  "max-total-cost": dollars.prefault("100"),
  outsiders: oneOf("ask", "run").prefault("ask"),
  "max-outsiders-cost": dollars.prefault("20"),
  "github-token": z.string().optional(),
  comment: flag.prefault("true"),
  threads: flag.optional(),
  "fail-on": oneOf(...FAIL_ON).prefault("never"),
  "commit-status": flag.prefault("true"),
  checkpoints: flag.prefault("true"),
  artifact: flag.prefault("true"),
  "checkpoint-prefix": z.string().prefault("refs/hank/"),
  key: z.string().optional(),
});

export type ActionInputs = z.infer<typeof inputsSchema>;

export const INPUT_NAMES = Object.keys(inputsSchema.shape);

/** A composite action's steps get no `INPUT_*`, so action.yml sets these. */
export function variableFor(input: string): string {
  return `HANK_INPUT_${input.toUpperCase().replaceAll("-", "_")}`;
}

export class BadInputs extends UserError {
  /** `rest` has the defaults in their place. */
  constructor(
    message: string,
    readonly rest: ActionInputs,
  ) {
    super(message);
  }
}

/** Names every bad input at once. */
export function readInputs(env: Environment): ActionInputs {
  const given = Object.fromEntries(INPUT_NAMES.map((name) => [name, env[variableFor(name)]?.trim() || undefined]));
  const parsed = inputsSchema.safeParse(given);
  if (parsed.success) {
    const { rehearse, mode, replay } = parsed.data;
    return { ...parsed.data, rehearse: rehearse || mode === "rehearse" || replay !== undefined };
  }

  const problems = parsed.error.issues.map(({ path, message }) => {
    const name = String(path[0]);
    // A bad `pass-env` is most likely NAME=value, and a bad `network` a URL. Both may hold a secret.
    const value = ["pass-env", "network", "params"].includes(name) ? "that" : JSON.stringify(given[name]);
    return `input "${name}" cannot be ${value}: ${message}`;
  });
  const unset = parsed.error.issues.map(({ path }) => [variableFor(String(path[0])), undefined]);
  throw new BadInputs([...new Set(problems)].join("\n"), readInputs({ ...env, ...Object.fromEntries(unset) }));
}
