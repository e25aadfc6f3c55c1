import { join } from "node:path";
import { Readable } from "node:stream";
import type { Turn } from "../../src/agents/harness/harness.js";
import { createSecrets } from "../../src/base/gate/secrets.js";
import { loadHank } from "../../src/hank/load.js";
import { foldEvents } from "../../src/report/fold.js";
import { toResult } from "../../src/report/result.js";
import type { Clock } from "../../src/run/engine/clock.js";
import type { ExecutionOptions, RunOptions } from "../../src/run/execution.js";
import { readHistory } from "../../src/run/history.js";
import { openExecution } from "../../src/run/open-execution.js";
import { git, scratch, type Tree, writeTree } from "./files.js";

export interface StandInTurn extends Turn {
  /** Makes one model call at this price. False where the call is refused. */
  call(usd: number): boolean;
  write(files: Tree): void;
  open(path: string): void;
}

/** The core in this process, with a function in the agent's place. Each execution directory stands for a machine. */
export function standIn(files: Tree, agent: (turn: StandInTurn) => void | Promise<void>, clock?: Clock) {
  const cwd = scratch({ "data/input.txt": "input\n", ...files });
  git(cwd, "init", "--quiet", "--bare", "origin.git");
  const ran: string[] = [];

  async function take(turn: Turn) {
    const { onEvent, layout, signal } = turn;
    ran.push(turn.run.id);
    await agent({
      ...turn,
      call(costUsd) {
        if (turn.refusal()) return false;
        const tokens = { inputTokens: 1, outputTokens: 1, cacheCreationTokens: 0, cacheReadTokens: 0 };
        onEvent({ type: "usage", modelId: "stand-in", costUsd, ...tokens });
        return true;
      },
      write: (tree) => writeTree(layout.agentRoot, tree),
      open(path) {
        const toolInput = { file_path: join(layout.agentRoot, path) };
        onEvent({ type: "action", action: "tool_use", content: "", toolName: "Read", toolInput });
      },
    });
    return { ending: signal.aborted ? "stopped" : "done", compacted: false } as const;
  }
  const harnesses = { harnessFor: () => ({ run: take, compact: take }), prepare: async () => ({ warnings: [] }) };

  return {
    cwd,
    edit: (tree: Tree) => writeTree(cwd, tree),
    async run(machine: string, options: Partial<RunOptions> = {}, opening: Partial<ExecutionOptions> = {}) {
      const host = {
        cwd,
        env: { PATH: process.env.PATH },
        bundleDir: cwd,
        stdin: Readable.from([]),
        stdout: process.stdout,
        stderr: process.stderr,
      };
      const remote = { url: join(cwd, "origin.git"), ref: "refs/heads/hank/test" };
      const execution = await openExecution({
        host,
        dir: join(cwd, machine),
        remote,
        secrets: createSecrets(),
        clock,
        ...opening,
      });
      try {
        const { hank } = loadHank(join(cwd, "h/hank.json"), { cwd, env: {} });
        const settings = {
          rehearse: false,
          startNew: false,
          workspace: "empty",
          passEnv: [],
          isolation: "off",
          writable: [],
          jobs: 4,
        } as const;
        const subject = { hank, slug: "stand-in", hankPath: "h/hank.json", data: join(cwd, "data") };
        await execution.run({ ...subject, ...settings, harnesses, signal: new AbortController().signal, ...options });
        return { ...toResult(foldEvents(await readHistory(execution.store))), ran: ran.splice(0) };
      } finally {
        await execution.close();
      }
    },
  };
}
