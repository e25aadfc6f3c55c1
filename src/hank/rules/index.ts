import type { FileFlow, Finding } from "../diagnostic.js";
import type { Draft } from "../draft.js";
import { type Flow, handoffsOf, traceFlow } from "../flow/flow.js";
import { checkArchiveGlobs } from "./archive-globs.js";
import { checkArchiveReads } from "./archive-reads.js";
import { checkBudgets } from "./budgets.js";
import { checkCarry } from "./carry.js";
import { checkContinuation } from "./continuation.js";
import { checkCopyTrees } from "./copy-trees.js";
import { checkDeciding } from "./deciding.js";
import { checkEnvironment } from "./environment.js";
import { checkExpects } from "./expects.js";
import { checkHandoffs } from "./handoffs.js";
import { checkModels } from "./models.js";
import { checkNetwork } from "./network.js";
import { checkOrigin } from "./origin.js";
import { checkParams } from "./params.js";
import { checkPlaceholders } from "./placeholders.js";
import { checkPrompts } from "./prompts.js";
import { checkRigs } from "./rigs.js";
import { checkSentinels } from "./sentinels.js";
import { checkSidecar } from "./sidecar.js";
import { checkStructure } from "./structure.js";
import { checkToolkit } from "./toolkit.js";

const FAMILIES: ((draft: Draft, flow: Flow) => Iterable<Finding>)[] = [
  checkStructure,
  checkPrompts,
  checkParams,
  checkPlaceholders,
  checkModels,
  checkRigs,
  checkCopyTrees,
  checkContinuation,
  checkBudgets,
  checkSentinels,
  checkHandoffs,
  checkArchiveReads,
  checkArchiveGlobs,
  checkSidecar,
  checkDeciding,
  checkCarry,
  checkToolkit,
  checkNetwork,
  checkExpects,
  checkEnvironment,
  checkOrigin,
];

export function checkDraft(draft: Draft): { findings: Finding[]; handoffs: FileFlow[] } {
  const flow = traceFlow(draft);
  const findings = [
    ...draft.findings,
    ...draft.files.breaches,
    ...FAMILIES.flatMap((check) => [...check(draft, flow)]),
  ];
  return { findings, handoffs: handoffsOf(flow) };
}
