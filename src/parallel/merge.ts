import { lstatSync, mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { type Entry, entriesOf } from "../checkpoint/entries.js";
import { BRANCH } from "../checkpoint/format.js";
import type { Manifest } from "../checkpoint/history.js";
import type { CodonRecord } from "../checkpoint/state.js";
import type { Checkpoint } from "../checkpoint/store.js";
import { FINISHING_KIND } from "../engine/codon.js";
import { cover } from "../engine/coverage.js";
import { announceIteration } from "../engine/deliver.js";
import { archivingAfter, type Place } from "../engine/plan.js";
import { replayRig } from "../engine/replay-rig.js";
import { makeParentsInside, removeInside, removeTree, statInside } from "../files/confined-files.js";
import { folderOf } from "../workspace/archive.js";
import { DIRECTORY, type LaneChanges } from "../workspace/lane-copy.js";
import { copyWritable } from "../workspace/tree-copy.js";
import { Claims } from "./claims.js";
import { type Iteration, type LoopRun, placesOf } from "./parallel.js";
import { outputsIn, type Result, resultOf } from "./result.js";

interface Source extends Result {
  iteration: Iteration;
  archived: Manifest["entries"];
}

/**
 * Plays finished iterations onto the live line, codon by codon, with the commits that a run in sequence would have
 * made. Archiving and naming outputs happen here, so an iteration can be reused under another number.
 */
export class Merger {
  private readonly claims: Claims;

  /** `clockMs` is each codon's part of the time that the loop took. */
  constructor(
    private readonly run: LoopRun,
    private readonly clockMs: number,
  ) {
    this.claims = new Claims(run.loop, run.context.workspace);
  }

  async merge(index: number, iteration: Iteration, endsLoop: CodonRecord["endsLoop"]): Promise<void> {
    const { workspace, recorder, ceilings } = this.run.context;
    const result = await resultOf(workspace.layout, recorder.store, iteration);
    const archived = (await recorder.store.readManifest(iteration.lane.tip)).entries;
    for (const { archivePath } of archived) result.changes.delete(archivePath);
    await this.claims.add(index, result.changes);

    const entries = entriesOf(iteration.line);
    for (const place of placesOf(this.run, index)) {
      const entry = entries[place.bodyIndex];
      if (!entry || ceilings.stop) return;
      const last = entry === entries.at(-1) ? { endsLoop } : undefined;
      await this.mergeCodon(place, entry, { ...result, iteration, archived }, last);
    }
  }

  private async mergeCodon(
    place: Place,
    entry: Entry,
    source: Source,
    last?: Pick<CodonRecord, "endsLoop">,
  ): Promise<void> {
    const { context, cursor } = this.run;
    const { hank, workspace, recorder, ceilings, emit } = context;
    const { finished, commits } = entry;
    if (!finished) return;
    let laid = entry.base;
    const lay = async (commit: Checkpoint): Promise<void> => {
      await recorder.store.writeChanges(laid.sha, commit.sha, BRANCH.workspace, workspace.layout.agentRoot);
      laid = commit;
    };
    recorder.state.node = place.id;
    cover(recorder.state, place.codon);

    const rig = commits.find(({ kind }) => kind === "rig-setup");
    if (rig && !source.isWhole) await replayRig(context, place);
    if (ceilings.stop) return;
    if (rig) await lay(rig);
    const rigSaved = rig && (await recorder.save("rig-setup", place, { leftOut: rig.leftOut }));

    const lane = { tip: source.iteration.lane.tip, clockMs: this.clockMs };
    const record: CodonRecord = { ...finished.record, ...last, item: place.loop?.item, lane };
    record.undelivered ||= archivingAfter(hank, place, record).length > 0 || undefined;
    await lay(finished);
    const touched = last && !record.undelivered ? this.layRest(source) : [];
    const { sha } = await recorder.save(FINISHING_KIND[record.status], place, {
      record,
      touched,
      leftOut: finished.leftOut,
    });
    emit("codon.merged", { codonId: place.id, checkpoint: sha, rigCheckpoint: rigSaved?.sha });

    if (record.undelivered) {
      const delivered = commits.find(({ kind }) => kind === "archive");
      if (delivered) await lay(delivered);
      const touched = [...(await this.copyOutputs(place, source)), ...(last ? this.layRest(source) : [])];
      const moves = source.archived.filter(({ checkpointSha }) => checkpointSha === finished.sha);
      touched.push(...(await this.archive(place, record, sha, { ...source, archived: moves })));
      await recorder.save("archive", place, { touched, leftOut: delivered?.leftOut });
    }
    announceIteration({ place, standing: cursor, emit }, record);
    cursor.advance(place, record);
  }

  private async copyOutputs({ id, bodyIndex }: Place, { dir }: Source): Promise<string[]> {
    const { workspace, emit } = this.run.context;
    const paths = await workspace.adoptOutputs(outputsIn(dir, bodyIndex));
    if (paths.length > 0) emit("outputs.copied", { codonId: id, paths });
    return paths.map((path) => `${BRANCH.output}/${path}`);
  }

  /** Puts the archived files back where the codon had them, and archives them from there. */
  private async archive(place: Place, record: CodonRecord, checkpointSha: string, source: Source): Promise<string[]> {
    const { hank, workspace, emit } = this.run.context;
    const folders: string[] = [];
    for (const archiving of archivingAfter(hank, place, record)) {
      const { kind, id } = archiving.owner;
      const moves = source.archived.filter(({ codonId }) => (codonId === this.run.loop.id) === (kind === "loop"));
      const atHand = moves.filter(({ archivePath }) => statInside(source.dir, archivePath)?.isFile());
      for (const { archivePath, sourcePath } of atHand)
        put(join(source.dir, archivePath), workspace.layout.agentRoot, sourcePath);

      const takesAll = kind === "loop" && record.endsLoop !== undefined;
      const paths = takesAll ? undefined : atHand.map(({ sourcePath }) => sourcePath);
      const moved = await workspace.archive({ ...archiving, checkpointSha, paths });
      if (takesAll || source.iteration.isReused) emit("archive.completed", { codonId: id, archivedPaths: moved.paths });
      folders.push(`${BRANCH.archive}/${folderOf(archiving.owner)}`);
    }
    return folders;
  }

  /** Whatever else the iteration changed. Returns the paths in the archive among that. */
  private layRest({ dir, changes }: Source): string[] {
    const { root, archiveDir } = this.run.context.workspace.layout;
    removeInside(
      root,
      pathsWhere(changes, (id) => id === null),
    );
    for (const path of pathsWhere(changes, (id) => id === DIRECTORY)) {
      const target = makeParentsInside(root, path, "replace");
      if (!statInside(root, path)?.isDirectory()) removeTree(target);
      mkdirSync(target, { recursive: true });
    }
    for (const path of pathsWhere(changes, (id) => id !== null && id !== DIRECTORY)) put(join(dir, path), root, path);
    return [...changes.keys()].filter((path) => path.startsWith(`${basename(archiveDir)}/`));
  }
}

function pathsWhere(changes: LaneChanges, wanted: (id: string | null) => boolean): string[] {
  return [...changes].flatMap(([path, id]) => (wanted(id) ? path : []));
}

function put(from: string, root: string, path: string): void {
  const target = makeParentsInside(root, path, "replace");
  removeTree(target);
  if (lstatSync(from).isSymbolicLink()) symlinkSync(readlinkSync(from), target);
  else copyWritable(from, target);
}
