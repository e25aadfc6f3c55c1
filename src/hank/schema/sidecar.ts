import type { Static } from "@sinclair/typebox";
import { CONTEXT_KINDS } from "../hank.js";
import {
  about,
  choice,
  closed,
  commandOrFlag,
  filledList,
  flag,
  integer,
  list,
  literal,
  mapOf,
  matching,
  optional,
  refs,
  scalar,
  string,
  text,
} from "./parts.js";

const mcpServer = closed("an MCP server", {
  type: optional(choice(["stdio"], "Only servers that run as a program are supported.")),
  command: text("The program. Here and in args, a path to a file in the hank's directory stands for that file."),
  args: optional(list(string(), "Its arguments.")),
  env: optional(mapOf(string(), "Variables to add to the codon's own.")),
});

const param = closed("a parameter", {
  description: optional(string("What it is for. Whoever leaves out a required parameter is shown this.")),
  default: optional(scalar("Its value where a run sets none. Without a default, the parameter is required.")),
  choices: optional(filledList(scalar(), "The only values that it may have.")),
});

const step = closed("a step's options", {
  phase: optional(text("The phase that the step belongs to. No conversation continues across phases.")),
  reads: optional(
    list(text(), "Globs of the data that the agent and its checks may see. A change elsewhere does not redo the step."),
  ),
  trackReads: optional(flag("Codons: see all the data whatever `reads` says, and rely on recorded answers.")),
  if: optional(
    commandOrFlag(
      "Codons: a command, asked after the rig. 0 starts the agent, and 1 does not. false is a script step.",
    ),
  ),
  attach: optional(list(text(), "Codons: paths or globs of the files that come in the agent's first message.")),
  approval: optional(flag("Codons: pause after this codon until a person approves.")),
  revise: optional(flag("Codons: feedback on a finished run goes to this codon. Of several, to the last.")),
  handoff: optional(text("Codons: the file that the comment, and an approval, shows first.")),
  expects: optional(
    closed(
      "expects",
      {
        files: optional(list(text(), "Paths or globs in the workspace. Each must give a file that is not empty.")),
        schemas: optional(mapOf(text(), "For a path or glob, the JSON Schema file that it must match.")),
        verify: optional(text("A shell command that must pass.")),
        maxAttempts: optional(integer(1, undefined, "Attempts at meeting all this. The default is 2.")),
      },
      { description: "Codons: what the agent must leave behind. What is wrong goes back to it." },
    ),
  ),
  tools: optional(list(text(), "Codons: the only tools that the agent gets.")),
  mcpServers: optional(mapOf(mcpServer, "Codons: MCP servers for the agent, by name. They run in its sandbox.")),
  skills: optional(list(text(), "Codons: folders in the hank's directory that each hold a SKILL.md.")),
  replayRig: optional(flag("Codons: false keeps the rig from running again on a new machine.")),
  reuse: optional(flag("Codons: false makes every new run redo the codon.")),
  findings: optional(text("Codons: a JSON file of findings, which head the comment and show in the diff.")),
  unreviewed: optional(text("Codons with findings: a JSON list of the files that the review left out.")),
  threads: optional(flag("Codons with findings: post the hank's findings as review threads.")),
  posts: optional(
    closed(
      "posts",
      {
        file: text("The JSON file in the workspace in which the codon asks for labels and issues."),
        labels: optional(
          list(matching("^\\S(.{0,48}\\S)?$", "a label of 1 to 50 characters"), "The labels that it may set."),
        ),
        issues: optional(integer(0, 50, "How many issues it may open or edit in one run. The default is 0.")),
      },
      { description: "Codons: what the Action may post for it, once the run has completed." },
    ),
  ),
  tasks: optional(
    closed(
      "tasks",
      {
        file: text("A Markdown checklist in the workspace."),
        verify: optional(text("A shell command that must pass before a task is ticked.")),
        keep: optional(string("What compaction between tasks must keep.")),
        maxAttempts: optional(integer(1, undefined, "Attempts at one task. The default is 2.")),
      },
      { description: "Codons: work through a checklist, one task at a time." },
    ),
  ),
  network: optional(refs("The hosts that the step may reach, in place of those of its loop or of the whole hank.")),
  parallel: optional(flag("Loops: run the iterations side by side.")),
  each: optional(text("Loops: one iteration for each workspace file that matches this glob.")),
  until: optional(
    about("Loops: a command, asked after each iteration. 0 ends the loop.", matching("\\S", "a shell command")),
  ),
});

export const sidecar = closed("the sidecar", {
  $schema: optional(string()),
  version: literal(1),
  ignore: optional(list(text(), "Ids of warnings to leave out.")),
  params: optional(
    mapOf(
      param,
      "Values that a run can set, by name. Prompts and paths hold <%params.NAME%>, and commands get HANK_PARAM_NAME.",
    ),
  ),
  context: optional(
    list(choice([...CONTEXT_KINDS]), "What agents get from GitHub and from the repository's past, mostly in github/."),
  ),
  network: optional(refs('The hosts that steps may reach, within what the workflow allows: a list, "none" or "open".')),
  carry: optional(list(text(), "Paths or globs in the workspace. The next run finds these files under previous/.")),
  steps: optional(mapOf(step, "Options by codon or loop id.")),
});

export type SidecarFile = Static<typeof sidecar>;
export type ParamDefinition = Static<typeof param>;
export type StepOptions = Static<typeof step>;
