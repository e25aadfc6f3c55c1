/** Which codon gets which parameter. What a process is given counts for reuse, and nothing else can reach it. */
import { dirname, join } from "node:path";
import { walk } from "../base/files/select.js";
import { memoized } from "../base/memoized.js";
import { UsageError } from "../base/user-error.js";
import { runsOtherCode } from "./flow/shell.js";
import { type Codon, codonsOf, type Hank, type Param, type Step } from "./hank.js";
import { LIMITS } from "./limits.js";
import { PARAM_VARIABLE, variableOf } from "./params.js";
import { fillParams, mapPaths, PARAM_PLACEHOLDER, problemInPath } from "./placeholders.js";
import { checksOf, rigCommandsOf } from "./plan/place.js";
import { readText } from "./read-text.js";
import { quote } from "./wording.js";

type Values = Record<string, string>;

/** Throws a `UsageError` where a value would spoil a path. */
export function withParams(hank: Hank, params: Param[]): Hank {
  if (params.length === 0) return hank;
  const all = Object.fromEntries(params.map(({ name, value }) => [name, value]));
  const inPath = (path: string): string => {
    const problem = problemInPath(path, all);
    if (!problem) return fillParams(path, all);
    const given = Object.entries(namedIn(path, all)).map(([name, value]) => `${name}=${quote(value)}`);
    throw new UsageError(
      `with ${given.join(" and ")}, ${quote(path)} in the sidecar ${problem}`,
      'give a plain relative path, with forward slashes and no ".." or ".git" in it',
    );
  };
  const rehearsalOf = rehearsalTexts(hank);
  const bind = (written: Codon): Codon => {
    const codon = { ...written, ci: mapPaths(written.ci, inPath) };
    const { prompt, systemPrompt, exhaustWithPrompt, rigSetup, env, outputFiles, ci, toolkit } = codon;
    const texts = [prompt, systemPrompt, exhaustWithPrompt, rigSetup, env, outputFiles, ci];
    // A script, a server or a skill may read any variable. The agent can run its checks, so it gets what they get.
    const agent = toolkit || checksOf(codon).some(runsOtherCode) ? all : namedIn(textOf(texts), all);
    const rig = rigCommandsOf(codon).some(runsOtherCode) ? all : agent;
    return { ...codon, params: { agent, rig, rehearsal: namedIn(rehearsalOf(codon), all) } };
  };
  const steps = hank.steps.map((step): Step => {
    if (step.type === "codon") return bind(step);
    const { each, reads } = step.ci;
    const ci = { ...step.ci, each: each && inPath(each), reads: reads?.map(inPath) };
    return { ...step, ci, codons: step.codons.map(bind) };
  });
  return { ...hank, steps, params };
}

export function variablesOf(values: Values = {}): Values {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [variableOf(name), value]));
}

/** JSON would join the "n" of a line break to the word after it. */
const textOf = (value: unknown): string => JSON.stringify(value).replace(/\\./g, " ");

/** `HANK_PARAM_` alone begins a name that is worked out later, so it stands for all. */
function namedIn(text: string, all: Values): Values {
  const variables = new Set(text.match(PARAM_VARIABLE));
  const placeholders = new Set(text.match(PARAM_PLACEHOLDER));
  const isNamed = (name: string): boolean =>
    variables.has("HANK_PARAM_") || variables.has(variableOf(name)) || placeholders.has(`<%params.${name}%>`);
  return Object.fromEntries(Object.entries(all).filter(([name]) => isNamed(name)));
}

/** A codon's rehearsal script, and whatever lies beside the scripts for them to call. */
function rehearsalTexts(hank: Hank): (codon: Codon) => string {
  const scripts = new Set(codonsOf(hank).map(({ rehearsalScript }) => rehearsalScript));
  const read = (file: string): string => {
    const found = readText(file, LIMITS.promptBytes);
    return "text" in found ? found.text : "";
  };
  const shared = memoized((dir: string) =>
    walk(dir, () => true)
      .map(({ path }) => join(dir, path))
      .flatMap((file) => (scripts.has(file) ? [] : read(file)))
      .join("\n"),
  );
  return ({ rehearsalScript: script }) => (script ? `${read(script)}\n${shared(dirname(script))}` : "");
}
