/** What `hank diff` reads of one run. */
import { posix } from "node:path";
import { asFile } from "../../base/git/tree.js";
import type { Review } from "../../github/review/finding.js";
import { BRANCH } from "../../store/checkpoint/format.js";
import type { Store } from "../../store/checkpoint/store.js";
import { type CodonState, type CodonStatus, writtenId } from "../codon-state.js";
import { gatherContents, gatherReview } from "../findings.js";
import { type FullFigures, fullFiguresOn } from "../full-figures.js";
import { type FileContent, readContent } from "../handoffs.js";
import { definitionOf, type RunState } from "../run-state.js";
import { codonsOf } from "../steps.js";
import { verdictOf } from "../verdict.js";

export interface SideFacts extends FullFigures {
  execution: string;
  run: number;
  verdict: string;
  rehearsal: boolean;
  params: Record<string, string>;
}

export interface CodonFacts extends FullFigures {
  id: string;
  status: CodonStatus;
  model: string;
}

export interface ComparedFile {
  /** Equal for equal contents. */
  id: string;
  read(): Promise<FileContent | undefined>;
}

export interface ComparedCodon {
  facts: CodonFacts;
  item?: string;
  /** By path on the branch, as are all files here. */
  handoffs: Map<string, ComparedFile>;
  outputs: string[];
  finalMessage: string;
  findingsFile?: string;
  review?: Review;
}

export interface ComparedRun {
  facts: SideFacts;
  /** In the hank's order. An iteration goes by its item, since its number changes when another item comes or goes. */
  codons: Map<string, ComparedCodon>;
  outputs: Map<string, ComparedFile>;
  withheld: string[];
}

export async function readRun(execution: string, store: Store, state: RunState): Promise<ComparedRun> {
  const tip = store.line.at(-1)?.sha ?? "";
  const figuresOf = fullFiguresOn(store.line);
  const fileAt = (commit: string, path: string, id: string): [string, ComparedFile] => [
    path,
    { id, read: () => readContent(store, commit, path) },
  ];
  const reviewBy = (codon: CodonState): Promise<Review | undefined> =>
    gatherReview({ store, state: { ...state, codons: new Map([[codon.id, codon]]) } });

  const codons = new Map<string, ComparedCodon>();
  for (const codon of codonsOf(state)) {
    const { id, status, model, loop, checkpoint = tip, finalMessage = "" } = codon;
    const findings = definitionOf(state, codon)?.findings;
    codons.set(loop?.item === undefined ? id : `${writtenId(codon)}\0${loop.item}`, {
      facts: { id, status, model, ...figuresOf([codon]) },
      item: loop?.item,
      handoffs: new Map(
        codon.handoffs.map(({ path, blob }) => fileAt(checkpoint, `${BRANCH.workspace}/${path}`, blob)),
      ),
      outputs: codon.outputs.map((path) => `${BRANCH.output}/${path}`),
      finalMessage,
      findingsFile: findings && posix.join(BRANCH.workspace, findings),
      review: findings ? await reviewBy(codon) : undefined,
    });
  }

  const listed = await store.listFiles(tip, BRANCH.output);
  const patch = asFile(await store.history.find(tip, BRANCH.patch));
  return {
    facts: {
      execution,
      run: state.run,
      verdict: verdictOf(state, { ...(await gatherContents({ store, state })), isStored: true }).title,
      rehearsal: state.rehearsal,
      params: Object.fromEntries(state.params?.map(({ name, value }) => [name, value]) ?? []),
      ...figuresOf(state.codons.values()),
    },
    codons,
    outputs: new Map([
      ...listed.map(({ path, blob }) => fileAt(tip, `${BRANCH.output}/${path}`, blob)),
      ...(patch ? [fileAt(tip, BRANCH.patch, patch.id)] : []),
    ]),
    withheld: (await store.history.withheld(tip)).map(({ path }) => path),
  };
}
