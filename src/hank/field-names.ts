import { either, nearest, quote } from "./wording.js";

/** Old and mistaken names, by the fields that were meant. */
const MISTAKEN: [meant: string[], written: string][] = [
  [["hank"], "codons phases strand steps"],
  [["codons"], "phases steps body"],
  [["overrides"], "recommendations"],
  [["checkpointedFiles"], "trackedFiles tracking tracked watchedFiles fileTracking"],
  [["promptFile", "promptText"], "prompt"],
  [["promptFile"], "prompts promptFiles"],
  [["appendSystemPromptFile"], "systemPromptFile"],
  [["appendSystemPromptText"], "systemPromptText"],
  [["appendSystemPromptFile", "appendSystemPromptText"], "systemPrompt"],
  [["globalSystemPromptFile"], "systemPromptFile appendSystemPromptFile"],
  [["globalSystemPromptText"], "systemPromptText appendSystemPromptText"],
  [["userPromptFile"], "promptFile"],
  [["userPromptText"], "promptText"],
  [["rigSetup"], "rig setup preSetup workspaceSetup"],
  [["archiveOnSuccess"], "archive archives archiving archiveRig archiveRigs rigTeardown teardown cleanup"],
  [["env"], "environment envVars"],
  [["outputFiles"], "output outputs"],
  [["continuationMode"], "continuation mode"],
  [["budget.maxDollars", "maxDollars"], "costLimit maxBudget maxCost maxDollars"],
  [["budget.maxTimeSeconds", "maxTimeSeconds"], "maxDuration maxDurationSeconds maxTimeSeconds timeLimit"],
  [["budget.maxOutputTokens", "maxOutputTokens"], "maxTokens maxOutputTokens tokenLimit"],
  [["command.workingDirectory"], "workingDirectory cwd"],
  [["command.run"], "run"],
  [["copy.from"], "from"],
  [["copy.to"], "to"],
  [["terminateOn.limit"], "limit iterations iterationLimit maxIterations"],
  [["overrides.budget"], "budget"],
  [["overrides.model"], "model"],
  [["overrides.shimIdleTimeout"], "shimIdleTimeout"],
  [["meta.name"], "name"],
  [["meta.version"], "version"],
  [["meta.description"], "description"],
];

const CODON_FIELDS = `id continuationMode promptFile promptText rigSetup checkpointedFiles env outputFiles sentinels
  archiveOnSuccess onFailure retryConfig exhaustWithPrompt maxExtensions autoCompact model`.split(/\s+/);

const SIDECAR_FIELDS = "phase approval handoff reads tools replayRig reuse tasks findings parallel each".split(" ");

interface Correction {
  hint: string;
  /** The fields that the unknown one stands in for, whose absence needs no second error. */
  meant: string[];
}

/** What to write in place of an unknown key. `owner` is the title of the object's schema. */
export function correctField(key: string, known: string[], owner: string): Correction {
  const headOf = (path: string): string => path.split(".")[0] ?? path;
  for (const [paths, written] of MISTAKEN) {
    const fitting = ` ${written} `.includes(` ${key} `) ? paths.filter((path) => known.includes(headOf(path))) : [];
    if (fitting.length > 0) return { hint: `write ${either(fitting.map(quote))}`, meant: fitting.map(headOf) };
  }
  const moved = misplaced(key, owner);
  if (moved) return { hint: moved, meant: [] };
  const close = nearest(key, known);
  if (close) return { hint: `did you mean ${quote(close)}?`, meant: [close] };
  return { hint: `remove it; the fields here are ${known.join(", ")}`, meant: [] };
}

function misplaced(key: string, owner: string): string | undefined {
  const isStep = owner === "a codon" || owner === "a loop";
  if (isStep && SIDECAR_FIELDS.includes(key)) return 'move it to the sidecar (hank.ci.json), under "steps"';
  if (isStep && key === "harness") return 'remove it: the model picks the harness, and a "pi/" prefix forces Pi';
  if ((owner === "a hank" || owner === "a loop") && CODON_FIELDS.includes(key)) return "move it into a codon";
  if (key !== "allowFailure") return undefined;
  if (owner === "a beforeCopy command") return 'remove it; end the command with "|| true" if it may fail';
  return owner === "command" || owner === "copy" ? 'move it up one level, beside "type"' : undefined;
}
