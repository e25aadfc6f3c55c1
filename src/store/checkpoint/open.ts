import { rmSync } from "node:fs";
import type { Secrets } from "../../base/gate/secrets.js";
import type { Remote } from "../../base/git/git.js";
import type { Host } from "../../base/host.js";
import type { Layout } from "../../base/layout.js";
import { UserError } from "../../base/user-error.js";
import type { Checkpoint } from "./checkpoint.js";
import { withListed } from "./codon-commits.js";
import { explainFullDisk } from "./disk-faults.js";
import { DamagedHistory, shardRef } from "./format.js";
import { History } from "./history.js";
import { Ledger } from "./ledger.js";
import type { PusherOptions } from "./pusher.js";
import { outranks, writeMerge } from "./race.js";
import { branchName, Connection } from "./remote.js";
import { RemoteError } from "./remote-faults.js";
import { Repository } from "./repository.js";
import { OtherExecution, type ReuseSource } from "./source.js";
import { Store } from "./store.js";
import { Upstream } from "./upstream.js";

export interface CheckpointRemote extends Remote {
  /** A full name, such as `refs/heads/hank/pr-7/review-1a2b3c4d`. */
  ref: string;
  /** Where the branch cannot be read, go on with what is here, and let `flush` say why. Default: refuse. */
  optional?: boolean;
  /** Go on from `ref`, but push to the branch of this shard of a matrix. */
  shard?: number;
  /** Go on from `ref`, and push nothing. */
  isReadOnly?: boolean;
  /** The waits before each further try at a remote that cannot be reached. */
  retryDelaysMs?: number[];
}

export interface StoreOptions {
  layout: Layout;
  host: Pick<Host, "cwd" | "env">;
  secrets: Secrets;
  remote?: CheckpointRemote;
  reuseFrom?: ReuseSource[];
  /** Begin a new line where the stored one cannot be used. A sound one is opened as usual. */
  startNew?: boolean;
  /** Writes nothing in the execution directory, so it needs no lock. It sees the line as it was on opening. */
  readOnly?: boolean;
}

/** An execution's history: one git branch that only moves forward. */
export interface Checkpoints {
  store: Store;
  ledger: Ledger;
  upstream: Upstream;
  /** The other executions that a run may take results and answers from. An earlier one comes first. */
  sources: OtherExecution[];
  /** Waits for pushes. */
  close(): Promise<void>;
}

/** Opens an execution's checkpoints, in step with the remote. Unless `readOnly`, the caller holds the directory's lock. */
export function openCheckpoints(options: StoreOptions): Promise<Checkpoints> {
  return open(options).catch(explainFullDisk);
}

async function open(options: StoreOptions): Promise<Checkpoints> {
  const { layout, host, secrets, remote, readOnly = false } = options;
  const own = new Repository(layout.gitDir, host.env);
  const repository = readOnly && remote ? Repository.temporary(host.env, own.dir) : own;
  const sources = (options.reuseFrom ?? []).map((source) => new OtherExecution(source, host, secrets));
  const release = (): void => {
    for (const source of sources) source.close();
    repository.objects.close();
    if (repository !== own) rmSync(repository.dir, { recursive: true, force: true });
  };
  try {
    for (const source of sources) if (!source.given.optional) await source.require();
    if (!readOnly) repository.prepare();
    const history = new History(repository);
    const link = remote && (await connect(repository, history, remote, options));
    if (link && !link.remoteTip && !link.fault && !remote.shard && !readOnly && (await repository.isPartial())) {
      if (!options.startNew)
        throw new UserError(
          `the remote has no ${branchName(link.ref)}, and this directory holds only part of the branch that it fetched`,
          "run without --remote to go on here, or with --start-new (in the Action, start-new: true) to begin again",
        );
      repository.forgetBranch();
    }
    const found = await reconcile(repository, history, link?.remoteTip, options.startNew ?? false);
    const { unusable } = found;
    const line = link && remote.shard ? await follow(link, remote.ref, found.line) : found.line;
    const tip = line.at(-1)?.sha;
    if (tip && remote) repository.moveTip(tip);
    const state = tip ? await history.state(tip) : undefined;
    const ledger = new Ledger(repository, history, secrets, { line, state, unusable, readOnly });
    const upstream = new Upstream(repository, ledger, link, readOnly || remote?.isReadOnly === true);
    await upstream.fetchFiles(withListed(line).map(({ sha }) => sha));
    const close = async (): Promise<void> => {
      await upstream.close();
      release();
    };
    return { store: new Store(repository, history, ledger, upstream), ledger, upstream, sources, close };
  } catch (error) {
    release();
    throw error;
  }
}

async function connect(
  repository: Repository,
  history: History,
  remote: CheckpointRemote,
  { host, secrets }: StoreOptions,
): Promise<PusherOptions> {
  const connection = new Connection(repository, remote, host, secrets, remote.retryDelaysMs);
  const link = { repository, history, connection, ref: remote.shard ? shardRef(remote.ref, remote.shard) : remote.ref };
  try {
    return { ...link, remoteTip: await connection.retrying(() => connection.fetch(link.ref)) };
  } catch (error) {
    if (remote.optional && error instanceof RemoteError) return { ...link, fault: error.fault };
    throw error;
  }
}

/** Either side may be ahead, or they may have diverged. The result holds the commits of both. */
async function reconcile(
  repository: Repository,
  history: History,
  theirs: string | undefined,
  startNew: boolean,
): Promise<{ line: Checkpoint[]; unusable: string[] }> {
  const ours = repository.readTip();
  let tips = [ours, theirs].filter((tip) => tip !== undefined);
  if (ours && theirs) {
    if (await repository.contains(ours, theirs)) tips = [ours];
    else if (await repository.contains(theirs, ours)) tips = [theirs];
  }

  try {
    const lines: Checkpoint[][] = [];
    for (const tip of tips) lines.push(await history.verify(tip));
    if (!ours || !theirs || lines.length < 2) return { line: lines[0] ?? [], unusable: [] };
    const [winner, loser] = (await outranks(repository, history, ours, theirs)) ? [ours, theirs] : [theirs, ours];
    return { line: await history.line(await writeMerge(repository, history, winner, loser)), unusable: [] };
  } catch (error) {
    if (!(error instanceof DamagedHistory && startNew)) throw error;
    const unusable: string[] = [];
    for (const tip of tips) if (await repository.isWalkable(tip)) unusable.push(tip);
    return { line: [], unusable };
  }
}

/** A shard's line goes on from the execution's branch as it is now, and keeps what the shard pushed before. */
async function follow(link: PusherOptions, ref: string, own: Checkpoint[]): Promise<Checkpoint[]> {
  const { repository, history, connection } = link;
  const ours = own.at(-1)?.sha;
  const theirs = await connection.retrying(() => connection.fetch(ref));
  if (!theirs || (ours && (await repository.contains(ours, theirs)))) return own;
  const line = await history.verify(theirs);
  if (!ours || (await repository.contains(theirs, ours))) return line;
  return history.line(await writeMerge(repository, history, theirs, ours));
}
