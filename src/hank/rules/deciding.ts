/** What can be said of `if`, `until` and `attach` before a run. */
import { posix } from "node:path";
import { compilePatterns } from "../../base/files/patterns.js";
import { DATA_DIR_NAME, DIFF_FILE, META_FILE, PREVIOUS_DIR } from "../../base/layout.js";
import type { Finding } from "../diagnostic.js";
import { continues, type Draft, type DraftCodon, ifOf, lastCodonOf } from "../draft.js";
import { baseOf } from "../flow/pattern-index.js";
import { AGENT_OPTIONS } from "../hank.js";
import { quote } from "../wording.js";

export function* checkDeciding({ codons, loops, sidecar }: Draft): Generator<Finding> {
  for (const codon of codons) {
    yield* ifOf(codon) === false ? checkScript(codon) : checkAttached(codon, sidecar);
    yield* checkContinued(codon);
  }
  for (const { codons: body, endsOnContext, label } of loops) {
    const at = body[0]?.ci?.get("if").name;
    if (!at || !endsOnContext || body.some((codon) => ifOf(codon) === undefined)) continue;
    const message = `no agent of ${label} is sure to start, so its context may never fill and the loop never end`;
    yield { rule: "loop-needs-limit", at, message, hint: 'end the loop with an "iterationLimit"' };
  }
}

function* checkScript({ ci, field, label }: DraftCodon): Generator<Finding> {
  if (!ci) return;
  const related = { at: ci.get("if"), message: "this makes it a script step" };
  for (const { value, key, name } of [...AGENT_OPTIONS.map((option) => ci.get(option)), field.get("sentinels")]) {
    if (!value) continue;
    const message = `${quote(key)} has no effect on ${label}, which starts no agent`;
    yield {
      rule: "script-step-option",
      at: name,
      message,
      hint: "remove it, or move it to a codon with an agent",
      related,
    };
  }
}

/** A codon that continues and starts no agent passes its conversation on. A fresh one has none to pass. */
function* checkContinued(codon: DraftCodon): Generator<Finding> {
  const previous = lastCodonOf(codon.previous ?? (codon.field.key === 0 ? codon.loop?.previous : undefined));
  if (!continues(codon) || !previous?.ci || continues(previous) || ifOf(previous) === undefined) return;
  const starts = ifOf(previous) === false ? "starts no agent" : "may start no agent";
  yield {
    rule: "continue-after-if",
    at: codon.field.get("continuationMode"),
    message: `${codon.label} continues ${previous.label}, which ${starts} and then leaves no conversation`,
    hint: `start ${codon.label} fresh, or write its prompt so that it can stand alone`,
    related: { at: previous.ci.get("if"), message: "this decides" },
  };
}

function* checkAttached({ ci, loop, label }: DraftCodon, sidecar: Draft["sidecar"]): Generator<Finding> {
  const reads = ci?.get("reads").isAbsent ? loop?.ci?.get("reads") : ci?.get("reads");
  if (!ci || !reads?.value || ci.value?.trackReads || loop?.ci?.value?.each?.startsWith(DATA_DIR_NAME)) return;
  const patterns = reads.strings().map(({ value }) => value);
  if (patterns.some((pattern) => pattern.includes("<%"))) return;
  const { matches, reaches } = compilePatterns([patterns]);
  const dirs = [DATA_DIR_NAME, ...(sidecar?.value?.carry ? [PREVIOUS_DIR] : [])];
  for (const at of ci.get("attach").strings()) {
    const path = posix.normalize(at.value).replace(/\/$/, "");
    const isInput = dirs.some((dir) => `${path}/`.startsWith(`${dir}/`)) || path === DIFF_FILE || path === META_FILE;
    if (!isInput || path.includes("<%")) continue;
    // Of a glob, only the directory that it starts from is known. `reads` may name a file as it is in the data.
    const known = baseOf(path);
    const names = [known, known.replace(`${DATA_DIR_NAME}/`, "")];
    if (known === DATA_DIR_NAME ? patterns.length > 0 : names.some((name) => matches(name) || reaches(name))) continue;
    yield {
      rule: "attach-hidden",
      at,
      message: `${label} attaches ${quote(at.value)}, which its "reads" hides`,
      hint: 'list it in "reads" too',
      related: { at: reads.name, message: "all that its agent may see" },
    };
  }
}
