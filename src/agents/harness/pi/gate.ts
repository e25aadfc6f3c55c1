import type { Reach } from "../tools.js";

/**
 * An extension that keeps Pi's file tools within reach, since Pi has no permissions of its own. It hands the tool the
 * path that it checked, because Pi has its own readings of `~`, `@` and `file:`.
 */
export function gateExtension(reach: Reach): string {
  return `import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const { readable, writable } = ${JSON.stringify(reach)};
const real = (path) =>
  lstatSync(path, { throwIfNoEntry: false }) ? realpathSync(path) : join(real(dirname(path)), basename(path));

export default (pi) =>
  pi.on("tool_call", ({ toolName, input }, { cwd }) => {
    const path = real(resolve(cwd, input.path || "."));
    const roots = ["read", "grep", "find", "ls"].includes(toolName) ? readable : writable;
    if (!roots.some((root) => (path + "/").startsWith(root + "/"))) {
      return { block: true, reason: "Only the workspace and the data are within reach in this run." };
    }
    input.path = path;
  });
`;
}
