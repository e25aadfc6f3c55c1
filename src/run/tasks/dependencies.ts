// Which task waits for which.
import { wholeWords } from "../../base/gate/log.js";
import type { Box, Outline } from "./boxes.js";
import { type Dependencies, dependenciesIn, keyOf, type Reference, shapeOf } from "./numbers.js";

export type Refuse = (line: number, problem: string, remedy: string) => never;

const OWN_NUMBER = "give every task a number of its own";

interface Numbering {
  find(id: string): Box | undefined;
  /** Whether it is a task's id, or is written like one. */
  fits(id: string): boolean;
  resolve(reference: Reference, line: number): Box[];
}

export function dependencyGraph(outline: Outline, refuse: Refuse): Map<Box, Set<Box>> {
  const { boxes, lines, quotedLines } = outline;
  const numbering = numberingOf(outline, refuse);
  const graph = new Map(boxes.map((box) => [box, new Set<Box>()]));
  const owners: Box[] = [];
  for (const box of boxes) for (let line = box.line; line <= box.endLine; line++) owners[line] = box;

  for (let line = boxes[0]?.line ?? 1; line <= lines.length; line++) {
    const text = lines[line - 1] ?? "";
    const found = quotedLines.has(line) ? undefined : dependenciesIn(text);
    const owner = owners[line];
    if (!found) continue;
    if (!owner) {
      if (!isAdrift(found, line, outline, numbering)) continue;
      refuse(line, `"${wholeWords(text, 60)}" belongs to no task`, "indent it under its task");
    }
    if (found.references === "unreadable") {
      refuse(line, `cannot read "${wholeWords(text, 60)}"`, 'Name tasks by number, on one line: "_Depends on:_ 1, 2".');
    }
    for (const reference of meantAsTasks(found.references, found.claim, owner, numbering)) {
      for (const needed of numbering.resolve(reference, line)) graph.get(owner)?.add(needed);
    }
  }
  for (const box of boxes) {
    const inherited = (box.parent && graph.get(box.parent)) ?? [];
    for (const needed of inherited) if (!box.parent || !isInside(needed, box.parent)) graph.get(box)?.add(needed);
  }
  for (const box of boxes) if (box.parent) graph.get(box.parent)?.add(box);
  refuseCycles(graph, refuse);
  return graph;
}

/** A guess never refuses a list: where the words may be prose, they count only for what fits the list's numbers. */
function meantAsTasks(
  references: Reference[],
  claim: Dependencies["claim"],
  owner: Box,
  { find, fits }: Numbering,
): Reference[] {
  if (claim === "declared") return references;
  if (claim === "likely") return references.filter(([id]) => fits(id));
  const isOther = (id = ""): boolean => {
    const box = find(id);
    return box !== undefined && box !== owner && !isInside(owner, box);
  };
  return references.flat().every(isOther) ? references : [];
}

/**
 * Whether a line outside every task was meant for one. Under a heading of its own it speaks of the section, and the
 * file's order satisfies it unless it names a later task.
 */
function isAdrift(
  { references, opensLine }: Dependencies,
  line: number,
  { boxes, headingLines }: Outline,
  { find }: Numbering,
): boolean {
  if (!opensLine || references === "unreadable") return false;
  const named = references.flat().flatMap((id = "") => find(id) ?? []);
  const above = boxes.findLast((box) => box.line < line)?.line ?? 0;
  const isUnderHeading = headingLines.some((heading) => above < heading && heading <= line);
  return named.some((box) => !isUnderHeading || box.line > line);
}

function isInside(box: Box, outer: Box): boolean {
  return box.line > outer.line && box.line <= outer.endLine;
}

function numberingOf({ boxes, repeated }: Outline, refuse: Refuse): Numbering {
  const places = new Map<string, number>();
  for (const [place, box] of boxes.entries()) {
    const twin = boxes[places.get(keyOf(box.id)) ?? -1];
    if (twin) {
      refuse(box.line, `the task on line ${twin.line} is also number ${box.id}`, OWN_NUMBER);
    }
    places.set(keyOf(box.id), place);
  }
  const known = `the tasks are ${wholeWords(boxes.map(({ id }) => id).join(", "), 200)}`;
  const shapes = new Set(boxes.map(({ id }) => shapeOf(id)));
  return {
    find: (id) => boxes[places.get(keyOf(id)) ?? -1],
    fits: (id) => places.has(keyOf(id)) || shapes.has(shapeOf(id)),
    resolve([first, last = first], line) {
      const ends = [first, last].map((id) => {
        if (repeated.has(keyOf(id))) refuse(line, `several tasks are number ${id}`, OWN_NUMBER);
        return places.get(keyOf(id)) ?? refuse(line, `there is no task ${id} to depend on`, known);
      });
      return boxes.slice(Math.min(...ends), Math.max(...ends) + 1);
    },
  };
}

function refuseCycles(graph: Map<Box, Set<Box>>, refuse: Refuse): void {
  const cleared = new Set<Box>();
  const path: Box[] = [];
  const visit = (box: Box): void => {
    if (cleared.has(box)) return;
    if (path.includes(box)) {
      const cycle = [...path.slice(path.indexOf(box)), box].map(({ id }) => id).join(" -> ");
      refuse(box.line, `task ${box.id} depends on itself: ${cycle}`, "remove one of these dependencies");
    }
    path.push(box);
    for (const needed of graph.get(box) ?? []) visit(needed);
    path.pop();
    cleared.add(box);
  };
  for (const box of graph.keys()) visit(box);
}
