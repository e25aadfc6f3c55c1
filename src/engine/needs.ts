/** Which files a codon depends on, as far as its own text and patterns tell. */

import { compilePatterns } from "../files/patterns.js";
import type { Codon, Hank } from "../hank/hank.js";
import { pathsNamedIn } from "./mentions.js";
import { rigCommandsOf } from "./plan.js";

/** A path that ends in `/` is a directory. */
export type Needs = (path: string) => boolean;

export function codonsFrom(hank: Hank, stepIndex: number): Codon[] {
  return hank.steps.slice(stepIndex).flatMap((step) => (step.type === "loop" ? step.codons : [step]));
}

export function needsOf(codon: Codon): Needs {
  const prompts = names([codon.prompt, codon.systemPrompt ?? "", codon.exhaustWithPrompt ?? ""]);
  const all = [prompts, rigNeedsOf(codon), deliveryNeedsOf(codon)];
  return (path) => all.some((needs) => needs(path));
}

export function rigNeedsOf(codon: Codon): Needs {
  return names(rigCommandsOf(codon));
}

export function deliveryNeedsOf({ outputFiles, ci }: Codon): Needs {
  const checks = names([...outputFiles.flatMap(({ beforeCopy }) => beforeCopy), ci.tasks?.verify ?? ""]);
  const outputs = selects(outputFiles.map(({ copy }) => copy));
  return (path) => checks(path) || outputs(path);
}

export function selects(lists: string[][]): Needs {
  const { matches, reaches } = compilePatterns(lists);
  return (path) => (path.endsWith("/") ? reaches(path.slice(0, -1)) : matches(path));
}

/** A text names a path by spelling it out, by naming a directory above it, or by naming something inside it. */
function names(texts: string[]): Needs {
  const text = texts.join("\n").replace(/<%\w+%>\//g, "");
  const named = pathsNamedIn(text);
  return (path) =>
    standsAlone(path, text) ||
    named.some(
      (name) => (name.endsWith("/") && path.startsWith(name)) || (path.endsWith("/") && name.startsWith(path)),
    );
}

function standsAlone(path: string, text: string): boolean {
  for (let at = text.indexOf(path); at >= 0; at = text.indexOf(path, at + 1)) {
    const before = text.slice(Math.max(0, at - 3), at).replace(/(^|[^.])\.\/$/, "$1");
    if (!/[\w./-]$/.test(before) && !/^\.?[\w-]/.test(text.slice(at + path.length, at + path.length + 2))) return true;
  }
  return false;
}
