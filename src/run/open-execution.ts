import { realPathOf } from "../base/files/locations.js";
import { requireGit } from "../base/git/installed.js";
import { layoutAt } from "../base/layout.js";
import { explainFullDisk } from "../store/checkpoint/disk-faults.js";
import { type Checkpoints, openCheckpoints } from "../store/checkpoint/open.js";
import { lockExecution } from "../workspace/lock.js";
import { systemClock } from "./engine/clock.js";
import type { Execution, ExecutionOptions } from "./execution.js";
import { unwrittenEvents } from "./history.js";
import { Journal } from "./journal.js";
import { openOlderFormat } from "./migration/open.js";
import { run } from "./run.js";
import type { ExecutionParts } from "./state.js";
import { acknowledge, keepReview, noteScore, steer } from "./steer.js";

export function openExecution(options: ExecutionOptions): Promise<Execution> {
  return open(options).catch(explainFullDisk);
}

async function open(options: ExecutionOptions): Promise<Execution> {
  const { host, secrets, remote, reuseFrom, startNew, clock = systemClock } = options;
  requireGit(host.env);
  const layout = layoutAt(realPathOf(options.dir));
  const lock = await lockExecution(layout);
  let checkpoints: Checkpoints | undefined;
  try {
    options.onLocked?.();
    checkpoints = await openCheckpoints({ layout, host, secrets, remote, reuseFrom, startNew });
    const journal = await Journal.open(
      layout.journalFile,
      checkpoints,
      secrets,
      clock,
      await unwrittenEvents(checkpoints.store),
    );
    const [runId, attempt] = checkpoints.ledger.state?.run.order ?? [0, 0];
    const order = options.order ?? [runId, attempt + 1];
    const older = await openOlderFormat({ ...checkpoints, layout, secrets }, false);
    return expose({ ...checkpoints, older, host, layout, journal, secrets, clock, order }, lock.release);
  } catch (error) {
    await checkpoints?.close();
    lock.release();
    throw error;
  }
}

function expose(parts: ExecutionParts, unlock: () => void): Execution {
  const { layout, store, ledger, upstream, journal } = parts;
  return {
    layout,
    store,
    upstream,
    get state() {
      return ledger.state;
    },
    subscribe: (listener) => journal.subscribe(listener),
    steer: (command, origin = {}) => steer(parts, command, origin),
    acknowledge: (origin) => acknowledge(parts, origin),
    noteScore: (score) => noteScore(parts, score),
    keepReview: (review) => keepReview(parts, review),
    run: (options) => run(parts, options).catch(explainFullDisk),
    async close() {
      try {
        await parts.close();
      } finally {
        journal.close();
        unlock();
      }
    },
  };
}
