import { mkdirSync } from "node:fs";
import { onTestFinished } from "vitest";
import { openStore, type StoreOptions } from "../../src/checkpoint/open.js";
import type { ExecutionState } from "../../src/checkpoint/state.js";
import type { SaveRequest } from "../../src/checkpoint/store.js";
import type { HankEvent } from "../../src/events.js";
import { createSecrets } from "../../src/gate/secrets.js";
import { layoutAt } from "../../src/layout.js";
import { git, scratch, type Tree, writeTree } from "./files.js";

export const REF = "refs/heads/hank/pr-7/demo-1a2b3c4d";

export const stateOf = (fields: Partial<ExecutionState> = {}): ExecutionState => ({
  version: 1,
  slug: "demo-1a2b3c4d",
  rehearsal: false,
  run: { number: 1, order: [1, 1] },
  totalCostUsd: 0,
  status: "running",
  attempts: 0,
  skips: [],
  answers: [],
  patterns: [],
  always: [],
  fingerprints: {},
  ...fields,
});

export const info = (message: string): HankEvent => ({
  id: message.slice(0, 20),
  timestamp: "2026-01-01T00:00:00.000Z",
  type: "info",
  data: { message },
});

export const remoteOf = ({ url }: { url: string }, token?: string) => ({
  url,
  token,
  ref: REF,
  retryDelaysMs: [1, 1, 1],
});

export type TestStoreOptions = Partial<StoreOptions> & { root?: string; order?: number };

/** Opens a store as it is, in a new execution directory unless `root` names one. */
export async function openTestStore({ root = scratch(), order = 1, ...options }: TestStoreOptions = {}) {
  const layout = layoutAt(root);
  const host = { cwd: root, env: { PATH: process.env.PATH } };
  const store = await openStore({ layout, host, secrets: createSecrets(), ...options });
  onTestFinished(() => store.close());
  const state = stateOf({ run: { number: order, order: [order, 1] } });
  return {
    root,
    layout,
    store,
    state,
    tip: () => store.line.at(-1)?.sha ?? "",
    git: (...args: string[]) => git(layout.gitDir, ...args),
    /** Writes files into `agentRoot`, then saves. */
    save(codonId: string, files: Tree = {}, request: Partial<SaveRequest> = {}) {
      mkdirSync(layout.agentRoot, { recursive: true });
      writeTree(layout.agentRoot, files);
      return store.save({ kind: "completed", codonId, title: "", patterns: [["**/*"]], always: [], state, ...request });
    },
    async files(sha: string, dir = "workspace") {
      return (await store.listFiles(sha, dir)).map(({ path }) => path).sort();
    },
    async read(sha: string, path: string) {
      return (await store.readFile(sha, path, 1 << 20))?.content.toString();
    },
  };
}

/** Opens a store and begins a run in it. */
export async function startTestStore(options: TestStoreOptions = {}) {
  const opened = await openTestStore(options);
  const { store, state } = opened;
  await store.note({ kind: store.line.length === 0 ? "start" : "run", title: "Demo", state });
  return opened;
}

export type TestStore = Awaited<ReturnType<typeof openTestStore>>;
