/** Hankweave reads no sidecar. This says what a hank that relies on one does there instead. */
import type { Difference } from "./diagnostic.js";
import type { Draft } from "./draft.js";
import type { SidecarFile, StepOptions } from "./schema/sidecar.js";

/** The option changes only what is shown or reused, or it belongs to the file itself. */
const SAME = undefined;

/** Every option is listed, so that a new one is a decision. */
const EFFECTS: Record<keyof SidecarFile | keyof StepOptions, string | undefined> = {
  params: "a <%params.NAME%> stays as written, and commands get no HANK_PARAM_NAME",
  context: "agents get no files from GitHub",
  network: "the network is open",
  carry: "there is no previous/",
  if: "the agent always starts",
  until: "the loop runs up to its limit",
  attach: "the agent gets no file with its prompt",
  posts: "nothing is posted",
  each: "the loop runs up to its limit, with no <%ITEM%> and no HANK_ITEM",
  parallel: "the iterations run one after another, in one workspace",
  reads: "the agent sees all the data",
  approval: "the run does not wait for a person",
  expects: "nothing checks what the agent leaves",
  tasks: "the agent gets its prompt once, with no task",
  tools: "the agent has all its tools",
  mcpServers: "the agent has no MCP server",
  skills: "the agent has no skill",
  $schema: SAME,
  version: SAME,
  ignore: SAME,
  steps: SAME,
  phase: SAME,
  trackReads: SAME,
  revise: SAME,
  handoff: SAME,
  replayRig: SAME,
  reuse: SAME,
  findings: SAME,
  unreviewed: SAME,
  threads: SAME,
};

export function differencesOf({ sidecar, loops, codons }: Draft): Difference[] {
  const uses = (options: object | undefined, option: string): boolean => {
    const value: unknown = options && Reflect.get(options, option);
    // "if" is the one option that does something when it is false.
    return value !== undefined && value !== (option === "if");
  };
  const byOption = Object.entries(EFFECTS).flatMap(([option, effect]) => {
    const steps = [...loops, ...codons].flatMap(({ id = "", ci }) => (uses(ci?.value, option) ? id : []));
    if (effect && uses(sidecar?.value, option)) return { option, steps: [], effect };
    return effect && steps.length > 0 ? { option, steps, effect } : [];
  });
  const counting = codons.flatMap(({ id = "", field, prompts, systemPrompts }) => {
    const texts = [JSON.stringify(field.value), ...[...prompts, ...systemPrompts].map(({ source }) => source?.text)];
    return texts.some((text) => text?.includes("<%ITERATION%>")) ? id : [];
  });
  const iteration = { option: "<%ITERATION%>", steps: counting, effect: "it stays as written" };
  return counting.length > 0 ? [...byOption, iteration] : byOption;
}
