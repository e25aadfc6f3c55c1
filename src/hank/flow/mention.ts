import type { Spot } from "../source.js";

/** A workspace path that a prompt or a command names. */
export interface Mention {
  path: string;
  at: Spot;
  /** `names` is all that can be said when the words around the path do not settle it. */
  verb: "reads" | "writes" | "names";
  /** The text allows for the file not being there. */
  isHedged: boolean;
}

/** Text, and how to point into it. */
export interface Passage {
  text: string;
  placeOf(offset: number, length: number): Spot;
}

/** The path from the workspace, or nothing if it lies elsewhere or has a part that is filled in later. */
export function workspacePath(written: string): string | undefined {
  const path = written.replace(/^(<%(AGENT_ROOT|PROJECT_DIR|EXECUTION_DIR)%>\/|\.\/)+/, "").replace(/\/\.$/, "/");
  const isElsewhere = /^([/~-]|\.\.?(\/|$)|read_only_data_source\b|rigArchive\b)/.test(path);
  return path === "" || path.length > 200 || isElsewhere || /[$<>{}%:=`]/.test(path) ? undefined : path;
}
