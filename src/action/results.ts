import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { restoreCommand } from "../checkpoint/branches.js";
import { BRANCH } from "../checkpoint/format.js";
import type { PushFault } from "../checkpoint/store.js";
import { redactJson } from "../gate/secrets.js";
import { codonsOf, type Hank } from "../hank/hank.js";
import { type Finding, gatherFindings } from "../report/findings.js";
import { writeReport } from "../report/html/write.js";
import { toResult } from "../report/result.js";
import type { Execution } from "../run/execution.js";
import { messageOf } from "../user-error.js";
import { openInside } from "../workspace/confined-files.js";
import { DIFF_FILE } from "../workspace/layout.js";
import { compilePatterns } from "../workspace/patterns.js";
import { selectFiles, walk } from "../workspace/select.js";
import { type ArtifactSource, artifactName, stageFiles } from "./artifact.js";
import type { Step } from "./step.js";
import type { Watch } from "./watch.js";

const ANNOTATIONS_A_LEVEL = 10;
const NAMES_SHOWN = 20;

export interface FinishedRun {
  hank: Hank;
  execution: Execution;
  watch: Watch;
  /** From `reserveArtifact`. */
  dir: string;
  ref?: string;
  pushFault?: PushFault;
}

/** Names the artifact before it is filled, so that the upload step takes whatever is there if we are killed. */
export function reserveArtifact({ inputs, runner, scratchDir }: Step, slug: string): string {
  const dir = join(scratchDir, "artifact");
  mkdirSync(dir);
  if (inputs.artifact) runner.setOutputs({ "artifact-name": artifactName(slug), "artifact-path": dir });
  return dir;
}

/** Writes what a run leaves behind. Each part fails alone, and the most precious comes first. */
export async function saveResults(step: Step, run: FinishedRun): Promise<void> {
  const parts = {
    "checkpoints.bundle": saveBundle,
    "result.json": saveResult,
    "changes.patch": savePatch,
    "the run's files": saveFiles,
    "report.html": saveReport,
  };
  for (const [name, save] of Object.entries(parts)) {
    await save(step, run).catch((error) => run.watch.note({ message: `could not save ${name}: ${messageOf(error)}` }));
  }
}

async function saveBundle({ inputs }: Step, { execution, watch, dir, ref, pushFault }: FinishedRun): Promise<void> {
  if (!pushFault || !ref) return;
  watch.unlinkCheckpoints();
  if (!inputs.artifact) return;
  await execution.store.writeBundle(join(dir, "checkpoints.bundle"));
  if (watch.isSuperseded()) return;
  watch.note({
    message: "the checkpoints that could not be pushed are in the artifact, as checkpoints.bundle",
    remedy: `to go on from them, run this in a clone, then re-run the job: ${restoreCommand(ref)}`,
  });
}

async function saveResult({ runner, secrets }: Step, { watch, dir }: FinishedRun): Promise<void> {
  const file = join(dir, "result.json");
  writeFileSync(file, `${JSON.stringify(redactJson(toResult(watch.state), secrets), null, 2)}\n`);
  runner.setOutputs({ "result-file": file });
}

async function saveReport({ runner, secrets }: Step, { execution, watch, dir }: FinishedRun): Promise<void> {
  const file = join(dir, "report.html");
  await writeReport({ store: execution.store, layout: execution.layout, state: watch.state, secrets, file });
  runner.setOutputs({ "report-file": file });
}

async function savePatch({ inputs }: Step, { execution: { store }, dir }: FinishedRun): Promise<void> {
  const tip = store.line.at(-1)?.sha;
  const patch = inputs.artifact && tip && (await store.readFile(tip, BRANCH.patch, Number.POSITIVE_INFINITY));
  if (patch) writeFileSync(join(dir, BRANCH.patch), patch.content);
}

async function saveFiles({ inputs, secrets }: Step, run: FinishedRun): Promise<void> {
  if (!inputs.artifact) return;
  const withheld = await stageFiles(run.dir, await sourcesOf(run), secrets);
  if (withheld.length === 0) return;
  const more = withheld.length > NAMES_SHOWN ? ` and ${withheld.length - NAMES_SHOWN} more` : "";
  run.watch.note({
    message: `withheld from the artifact for holding a secret: ${withheld.slice(0, NAMES_SHOWN).join(", ")}${more}`,
  });
}

/** From the disk, which also has the files that were too large for the branch. */
async function sourcesOf({ hank, execution: { layout, store } }: FinishedRun): Promise<ArtifactSource[]> {
  const whole = (root: string, into: string): ArtifactSource => {
    const paths = walk(root).flatMap(({ path, kind }) => (kind === "file" ? [path] : []));
    return { root, paths, into };
  };

  const tip = store.line.at(-1)?.sha;
  const saved = tip ? (await store.listFiles(tip, BRANCH.workspace)).map(({ path }) => path) : [];
  const patterns = compilePatterns(codonsOf(hank).map((codon) => codon.checkpointedFiles));
  const paths = [...new Set([...saved, ...selectFiles(layout.agentRoot, patterns)])];
  return [
    whole(layout.archiveDir, "rigArchive"),
    whole(layout.outputDir, "output"),
    { root: layout.agentRoot, paths, into: "workspace" },
    { root: dirname(layout.manifestFile), paths: [basename(layout.manifestFile)], into: "" },
    whole(layout.transcriptsDir, "transcripts"),
    whole(join(layout.sentinelsDir, "outputs"), "sentinels"),
  ];
}

/** As many as GitHub shows. */
export async function findingsOf({ hank, execution: { layout, store }, watch }: FinishedRun): Promise<Finding[]> {
  if (!codonsOf(hank).some((codon) => codon.ci.findings)) return [];
  const patch = await openInside(layout.agentRoot, DIFF_FILE);
  const diff = await patch?.readFile("utf8").finally(() => patch.close());
  const { findings, problems } = await gatherFindings({ store, state: watch.state, diff });
  for (const message of problems) watch.note({ message });
  return ["error", "warning", "notice"].flatMap((level) =>
    findings.filter(({ severity }) => severity === level).slice(0, ANNOTATIONS_A_LEVEL),
  );
}
