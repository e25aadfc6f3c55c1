import { findProgram } from "../../base/files/programs.js";
import type { Codon } from "../../hank/hank.js";
import { parseMcpTool } from "../../hank/toolkit.js";
import type { Turn } from "./harness.js";

/** Pi's tools, and the names that sidecars and events use for them, which are Claude Code's. */
const PI_TOOLS = new Map([
  ["read", "Read"],
  ["bash", "Bash"],
  ["edit", "Edit"],
  ["write", "Write"],
  ["grep", "Grep"],
  ["find", "Glob"],
  ["ls", "LS"],
]);

/** Pi would download these programs, but runs offline. Without them the agent is better off with its shell. */
const PI_NEEDS: Record<string, string[]> = { grep: ["rg"], find: ["fd", "fdfind"] };

/** Leaves out the tools that wait for a person, schedule later work or talk to other sessions. */
const CLAUDE_TOOLS = "Agent Bash Edit Glob Grep NotebookEdit Read WebFetch WebSearch Write".split(" ");

export function commonName(tool: string): string {
  return PI_TOOLS.get(tool) ?? tool;
}

/** Its own tools. A search runs at the provider, and is not offered unasked where that would be refused. */
export function claudeTools({ ci }: Codon, canSearch = true): string[] {
  const listed = ci.tools?.map(commonName).filter((name) => name !== "LS" && !parseMcpTool(name));
  return listed ?? CLAUDE_TOOLS.filter((name) => canSearch || name !== "WebSearch");
}

/** A listed tool that Pi lacks is left out, so that one sidecar serves both harnesses. */
export function piTools({ ci }: Codon, path: string | undefined): string[] {
  const wanted = ci.tools?.map(commonName);
  const works = (tool: string): boolean => PI_NEEDS[tool]?.some((name) => findProgram(name, path)) ?? true;
  return [...PI_TOOLS].filter(([tool, name]) => wanted?.includes(name) ?? works(tool)).map(([tool]) => tool);
}

/** The directories that a confined agent's tools may use, as it knows them. */
export interface Reach {
  readable: string[];
  writable: string[];
}

export function reachOf({ layout, run }: Pick<Turn, "layout" | "run">): Reach {
  const writable = [layout.agentRoot, layout.archiveDir].map(layout.seen);
  const given = [layout.dataDir, ...(run.codon.toolkit?.sources ?? [])].map(layout.seen);
  return { readable: [...writable, ...given], writable };
}
