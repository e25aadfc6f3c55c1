import { type Static, Type } from "@sinclair/typebox";
import {
  choice,
  closed,
  filledList,
  flag,
  integer,
  list,
  literal,
  mapOf,
  matching,
  open,
  optional,
  positive,
  refs,
  string,
  tagged,
  text,
  when,
} from "./parts.js";
import { sentinelEntry } from "./sentinel.js";
import { models, sharedSettings, shimIdleTimeout } from "./settings.js";

const limits = {
  maxDollars: optional(positive()),
  maxTimeSeconds: optional(positive()),
  onExceeded: optional(choice(["complete", "fail"], "Whether a codon that is cut short counts as complete.")),
};

const codonBudget = closed("a codon's budget", {
  ...limits,
  maxOutputTokens: optional(integer(1)),
  maxContextTokens: optional(integer(1)),
});

const containerBudget = closed("the budget of a loop or hank", {
  ...limits,
  allocation: optional(choice(["shared", "proportional", "proportional-strict"])),
  shares: optional(mapOf(Type.Number({ exclusiveMinimum: 0, maximum: 1 }), "Parts of maxDollars, by child id.")),
});

const allowFailure = optional(flag("Go on when this operation fails."));

const rigOperation = tagged("a rig operation", "type", [
  open("a copy operation", {
    type: literal("copy"),
    copy: open("copy", {
      from: string("A file or directory inside the hank's directory. Not a glob."),
      to: text("The whole destination, relative to the workspace."),
    }),
    allowFailure,
  }),
  open("a command operation", {
    type: literal("command"),
    command: open("command", {
      run: text("A shell command."),
      workingDirectory: optional(choice(["project", "lastCopied"])),
    }),
    allowFailure,
  }),
]);

const outputGroup = closed("an output group", {
  copy: filledList(string(), "Workspace globs to copy to the output directory."),
  beforeCopy: optional(
    list(
      open("a beforeCopy command", {
        type: literal("command"),
        command: open("command", { run: text("A shell command."), workingDirectory: optional(literal("project")) }),
      }),
    ),
  ),
});

const archiveOnSuccess = optional(list(text(), "Workspace globs that move to rigArchive/ after success."));

export const codon = closed("a codon", {
  type: optional(literal("codon")),
  id: text("Unique among all codons and loops."),
  name: text(),
  description: optional(string()),
  model: optional(string("provider/model. Required unless one model is set for the whole hank.")),
  continuationMode: choice(["fresh", "continue-previous"], "Start a conversation, or go on with the previous one."),
  promptFile: optional(refs("Prompt files, relative to the hank's directory.")),
  promptText: optional(string()),
  appendSystemPromptFile: optional(refs("Files to append to the system prompt.")),
  appendSystemPromptText: optional(string()),
  rigSetup: optional(list(rigOperation, "Copies and commands that run before the agent.")),
  checkpointedFiles: optional(list(string(), "Workspace globs that this checkpoint and all later ones keep.")),
  env: optional(mapOf(string(), "Variables for the rig and the agent.")),
  outputFiles: optional(list(outputGroup)),
  sentinels: optional(list(sentinelEntry, "Observers of this codon's events.")),
  archiveOnSuccess,
  onFailure: optional(choice(["abort", "retry", "ignore"])),
  retryConfig: optional(
    open("retryConfig", {
      maxAttempts: optional(integer(1, 10)),
      delayMs: optional(integer(0, 60_000)),
      maxDelayMs: optional(integer(0, 600_000)),
    }),
  ),
  exhaustWithPrompt: optional(string("A follow-up prompt, repeated until the context is full.")),
  maxExtensions: optional(integer(1)),
  autoCompact: optional(flag("Let the harness shorten a conversation that nears its window.")),
  shimIdleTimeout,
  budget: optional(codonBudget),
});

const codonRef = { $ref: "#/definitions/codon" };

// A step with `codons` is judged as a loop, so that a forgotten `type` is one error and not five.
const looksLikeLoop = {
  type: "object",
  anyOf: [{ required: ["type"], properties: { type: { const: "loop" } } }, { required: ["codons"] }],
};

const loop = closed("a loop", {
  type: literal("loop"),
  id: text("Unique among all codons and loops."),
  name: text(),
  description: optional(string()),
  terminateOn: tagged("terminateOn", "type", [
    open("terminateOn", { type: literal("iterationLimit"), limit: integer(1) }),
    open("a contextExceeded terminateOn", { type: literal("contextExceeded") }),
  ]),
  codons: filledList(Type.Unsafe<CodonFile>(when(looksLikeLoop, false, codonRef))),
  budget: optional(containerBudget),
  archiveOnSuccess,
});

export const hank = closed("a hank", {
  $schema: optional(string()),
  meta: optional(
    Type.Object(
      { name: text(), version: text(), description: optional(string()), author: optional(string()) },
      { title: "meta" },
    ),
  ),
  overrides: optional(
    closed("overrides", {
      model: optional(string("Replaces the model of every codon.")),
      ...sharedSettings,
      budget: optional(containerBudget),
    }),
  ),
  requirements: optional(
    open("requirements", {
      env: optional(list(matching("\\S", "the name of a variable"))),
      tools: optional(list(matching("^\\s*[^\\s/\\\\]+\\s*$", "a program's name, with no space or slash"))),
    }),
  ),
  globalSystemPromptFile: optional(refs("Files that go before every codon's system prompt.")),
  globalSystemPromptText: optional(string()),
  models,
  hank: filledList(
    Type.Unsafe<CodonFile | LoopFile>(when(looksLikeLoop, loop, codonRef)),
    "Codons and loops, in order.",
  ),
});

export type HankFile = Static<typeof hank>;
export type CodonFile = Static<typeof codon>;
export type LoopFile = Static<typeof loop>;
export type BudgetFile = Static<typeof containerBudget>;
