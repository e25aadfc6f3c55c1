import type { Severity } from "../diagnostic.js";

export interface Rule {
  severity: Severity;
  summary: string;
}

const error = (summary: string): Rule => ({ severity: "error", summary });
const warning = (summary: string): Rule => ({ severity: "warning", summary });

/** An error means that Hankweave would refuse the hank, or that the run cannot work. A warning is advice. */
export const RULES = {
  "hank-unreadable": error("The hank file is not a regular file of JSON within the limits."),
  "unknown-field": error("An object has a field that the format does not know."),
  "invalid-field": error("A required field is missing, or a value has the wrong type or range."),
  "nested-loop": error("A loop holds another loop."),
  "duplicate-key": warning("An object has the same key twice, so the first value is dropped."),
  "field-ignored": warning("A field is accepted but has no effect."),
  "retry-config-without-retry": error('A codon has a retryConfig, but its onFailure is not "retry".'),
  "duplicate-id": error("Two codons or loops have the same id."),
  "duplicate-name": warning("Two codons have the same name."),
  "settings-invalid": error("hankweave.json or a HANKWEAVE_RUNTIME_ variable is invalid."),

  "prompt-required": error("A codon has no prompt."),
  "system-prompt-conflict": error("A codon has both a system prompt file and system prompt text."),
  "global-prompt-conflict": error("The hank has both a global system prompt file and global system prompt text."),
  "prompt-file-missing": error("A prompt file is missing or cannot be read."),
  "prompt-file-empty": warning("A prompt file, or the list of them, is empty."),
  "prompt-file-large": warning("A prompt file is larger than 1 MiB."),
  "prompt-file-encoding": warning("A prompt file is not UTF-8 text."),
  "prompt-front-matter": error("A prompt's front matter has an unknown key or a value of the wrong type."),
  "prompt-variable-unknown": warning("A prompt seems to have a variable or a placeholder, which stays as written."),
  "variable-not-filled": warning("A command, path or value has a template variable, which only prompts can use."),
  "placeholder-invalid": error("A placeholder is misspelt, has no value, or stands where it is not filled in."),

  "model-invalid": error("A model name cannot be resolved."),
  "model-provider-unknown": warning("A model's provider is not one that is built in."),
  "model-misspelt": warning("A model is not known, but one with nearly the same name is."),
  "model-needs-login": warning("A model's provider takes no key, only a login that is stored on the machine."),
  "model-definition-incomplete": error("An entry of models describes a new model, but has neither basedOn nor limit."),

  "hank-ref-can-move": warning("A hank from another repository is named by a branch or a tag, not by a commit."),
  "path-empty": error("A path is the empty string."),
  "path-not-portable": error("A path is absolute, or has a backslash or a NUL."),
  "path-escapes": error("A path leaves the hank's directory."),
  "path-symlink": error("A path is, or goes through, a symbolic link."),
  "path-git-metadata": error("A path leads into .git."),
  "archive-path-unsafe": error('An archive glob is absolute or contains "..".'),

  "copy-source-missing": error("A copy rig's source is not in the hank's directory."),
  "copy-source-is-hank-dir": error("A copy rig copies the hank's directory itself."),
  "copy-target-invalid": error("A copy rig's destination is outside the workspace, or is reserved."),
  "copy-tree-unsafe": error("A copied directory holds a symbolic link or a special file."),
  "copy-tree-nested-gitignore": error("Under 0.13, a copied directory holds a .gitignore of its own."),
  "copy-source-ignored": error("Under 0.13, the ignore rules exclude a copied directory."),
  "copy-entries-ignored": warning("Under 0.13, the ignore rules drop entries from a copied directory."),
  "rig-command-blank": error("A rig's command is only white space."),
  "rig-command-dangerous": warning("A rig's command looks as if it destroys something outside the workspace."),

  "fresh-in-context-loop": error("A contextExceeded loop has a fresh codon, so it would never end."),
  "continue-first-codon": warning("The first codon continues, but nothing comes before it."),
  "continue-after-context-loop": error("A codon continues a conversation that a contextExceeded loop has filled."),
  "continue-after-exhaust": error("A codon continues a conversation that exhaustWithPrompt has filled."),
  "continue-model-mismatch": error("A codon continues a conversation that ran on another model."),
  "continue-without-checkpoint": warning("A codon continues one that has no checkpointedFiles."),
  "continue-after-ignore": warning("A codon continues one whose failure is ignored."),
  "loop-rig-can-fail": warning("A rig command in a loop has no allowFailure, so one failure ends the loop."),
  "loop-codon-aborts": warning("A codon in a loop has no onFailure, so one failure aborts the run."),

  "shares-need-proportional": error("A budget has shares, but no proportional allocation."),
  "proportional-needs-dollars": error("A proportional budget has no maxDollars to divide."),
  "shares-over-one": error("A budget's shares add up to more than 1."),
  "shares-unknown-child": error("A share names something that is not a direct child."),
  "budget-cap-above-share": warning("A step's maxDollars is above its share, so it never applies."),
  "budget-unallocated": warning("A part of a budget is given to no step."),
  "budget-zero-share": warning("The shares use up the hank's budget and leave a codon nothing."),
  "budget-time-with-exhaust": warning("A time limit may end a codon before exhaustWithPrompt has filled its context."),
  "budget-fail-with-retry": warning("A codon retries, but a spent budget fails it for good."),
  "budget-fail-late-in-pool": warning("Earlier steps may drain a shared budget and so fail a later one."),
  "budget-time-above-loop": warning("A codon's time limit is above its loop's, so it never applies."),
  "budget-model-unpriced": warning("A dollar limit covers a model whose price is unknown or zero."),
  "budget-model-refused": error('A dollar limit covers a model with no known price, and unpricedModels is "refuse".'),
  "loop-unbudgeted": warning("A long loop has no dollar budget."),

  "sentinel-config-unloadable": error("A sentinel's config file is missing or invalid."),
  "sentinel-duplicate-id": error("A codon has two sentinels with the same id."),
  "sentinel-prompt-required": error("A sentinel has no user prompt."),
  "sentinel-conversation-needs-system": error("A conversational sentinel has no system prompt."),
  "sentinel-structured-source": error("A sentinel's structured output has the wrong source for its kind."),
  "sentinel-structured-conflict": error("A sentinel has structured output and also a joinString or an output format."),
  "sentinel-event-unknown": error("A trigger names an unknown event type."),
  "sentinel-condition-path": error("A condition's path is not in the events that it tests."),
  "sentinel-model-invalid": error("A sentinel's model name cannot be resolved."),
  "sentinel-file-missing": warning("A sentinel's prompt or schema file is missing, so it will not load."),
  "sentinel-code-invalid": warning("A sentinel's template or schema has a syntax error, so it will not load."),
  "sentinel-pattern-invalid": warning("A matches condition is not a regular expression, so it never holds."),

  "handoff-not-checkpointed": warning(
    "One codon writes a file and a later one reads it, but no pattern checkpoints it.",
  ),
  "read-after-archive": warning("A codon reads a file that was moved to the archive before it."),
  "archive-path-unknown": warning("A ../rigArchive/ path names a directory that no step makes."),
  "archive-glob-typo": warning("An archive glob looks like a misspelling of a path that is used elsewhere."),
  "archive-bare-directory": warning("Under 0.11, an archive entry names a directory, which matches no file."),
  "loop-archive-early": warning("Under 0.11, a loop with several codons archives between them."),

  "sidecar-invalid": error("The sidecar is not JSON, or breaks its schema."),
  "sidecar-unknown-step": error("The sidecar names a step that the hank does not have."),
  "sidecar-wrong-step": error("The sidecar gives a loop's option to a codon, or a codon's to a loop."),
  "sidecar-ignore-invalid": error("The sidecar ignores something that is not a warning."),
  "sidecar-path-unsafe": error("A path in the sidecar leaves the workspace."),
  "carry-invalid": error("The sidecar carries an input, or something else that no codon can write."),
  "previous-unavailable": warning("A codon names a file in previous/ that is not carried, or that its reads hides."),
  "param-invalid": error("A parameter has a name that cannot be used, or a default that it does not allow."),
  "sidecar-tool-unknown": error("The sidecar lists a tool that no harness has."),
  "expects-schema-invalid": error("A schema that a codon expects is missing, or is not a valid JSON Schema."),
  "expects-not-saved": warning("A codon must write a file that no pattern saves."),
  "mcp-server-invalid": error("An MCP server has a name that the agent programs cannot use."),
  "mcp-file-missing": warning("An MCP server's script is not in the hank's directory, and no rig could make it."),
  "skill-unusable": error("A skill has no SKILL.md with a description, or its codon has no tool to read it with."),
  "network-invalid": error("The sidecar's network lists something that is neither a host nor a short name."),
  "network-blocks-tool": warning("A codon lists WebSearch, but its network does not allow provider-tools."),
  "approval-in-chain": error("A codon waits for approval, but the next one continues its conversation."),
  "continue-across-phase": error("A codon continues a conversation from another phase."),
  "tasks-with-exhaust": error("A codon with tasks has exhaustWithPrompt, or is in a contextExceeded loop."),
  "loop-needs-limit": error(
    "A loop has parallel, each or only codons with an if, but no iteration limit to work with.",
  ),
  "parallel-continues": error(
    "The first codon of a parallel loop, or the one after the loop, continues a conversation.",
  ),
  "parallel-reads-archive": error("A parallel loop reads what its other iterations archive."),
  "parallel-pauses": error("A codon in a parallel loop has approval or tasks."),
  "script-step-option": warning("A script step has an option that only an agent could use."),
  "continue-after-if": warning("A codon continues one whose agent may not start."),
  "attach-hidden": error("A codon attaches a file that its reads hides."),

  "required-env-missing": error("With --check-env, a variable in requirements.env is not set."),
  "required-tool-missing": error("With --check-env, a program in requirements.tools is not on PATH."),
  "harness-not-ready": error("With --check-env, a codon's model has no usable credentials."),
  "harness-may-be-needed": warning("With --check-env, no model has credentials, and an if may yet start an agent."),
  "command-not-found": error("With --check-env, an if or an until begins with a program that is not on PATH."),
} satisfies Record<string, Rule>;

export type RuleId = keyof typeof RULES;

export function isRuleId(id: string): id is RuleId {
  return Object.hasOwn(RULES, id);
}
