/** `<%params.NAME%>`, `<%ITEM%>` and `<%ITERATION%>`, in prompts and in the sidecar's paths. */
import type { LoopContext } from "../base/events.js";
import { escapeGlob } from "../base/files/patterns.js";
import type { Layout } from "../base/layout.js";
import type { CodonRun } from "./codon-run.js";
import type { Codon, CodonOptions } from "./hank.js";
import { PARAM_NAME } from "./params.js";
import { fillVariables } from "./prompts.js";

export const PARAM_PLACEHOLDER = new RegExp(`<%params\\.(${PARAM_NAME})%>`, "g");
const LOOP_PLACEHOLDER = /<%(ITEM|ITERATION)%>/g;

/** Whether the text is read as a glob. */
type PathChange = (path: string, isPattern: boolean) => string;

/**
 * A codon's options with each path that may hold placeholders changed. An option that is listed here is filled in wherever
 * a running codon reads it. `pathFieldsOf` in rules/placeholders.ts lists the same ones for the validator.
 */
export function mapPaths(options: CodonOptions, change: PathChange): CodonOptions {
  const { reads, handoff, attach, expects } = options;
  const pattern = (path: string): string => change(path, true);
  const schemas = Object.entries(expects?.schemas ?? {}).map(([path, schema]) => [pattern(path), schema]);
  return {
    ...options,
    ...(reads && { reads: reads.map(pattern) }),
    ...(attach && { attach: attach.map(pattern) }),
    ...(handoff && { handoff: change(handoff, false) }),
    ...(expects && {
      expects: { ...expects, files: expects.files.map(pattern), schemas: Object.fromEntries(schemas) },
    }),
  };
}

export function fillParams(text: string, values: Record<string, string> = {}): string {
  return text.replace(PARAM_PLACEHOLDER, (written, name) =>
    Object.hasOwn(values, name) ? `${values[name]}` : written,
  );
}

/** In a glob, an item such as `app/[id].tsx` stands for itself. */
export function fillIteration(text: string, loop: LoopContext | undefined, isPattern = false): string {
  const item = loop?.item !== undefined && isPattern ? escapeGlob(loop.item) : loop?.item;
  return text.replace(LOOP_PLACEHOLDER, (written, name) =>
    String((name === "ITEM" ? item : loop?.iteration) ?? written),
  );
}

/** A glob for what a path is in any iteration. */
export function inAnyIteration(path: string): string {
  return path.replace(LOOP_PLACEHOLDER, (_, name) => (name === "ITEM" ? "{*,*/**/*}" : "*"));
}

/** The codon with the paths that it has in one iteration. It is the same object if they are the same in all. */
export function codonIn(codon: Codon, loop: LoopContext): Codon {
  let differs = false;
  const ci = mapPaths(codon.ci, (path, isPattern) => {
    const filled = fillIteration(path, loop, isPattern);
    differs ||= filled !== path;
    return filled;
  });
  return differs ? { ...codon, ci } : codon;
}

/** A prompt as its agent gets it. A value is never searched for further placeholders. */
export function fillPrompt(text: string, { codon, loop }: Pick<CodonRun, "codon" | "loop">, layout: Layout): string {
  return text.replace(/<%[\w.-]+%>/g, (written) => {
    if (written.startsWith("<%params.")) return fillParams(written, codon.params?.agent);
    return written.startsWith("<%ITE") ? fillIteration(written, loop) : fillVariables(written, layout);
  });
}

/** The one way out of the workspace that `attach` may take. */
export const TO_ARCHIVE = /^!?\.\.\/(?=rigArchive(\/|$))/;

export function leavesWorkspace(path: string): boolean {
  return /^!?(\/|[a-z]:[/\\])|[\\\0]|(^!?|\/)(\.\.|\.git)(\/|$)/i.test(path);
}

/** Why a path cannot take these values, as the end of a sentence about it. */
export function problemInPath(path: string, values: Record<string, string>): string | undefined {
  const filled = fillParams(path, values);
  const pasted = [...path.matchAll(PARAM_PLACEHOLDER)].map(([, name = ""]) => values[name]).join("");
  if (filled === path) return undefined;
  // The item is filled in later, and must not find a placeholder that a value brought.
  if (/[<>\p{Cc}]/u.test(pasted)) return 'would hold "<", ">" or a control character';
  if (filled.startsWith("!") && !path.startsWith("!")) return 'would begin with "!", which excludes files';
  const inside = fillParams(path.replace(TO_ARCHIVE, ""), values);
  return /^!?$/.test(inside) || leavesWorkspace(inside) ? "would not be a path inside the workspace" : undefined;
}
