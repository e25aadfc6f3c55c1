import { explainFullDisk } from "../checkpoint/disk-faults.js";
import { openStore } from "../checkpoint/open.js";
import type { Store } from "../checkpoint/store.js";
import { systemClock as clock } from "../engine/clock.js";
import { realPathOf } from "../files/repository.js";
import { requireGit } from "../git/installed.js";
import { layoutAt } from "../layout.js";
import { lockExecution } from "../workspace/lock.js";
import type { Execution, ExecutionOptions } from "./execution.js";
import { unwrittenEvents } from "./history.js";
import { Journal } from "./journal.js";
import { run } from "./run.js";
import type { Session } from "./session.js";
import { acknowledge, steer } from "./steer.js";

export function openExecution(options: ExecutionOptions): Promise<Execution> {
  return open(options).catch(explainFullDisk);
}

async function open(options: ExecutionOptions): Promise<Execution> {
  const { host, secrets, remote, startNew } = options;
  requireGit(host.env);
  const layout = layoutAt(realPathOf(options.dir));
  const lock = await lockExecution(layout);
  let store: Store | undefined;
  try {
    store = await openStore({ layout, host, secrets, remote, startNew });
    const tip = store.line.at(-1);
    const state = tip && (await store.readState(tip.sha));
    const journal = await Journal.open(layout.journalFile, store, secrets, clock, await unwrittenEvents(store));
    const [runId, attempt] = state?.run.order ?? [0, 0];
    const order = options.order ?? [runId, attempt + 1];
    return expose({ host, layout, store, journal, secrets, clock, hasRemote: !!remote, order, state }, lock.release);
  } catch (error) {
    await store?.close();
    lock.release();
    throw error;
  }
}

function expose(session: Session, unlock: () => void): Execution {
  const { layout, store, journal } = session;
  return {
    layout,
    store,
    get state() {
      return session.state;
    },
    subscribe: (listener) => journal.subscribe(listener),
    steer: (command, origin = {}) => steer(session, command, origin),
    acknowledge: (commentId) => acknowledge(session, commentId),
    run: (options) => run(session, options).catch(explainFullDisk),
    async close() {
      try {
        await store.close();
      } finally {
        journal.close();
        unlock();
      }
    },
  };
}
