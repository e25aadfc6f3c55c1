import { compilePatterns } from "../files/patterns.js";
import { walk } from "../files/select.js";
import type { Loop } from "../hank/hank.js";
import { UserError } from "../user-error.js";
import type { Context } from "./context.js";
import { limitOf } from "./plan.js";

/** The files of an `each` loop, listed once when it begins. Other loops have none. */
export function itemsOf({ recorder, workspace }: Context, loop: Loop): string[] | undefined {
  const { each } = loop.ci;
  const { state } = recorder;
  if (each === undefined) return undefined;
  if (state.items?.loopId === loop.id) return state.items.paths;

  // Unlike a checkpoint pattern, this one may name files of the data.
  const pattern = compilePatterns([[each]]);
  const found = walk(workspace.layout.agentRoot, (path, entry) =>
    entry.isDirectory() ? entry.name !== ".git" && pattern.reaches(path) : pattern.matches(path),
  );
  const paths = found.flatMap(({ path, kind }) => (kind === "file" ? [path] : [])).sort();
  if (paths.length > limitOf(loop)) {
    throw new UserError(
      `"${each}" matches ${paths.length} files, but the loop "${loop.id}" allows only ${limitOf(loop)} iterations`,
      "raise the loop's limit, or make fewer and larger items",
    );
  }
  state.items = { loopId: loop.id, paths };
  return paths;
}
