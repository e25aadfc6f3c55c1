/** The files that an `each` loop runs for, and what it means if there are none. */
import { posix } from "node:path";
import { compilePatterns } from "../../base/files/patterns.js";
import { someOf } from "../../base/format.js";
import { DATA_DIR_NAME } from "../../base/layout.js";
import { type Problem, UserError } from "../../base/user-error.js";
import { baseOf, normalised } from "../../hank/flow/pattern-index.js";
import type { Loop } from "../../hank/hank.js";
import { iterationOf, type Until } from "../../hank/plan/until.js";
import { IN_DATA } from "../../workspace/inputs.js";
import { inWorkspace } from "../../workspace/snapshot/areas.js";
import { entriesIn, entryAt } from "../../workspace/snapshot/snapshot.js";
import type { Cursor } from "./cursor.js";
import { refusalOf } from "./iterations.js";

type Files = Pick<Cursor, "facts" | "snapshot">;

/** A loop that had nothing to do. With a remedy, that is a mistake, and the run stops there. */
export interface EmptyLoop extends Problem {
  loop: Loop;
}

/** Unlike a checkpoint pattern, this one may name files of the data. */
export function filesMatching(each: string, { facts, snapshot }: Files): string[] {
  const { hashes, repository } = facts.inputs;
  const { matches, reaches } = compilePatterns([[each]]);
  const inputs = Object.keys(hashes).filter((path) => !repository.has(path) && !hashes[path]?.startsWith("link:"));
  const found = [...entriesIn(snapshot.entries.get("workspace"), reaches)];
  return [...inputs, ...found.flatMap(([path, { kind }]) => (kind === "file" ? path : []))].filter(matches).sort();
}

/** The items that `--items` keeps. Like an item's name, a glob may leave out the start of the path. */
export function inTrial(items: string[], globs: string[] | undefined): string[] {
  if (!globs) return items;
  const { matches } = compilePatterns([globs]);
  const refused = compilePatterns([globs.flatMap((glob) => (glob.startsWith("!") ? glob.slice(1) : []))]);
  return items.filter((item) => {
    const endings = item.split("/").map((_, index, parts) => parts.slice(index).join("/"));
    return endings.some(matches) && !endings.some(refused.matches);
  });
}

export function emptyLoop(loop: Loop, cursor: Files & Pick<Cursor, "passedOver">): EmptyLoop {
  const { hank, trial } = cursor.facts;
  const each = loop.ci.each ?? "";
  const all = filesMatching(each, cursor);
  if (trial && all.length > 0) {
    const loops = hank.steps.filter((step) => step.type === "loop" && step.ci.each !== undefined);
    const isLastChance = cursor.passedOver.length === loops.length - 1;
    const message = `--items ${trial.join(" ")} matches no item of "${loop.id}"`;
    return { loop, message, remedy: isLastChance ? `its items are ${someOf(all, 10)}` : undefined };
  }
  const better = corrections(normalised(each), cursor).find(({ glob }) => filesMatching(glob, cursor).length > 0);
  const remedy = better?.advice ?? mistypedFolder(loop, cursor);
  return { loop, message: `"${each}" matches no file, so "${loop.id}" has nothing to do`, remedy };
}

/** A folder that the hank names may have been emptied, or an earlier step need not make it. One that a person typed should be there. */
function mistypedFolder(loop: Loop, { facts: { hank, inputs }, snapshot }: Files): string | undefined {
  const { each = "" } = loop.ci;
  const base = baseOf(each);
  const isIn = (value: string): boolean => value !== "" && `/${each}/`.includes(`/${value}/`);
  const param = hank.params.find(({ value, isDefault }) => !isDefault && isIn(value));
  const isInput = base.startsWith(IN_DATA) || (hank.steps[0] === loop && base !== "" && base !== DATA_DIR_NAME);
  if (!param || !isInput || entryAt(snapshot, inWorkspace(base))) return undefined;
  if (Object.keys(inputs.hashes).some((path) => `${path}/`.startsWith(`${base}/`))) return undefined;
  return `there is no "${base}", so check the parameter "${param.name}"`;
}

/** An empty loop is often right. It is not where one of these globs, which are easily taken for it, has items. */
function corrections(each: string, { facts, snapshot }: Files): { glob: string; advice: string }[] {
  const inner = normalised(each.replace(new RegExp(`^(${DATA_DIR_NAME}|<%DATA_DIR%>)/`), ""));
  const folder = baseOf(inner);
  // An earlier step that made the folder and left it empty has said that there is no item.
  const isMade = each === inner && folder !== "" && entryAt(snapshot, inWorkspace(folder)) !== undefined;
  const orElse = each === inner && folder !== "" ? `; if no item is right, have an earlier step make ${folder}/` : "";
  const fromCheckout =
    facts.dataPath && inner.startsWith(`${facts.dataPath}/`) ? inner.slice(facts.dataPath.length) : [];
  const inData = (isMade ? [] : [inner, fromCheckout].flat()).map((glob) => posix.join(DATA_DIR_NAME, glob));
  const inside = [each, ...inData].map((glob) => `${glob}/**`);
  return [
    ...inData.map((glob) => ({ glob, advice: `for the files in the data, write "${glob}"${orElse}` })),
    ...(folder ? [{ glob: inner, advice: `for the files in the workspace, write "${inner}"` }] : []),
    ...inside.map((glob) => ({ glob, advice: `a folder is no item; for the files in those folders, write "${glob}"` })),
  ];
}

export function refuseMistakes(passedOver: EmptyLoop[]): void {
  const mistake = passedOver.find(({ remedy }) => remedy !== undefined);
  if (mistake) throw new UserError(mistake.message, mistake.remedy);
}

/** The loops that a cursor has yet to reach, as they would begin if no step before them wrote anything. */
function loopsAhead(cursor: Cursor): { loop: Loop; stepIndex: number; start: Cursor }[] {
  return cursor.facts.hank.steps.flatMap((loop, stepIndex) => {
    const isAhead = cursor.place !== undefined && stepIndex > cursor.place.stepIndex;
    if (!isAhead || loop.type !== "loop" || loop.ci.each === undefined) return [];
    return { loop, stepIndex, start: cursor.jumpTo(stepIndex) };
  });
}

/** No step can change the items in the data, so what is wrong with those is said before any step is paid for. */
export function checkItemsInData(cursor: Cursor, until: Until | undefined): void {
  for (const { loop, stepIndex, start } of loopsAhead(cursor)) {
    if (!normalised(loop.ci.each ?? "").startsWith(IN_DATA) || (until && stepIndex > until.place.stepIndex)) continue;
    const items = (start.place?.within === loop && start.items) || [];
    refuseMistakes(start.passedOver.filter((empty) => empty.loop === loop));
    const refusal = refusalOf(loop, items);
    if (refusal) throw refusal;
    if (until?.place.within === loop) iterationOf(until, items);
  }
}

/** For a plan. A loop that it has not got to may yet be given its items by an earlier step. */
export function warningsOfItems(cursor: Cursor): string[] {
  const warnings = (loops: EmptyLoop[], condition: string): string[] =>
    loops.flatMap(({ message, remedy }) => (remedy ? `${condition}the run would stop: ${message}; ${remedy}` : []));
  const ahead = loopsAhead(cursor).flatMap(({ loop, start }) => start.passedOver.filter((one) => one.loop === loop));
  return [...warnings(cursor.passedOver, ""), ...warnings(ahead, "unless an earlier step writes an item, ")];
}
