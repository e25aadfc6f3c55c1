/** Which files a codon depends on, as far as its own text and patterns tell. */

import { compilePatterns } from "../../base/files/patterns.js";
import type { Codon, Hank } from "../../hank/hank.js";
import { fillParams, inAnyIteration } from "../../hank/placeholders.js";
import { pathsNamedIn } from "../../hank/plan/mentions.js";
import { checksOf, rigCommandsOf } from "../../hank/plan/place.js";

/** A path that ends in `/` is a directory. */
export type Needs = (path: string) => boolean;

/** What each loop and codon needs, by id, from a step of the hank on. */
export function needsFrom(hank: Hank, stepIndex: number): [id: string, needs: Needs][] {
  return hank.steps.slice(stepIndex).flatMap((step): [string, Needs][] => {
    if (step.type === "codon") return [[step.id, needsOf(step)]];
    return [
      [step.id, selects([[step.ci.each ?? ""]])],
      ...step.codons.map((codon): [string, Needs] => [codon.id, needsOf(codon)]),
    ];
  });
}

function needsOf(codon: Codon): Needs {
  const texts = [codon.prompt, codon.systemPrompt ?? "", codon.exhaustWithPrompt ?? ""];
  const prompts = names(texts.map((text) => fillParams(text, codon.params?.agent).replace(/<%ITE\w+%>/g, "*")));
  const all = [
    prompts,
    selects([codon.ci.attach?.map(inAnyIteration) ?? []]),
    rigNeedsOf(codon),
    deliveryNeedsOf(codon),
  ];
  return (path) => all.some((needs) => needs(path));
}

export function rigNeedsOf(codon: Codon): Needs {
  return names(rigCommandsOf(codon));
}

export function deliveryNeedsOf(codon: Codon): Needs {
  const checks = names(checksOf(codon));
  const outputs = selects(codon.outputFiles.map(({ copy }) => copy));
  return (path) => checks(path) || outputs(path);
}

/** Patterns start in the workspace, and never select `.git`. */
const isInReach = (path: string): boolean => !/^(\.\.|~)\/|(^|\/)\.git\/$/.test(path);

export function selects(lists: string[][]): Needs {
  const { matches, reaches } = compilePatterns(lists);
  return (path) => isInReach(path) && (path.endsWith("/") ? reaches(path.slice(0, -1)) : matches(path));
}

/** A text names a path by spelling it out, by a glob, by naming a directory above it, or by naming something inside it. */
function names(texts: string[]): Needs {
  const text = texts
    .join("\n")
    .replace(/<%\w+%>\//g, "")
    .replace(/\$HOME\//g, "~/")
    .replace(/\.\.\/(?=rigArchive)/g, "");
  const named = pathsNamedIn(text);
  const { matches } = compilePatterns([named.filter((name) => name.includes("*") && name.includes("/"))]);
  return (written) => {
    const path = written.replace(/^\.\.\/(?=rigArchive)/, "");
    const isAbove = (name: string): boolean => name.endsWith("/") && path.startsWith(name) && !path.endsWith(".git/");
    const isInside = (name: string): boolean => path.endsWith("/") && name.startsWith(path);
    return standsAlone(path, text) || matches(path) || named.some((name) => isAbove(name) || isInside(name));
  };
}

function standsAlone(path: string, text: string): boolean {
  for (let at = text.indexOf(path); at >= 0; at = text.indexOf(path, at + 1)) {
    const before = text.slice(Math.max(0, at - 3), at).replace(/(^|[^.])\.\/$/, "$1");
    if (
      !/[\w./-]$/.test(before) &&
      (path.endsWith("/") || !/^\.?[\w-]/.test(text.slice(at + path.length, at + path.length + 2)))
    )
      return true;
  }
  return false;
}
