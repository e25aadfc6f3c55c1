/** A hank for a change that nobody has read. Its agents have only the tools whose paths can be checked. */
import type { Codon, Hank } from "./hank.js";

/** Claude Code's names, then Pi's where those differ by more than case. */
const FILE_TOOLS = ["Read", "Grep", "Glob", "LS", "Write", "Edit"];
const isFileTool = (name: string): boolean =>
  name === "find" || FILE_TOOLS.some((tool) => name === tool || name === tool.toLowerCase());

/** What the sidecar gives a codon by name, and a confined one cannot have. */
export function lackingWhenConfined({ ci }: Codon): string[] {
  const servers = Object.keys(ci.mcpServers ?? {}).map((name) => `the MCP server ${name}`);
  return [...(ci.tools ?? []).filter((name) => !isFileTool(name)), ...servers];
}

export function confined(hank: Hank): Hank {
  const confine = (codon: Codon): Codon => ({
    ...codon,
    ci: { ...codon.ci, tools: codon.ci.tools?.filter(isFileTool) ?? FILE_TOOLS },
  });
  const steps = hank.steps.map((step) =>
    step.type === "loop" ? { ...step, codons: step.codons.map(confine) } : confine(step),
  );
  return { ...hank, steps, isConfined: true };
}
