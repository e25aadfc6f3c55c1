import { parentsOf } from "../../base/files/select.js";
import type { Finding } from "../diagnostic.js";
import type { Text } from "../document.js";
import type { Draft, DraftLoop, DraftStep } from "../draft.js";
import type { Flow } from "../flow/flow.js";
import type { Mention } from "../flow/mention.js";
import { baseOf, PatternIndex } from "../flow/pattern-index.js";
import type { Script } from "../flow/shell.js";
import { type FileUsage, mentionsOf } from "../flow/usage.js";
import { quote } from "../wording.js";
import { idleGlobs } from "./archive-globs.js";
import { archiveGlobsOf } from "./structure.js";

/** Plays the run through, and reports reads of what is in the archive by then, or of what never will be. */
export function* checkArchiveReads(draft: Draft, flow: Flow): Generator<Finding> {
  yield* checkReferences(flow);
  if (![...draft.loops, ...draft.codons].some((step) => archiveGlobsOf(step).length > 0)) return;

  const usages = new Map(flow.usages.map((usage) => [usage.codon, usage]));
  // What archives nothing has its own warning, and moves no file.
  const idle = new Set([...idleGlobs(draft, flow)].map(({ at }) => at.pointer));
  const globsOf = (step: DraftStep): Text[] => archiveGlobsOf(step).filter(({ pointer }) => !idle.has(pointer));
  const workspace = new GonePaths(draft.compat === "0.11", globsOf);
  for (const step of draft.steps) {
    const body = (step.kind === "loop" ? step.codons : [step]).flatMap((codon) => usages.get(codon) ?? []);
    // Iterations that run side by side do not see each other's archiving.
    const repeats = step.kind === "loop" && step.limit !== 1 && !step.ci?.value?.parallel;
    const isEarly = step.kind === "loop" && draft.compat === "0.11" && body.length > 1 && globsOf(step).length > 0;
    const before = workspace.misses.length;
    for (const usage of repeats ? [...body, ...body] : body) {
      workspace.run(usage);
      workspace.archive(usage.codon);
      if (isEarly && usage !== body.at(-1)) workspace.archive(step);
    }
    if (step.kind === "codon") continue;
    if (isEarly && !workspace.misses.slice(before).some(({ by }) => by === step)) yield* archivesEarly(step);
    workspace.archive(step);
  }
  yield* workspace.misses.map(toFinding);
}

interface Miss {
  reader: FileUsage;
  read: Mention;
  by: DraftStep;
  glob: Text;
}

/** Which paths are surely gone. Anything that might have made one again counts as having done so. */
class GonePaths {
  readonly misses: Miss[] = [];
  #states = new PatternIndex<Pick<Miss, "by" | "glob"> | "present">();
  readonly #known = new Set<string>();

  constructor(
    private readonly isBareNameExact: boolean,
    private readonly globsOf: (step: DraftStep) => Text[],
  ) {}

  archive(by: DraftStep): void {
    const globs = this.globsOf(by);
    const exceptions = globs.filter(({ value }) => value.startsWith("!")).map(({ value }) => value.slice(1));
    for (const glob of globs.filter(({ value }) => !value.startsWith("!"))) {
      this.#states.add(glob.value, { by, glob }, { exact: this.isBareNameExact, exceptions });
    }
  }

  run(usage: FileUsage): void {
    const { rig, prompt, afterwards, codon, texts } = usage;
    for (const script of rig) this.#script(script, usage);
    for (const mention of prompt) if (mention.verb === "writes") this.#make(mention.path);
    // A prompt that speaks of the archive may well mean a file's name in there.
    if (!texts.some((text) => text.includes("rigArchive"))) for (const mention of prompt) this.#read(mention, usage);
    for (const mention of prompt) if (mention.verb === "names") this.#make(mention.path);
    for (const { value } of codon.field.get("checkpointedFiles").strings()) this.#make(value);
    for (const script of afterwards) this.#script(script, usage);
    for (const { path } of mentionsOf(usage)) this.#known.add(path);
  }

  #script({ mentions, opaqueFrom }: Script, usage: FileUsage): void {
    for (const mention of mentions.slice(0, opaqueFrom)) {
      if (mention.verb === "writes") this.#make(mention.path);
      else this.#read(mention, usage);
    }
    if (opaqueFrom !== undefined) this.#states = new PatternIndex();
  }

  #make(path: string): void {
    this.#states.add(path, "present");
    for (const parent of parentsOf([path])) this.#states.add(parent, "present", { exact: true });
  }

  #read(read: Mention, reader: FileUsage): void {
    const state = read.verb === "reads" && !read.isHedged ? this.#states.find(read.path) : undefined;
    if (state === undefined || state === "present" || this.#states.isPartial) return;
    // A bare wildcard says nothing of which files there were.
    if (baseOf(state.glob.value) === "" && !this.#known.has(read.path)) return;
    this.misses.push({ reader, read, ...state });
  }
}

function toFinding({ reader: { codon }, read, by, glob }: Miss): Finding {
  const isOwnLoop = by === codon.loop;
  const isEarlierIteration =
    by.kind === "codon" && by.loop && by.loop === codon.loop && by.field.key >= codon.field.key;
  const mover = isEarlierIteration ? `${by.label}, in the iteration before,` : by.label;
  const folder = by.kind === "loop" ? `${by.id}-loop` : by.loop ? `${by.loop.id}-<n>/${by.id}-<n>` : by.id;
  return {
    rule: "read-after-archive",
    at: read.at,
    message: `${codon.label} will miss ${quote(read.path)}: ${mover} has moved it to the archive`,
    hint: isOwnLoop
      ? 'under 0.11 a loop archives between its codons too; move "archiveOnSuccess" to its last codon'
      : `archive it later, or read it from ../rigArchive/${folder}/`,
    related: { at: glob, message: "it is archived here" },
  };
}

function* archivesEarly(loop: DraftLoop): Generator<Finding> {
  yield {
    rule: "loop-archive-early",
    at: loop.field.get("archiveOnSuccess").name,
    message: `the loop ${loop.label} archives between its codons too, so ${loop.codons[1]?.label} will miss those files`,
    hint: 'move "archiveOnSuccess" to the loop\'s last codon, or to a codon after the loop',
  };
}

function* checkReferences({ usages, layout }: Flow): Generator<Finding> {
  // A hank that writes into the archive by hand may have any directory there.
  const writesThere =
    /(?:mkdir(?: -p)?|>) *["']?\.\.\/rigArchive\/|\b(?:cp|mv) [^;&|\n]{1,200} ["']?\.\.\/rigArchive\/[^\s;&|]*\s*(?:$|[;&|\n])/;
  const referring = usages.filter(({ archiveReferences }) => archiveReferences.length > 0);
  if (referring.some(({ texts }) => texts.some((text) => writesThere.test(text)))) return;
  const position = (step: DraftStep): number => Number(((step.kind === "codon" && step.loop) || step).field.key);
  for (const { codon, archiveReferences } of referring) {
    for (const { parts, at } of archiveReferences) {
      const { step, problem } = layout.originOf(parts);
      const subject = `${quote(`../rigArchive/${parts.join("/")}`)} cannot exist`;
      if (problem)
        yield { rule: "archive-path-unknown", at, message: `${subject}: ${problem.message}`, hint: problem.hint };
      if (!step || position(step) <= position(codon)) continue;
      const message = `${subject} yet: ${step.label} runs after ${codon.label}`;
      yield { rule: "archive-path-unknown", at, message, hint: "change the order of the steps" };
    }
  }
}
