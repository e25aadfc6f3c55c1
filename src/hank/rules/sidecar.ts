import { grouped } from "../../base/format.js";
import type { Finding } from "../diagnostic.js";
import type { Field } from "../document.js";
import { continues, type Draft, type DraftCodon, type DraftLoop, type DraftStep, lastCodonOf } from "../draft.js";
import type { Flow } from "../flow/flow.js";
import { LIMITS } from "../limits.js";
import { leavesWorkspace, TO_ARCHIVE } from "../placeholders.js";
import type { StepOptions } from "../schema/sidecar.js";
import type { Spot } from "../source.js";
import { parseMcpTool } from "../toolkit.js";
import { didYouMean, quote } from "../wording.js";
import { expectedFiles } from "./expects.js";
import { ignoreProblem } from "./ignorable.js";

const CODON_ONLY = [
  "if",
  "attach",
  "approval",
  "revise",
  "handoff",
  "expects",
  "trackReads",
  "tools",
  "mcpServers",
  "skills",
  "replayRig",
  "reuse",
  "tasks",
  "findings",
  "unreviewed",
  "threads",
  "posts",
] as const;
const LOOP_ONLY = ["parallel", "each", "until"] as const;

const TOOLS = "Agent Bash Edit Glob Grep LS NotebookEdit Read WebFetch WebSearch Write".split(" ");
const PI_SPELLINGS = "read bash edit write grep find ls".split(" ");

export function* checkSidecar(draft: Draft, flow: Flow): Generator<Finding> {
  const { sidecar, codons, loops } = draft;
  if (!sidecar) return;
  for (const at of sidecar.get("ignore").strings()) {
    const problem = ignoreProblem(at.value);
    if (problem) yield { rule: "sidecar-ignore-invalid", at, ...problem };
  }
  for (const at of sidecar.get("carry").strings()) yield* checkPath(at.value, at);
  yield* checkIds(draft, sidecar.get("steps").entries());
  for (const step of [...loops, ...codons]) if (step.ci) yield* checkOptions(step, step.ci);
  for (const loop of loops) if (loop.ci) yield* checkLoop(loop, loop.ci);
  yield* checkArchiveUse(flow);
  yield* checkChains(draft);
}

function* checkIds({ root, steps, codons, loops }: Draft, entries: Field<unknown>[]): Generator<Finding> {
  const ids = new Set([...loops, ...codons].map(({ id }) => id));
  const isWhole = (read: unknown[], written?: unknown[]): boolean => read.length === written?.length;
  // A step that could not be read may be the one that is meant.
  if (ids.has(undefined) || !isWhole(steps, root.value?.hank)) return;
  if (!loops.every(({ codons, field }) => isWhole(codons, field.value?.codons))) return;
  for (const { key, name } of entries.filter((entry) => !ids.has(String(entry.key)))) {
    const hint = didYouMean(String(key), ids as Set<string>) ?? 'use the "id" of a codon or loop, or remove the entry';
    yield { rule: "sidecar-unknown-step", at: name, message: `the hank has no step ${quote(key)}`, hint };
  }
}

function* checkPath(path: string, at: Spot): Generator<Finding> {
  if (!leavesWorkspace(path)) return;
  const hint = 'write a relative path with forward slashes, and with no ".." or ".git" in it';
  yield { rule: "sidecar-path-unsafe", at, message: `${quote(path)} is not a path inside the workspace`, hint };
}

function* checkOptions(step: DraftStep, options: Field<StepOptions>): Generator<Finding> {
  for (const key of step.kind === "loop" ? CODON_ONLY : LOOP_ONLY) {
    if (options.value?.[key] === undefined) continue;
    const home = step.kind === "loop" ? "one of its codons" : (step.loop?.label ?? "a loop");
    const message = `${quote(key)} does not apply to the ${step.kind} ${step.label}`;
    yield { rule: "sidecar-wrong-step", at: options.get(key).name, message, hint: `set it on ${home}` };
  }
  const tasks = options.get("tasks");
  const paths = [
    options.get("handoff"),
    options.get("findings"),
    options.get("unreviewed"),
    options.get("posts").get("file"),
    options.get("each"),
    tasks.get("file"),
    options.get("reads"),
  ];
  const named = paths.flatMap((field) => field.strings()).map((at) => ({ path: at.value, at }));
  const attached = options
    .get("attach")
    .strings()
    .map((at) => ({ path: at.value.replace(TO_ARCHIVE, ""), at }));
  for (const { path, at } of [...named, ...attached, ...expectedFiles(step)]) yield* checkPath(path, at);
  if (step.kind === "loop") return;
  for (const option of [options.get("threads"), options.get("unreviewed")]) {
    if (!option.value || !options.get("findings").isAbsent) continue;
    const message = `${quote(option.key)} does not apply to ${step.label}, which has no "findings"`;
    yield { rule: "sidecar-wrong-step", at: option.name, message, hint: 'set it on the codon that has "findings"' };
  }
  const posts = options.get("posts");
  if (posts.value && !posts.isDamaged && !posts.value.labels?.length && !posts.value.issues) {
    const message = `"posts" lets ${step.label} post nothing`;
    yield { rule: "sidecar-invalid", at: posts.name, message, hint: 'list its "labels", or set "issues" to 1 or more' };
  }
  for (const at of options.get("tools").strings()) {
    if (TOOLS.includes(at.value) || PI_SPELLINGS.includes(at.value) || parseMcpTool(at.value)) continue;
    const hint = didYouMean(at.value, TOOLS) ?? `the tools are ${TOOLS.join(", ")}`;
    yield { rule: "sidecar-tool-unknown", at, message: `there is no tool ${quote(at.value)}`, hint };
  }
  if (tasks.value && step.loop?.endsOnContext) {
    yield {
      rule: "tasks-with-exhaust",
      at: tasks.name,
      message: `${step.label} has tasks, which keep its context small, so the contextExceeded loop ${step.loop.label} never ends`,
      hint: "take the codon out of the loop: it works through all its tasks by itself",
    };
  } else if (tasks.value && step.field.value?.exhaustWithPrompt) {
    yield {
      rule: "tasks-with-exhaust",
      at: tasks.name,
      message: `${step.label} has tasks, which keep its context small, and "exhaustWithPrompt", which fills it`,
      hint: "remove one of them",
      related: { at: step.field.get("exhaustWithPrompt").name, message: "the follow-up prompt" },
    };
  }
}

function* checkLoop(loop: DraftLoop, options: Field<StepOptions>): Generator<Finding> {
  if (loop.endsOnContext) {
    for (const option of [options.get("parallel"), options.get("each")].filter(({ value }) => value)) {
      const message = `${quote(option.key)} needs a number of iterations, but ${loop.label} ends when its context is full`;
      yield { rule: "loop-needs-limit", at: option.name, message, hint: 'end the loop with an "iterationLimit"' };
    }
    return;
  }
  if (!options.value?.parallel) return;
  const related = { at: options.get("parallel").name, message: "the loop is parallel" };
  if ((loop.limit ?? 0) > LIMITS.parallelIterations && options.get("each").isAbsent) {
    const message = `a parallel loop may have at most ${grouped(LIMITS.parallelIterations)} iterations, not ${grouped(loop.limit ?? 0)}`;
    const at = loop.field.get("terminateOn").get("limit");
    yield { rule: "loop-needs-limit", at, message, hint: 'lower the limit, or take "parallel" off', related };
  }
  for (const codon of loop.codons) {
    if (codon.field.key === 0 && continues(codon)) {
      const message = `${codon.label} continues the iteration before, but those of ${loop.label} run side by side`;
      const at = codon.field.get("continuationMode");
      yield { rule: "parallel-continues", at, message, hint: 'make it "fresh", or take "parallel" off', related };
    }
    for (const option of [codon.ci?.get("approval"), codon.ci?.get("tasks")]) {
      if (!option?.value) continue;
      const message = `${codon.label} cannot have ${quote(option.key)}, because its iterations run side by side`;
      const hint = "move that work to a codon after the loop";
      yield { rule: "parallel-pauses", at: option.name, message, hint, related };
    }
  }
}

function* checkArchiveUse({ usages, layout }: Flow): Generator<Finding> {
  for (const { codon, archiveReferences } of usages) {
    const { loop } = codon;
    if (!loop?.ci?.value?.parallel || loop.endsOnContext) continue;
    for (const { parts, at } of archiveReferences) {
      const { step } = layout.originOf(parts);
      if (step !== loop && !(step?.kind === "codon" && step.loop === loop)) continue;
      yield {
        rule: "parallel-reads-archive",
        at,
        message: `${codon.label} reads the archive of ${loop.label}, but a parallel iteration sees nothing of the others`,
        hint: 'read it in a codon after the loop, or take "parallel" off',
        related: { at: loop.ci.get("parallel").name, message: "the loop is parallel" },
      };
    }
  }
}

/** The codons whose conversation this one takes over: the one before it and, in later iterations, its loop's last. */
function predecessorsOf(codon: DraftCodon): DraftCodon[] {
  if (!continues(codon)) return [];
  const { loop } = codon;
  const isFirstInLoop = loop && codon.field.key === 0;
  const steps = isFirstInLoop ? [loop.previous, loop.limit === 1 ? undefined : loop] : [codon.previous];
  return steps.flatMap((step) => lastCodonOf(step) ?? []);
}

function* checkChains({ codons }: Draft): Generator<Finding> {
  // A codon with no phase stays in the one before it.
  const phases = new Map<DraftCodon, string | undefined>();
  let phase: string | undefined;
  for (const codon of codons) {
    phase = codon.ci?.value?.phase ?? codon.loop?.ci?.value?.phase ?? phase;
    phases.set(codon, phase);
  }
  for (const codon of codons) {
    const at = codon.field.get("continuationMode");
    const hint = `start ${codon.label} fresh and hand over through a file`;
    const loop = lastCodonOf(codon.previous ?? (codon.field.key === 0 ? codon.loop?.previous : undefined))?.loop;
    if (continues(codon) && loop !== codon.loop && loop?.ci?.value?.parallel) {
      const message = `${codon.label} continues the parallel loop ${loop.label}, which leaves no single conversation`;
      yield { rule: "parallel-continues", at, message, hint };
    }
    for (const previous of predecessorsOf(codon)) {
      if (previous.ci?.value?.approval) {
        yield {
          rule: "approval-in-chain",
          at: previous.ci.get("approval").name,
          message: `the run would pause after ${previous.label}, but ${codon.label} needs its conversation, which a pause loses`,
          hint,
          related: { at, message: "the conversation goes on here" },
        };
      }
      const [from, to] = [phases.get(previous), phases.get(codon)];
      if (from === undefined || to === undefined || from === to) continue;
      const message = `${codon.label} is in the phase ${quote(to)}, but continues ${previous.label} from ${quote(from)}`;
      yield { rule: "continue-across-phase", at, message, hint };
    }
  }
}
