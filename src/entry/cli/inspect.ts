import { join, resolve } from "node:path";
import { requireGit } from "../../base/git/installed.js";
import type { Host } from "../../base/host.js";
import { gatherContents } from "../../report/findings.js";
import { foldEvents } from "../../report/fold.js";
import { toResult } from "../../report/result.js";
import { type ListedCheckpoint, renderCheckpoints, renderStatus } from "../../report/status.js";
import { readHistory } from "../../run/history.js";
import type { Checkpoint } from "../../store/checkpoint/checkpoint.js";
import { withListed } from "../../store/checkpoint/codon-commits.js";
import type { Store } from "../../store/checkpoint/store.js";
import { isLocked } from "../../workspace/lock.js";
import { noMoreThan, parse } from "./arguments.js";
import { printHelp, printJson, printLines } from "./print.js";
import { type OpenTarget, TARGET_OPTIONS, withStore } from "./target.js";
import { EXECUTION_USAGE } from "./usage.js";

const OPTIONS = { ...TARGET_OPTIONS, json: { type: "boolean" }, output: { type: "string", short: "o" } } as const;

interface InspectView extends OpenTarget {
  host: Host;
  json: boolean;
  reportFile: string;
}

const VIEWS = {
  async status({ host, store, layout, json }: InspectView): Promise<void> {
    const state = foldEvents(await readHistory(store));
    const status = isLocked(layout) && !state.end ? "running" : undefined;
    const facts = await gatherContents({ store, state });
    if (json) printJson(host, { ...toResult(state, facts), ...(status && { status }) });
    else host.stdout.write(renderStatus(state, { ...facts, isStored: status === undefined }));
  },

  async checkpoints({ host, store, json }: InspectView): Promise<void> {
    const line: ListedCheckpoint[] = [];
    for (const checkpoint of withListed(store.line))
      line.push({ ...checkpoint, task: await taskOf(store, checkpoint) });
    const checkpoints = line.map(({ sha, kind, codonId, task, time }) => ({ sha, kind, codon: codonId, task, time }));
    if (json) printJson(host, { version: 1, checkpoints });
    else host.stdout.write(renderCheckpoints(line));
  },

  async report({ host, store, layout, secrets, reportFile: file }: InspectView): Promise<void> {
    const { writeReport } = await import("../../report/html/write.js");
    await writeReport({ store, layout, state: foldEvents(await readHistory(store)), secrets, file });
    printLines(host.stdout, file);
  },
};

/** The task that a checkpoint finished, or was made in the middle of. */
async function taskOf(store: Store, { sha, kind }: Checkpoint): Promise<ListedCheckpoint["task"]> {
  if (kind !== "task" && kind !== "interim") return undefined;
  const { tasks } = await store.readState(sha);
  const task = tasks?.list.find(({ id }) => id === (tasks.current?.id ?? tasks.done.at(-1)));
  return task && { id: task.id, title: task.title };
}

export async function inspect(command: keyof typeof VIEWS, args: string[], host: Host): Promise<number> {
  const { values, positionals } = parse(command, args, OPTIONS);
  if (values.help) return printHelp(host.stdout, EXECUTION_USAGE);
  noMoreThan(0, positionals, command);
  requireGit(host.env);
  await withStore(values, host, (target) => {
    const dir = target.isTemporary ? "." : target.layout.root;
    const reportFile = resolve(host.cwd, values.output ?? join(dir, "report.html"));
    return VIEWS[command]({ ...target, host, json: values.json ?? false, reportFile });
  });
  return 0;
}
