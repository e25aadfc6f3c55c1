import { randomUUID } from "node:crypto";
import { type EventType, type Failure, type HankEvent, warning } from "../../base/events.js";
import { wholeWords } from "../../base/gate/log.js";
import { redactJson } from "../../base/gate/secrets.js";
import { messageOf, UserError } from "../../base/user-error.js";
import { credentialProblem } from "../../hank/access.js";
import type { Sentinel } from "../../hank/hank.js";
import { createEvaluator, type Evaluator } from "./evaluator.js";
import { type FileUpdate, watchFiles } from "./file-events.js";
import type { LoaderOptions } from "./load.js";
import type { Observer } from "./observer.js";
import { openObserver } from "./open-observer.js";
import type { SentinelRequest, Sentinels } from "./sentinels.js";
import { listensTo, watchedTypes } from "./trigger.js";
import { asIfPaid } from "./volatile.js";

/** The format's events. Our own are kept back, so that a trigger on `*` pays for no more calls than its author meant. */
const PASSED_ON: ReadonlySet<string> = new Set<EventType>([
  "assistant.action",
  "tool.result",
  "token.usage",
  "codon.started",
  "codon.extended",
  "codon.completed",
  "rig.output",
  "rig.setup.completed",
  "rig.setup.failed",
  "loop.iteration.completed",
  "archive.completed",
  "info",
  "error",
]);
const DERIVED = ["file.updated", "filetree.updated"];

export async function openSentinels(options: LoaderOptions, request: SentinelRequest): Promise<Sentinels> {
  const { run, workspace, signal } = request;
  const evaluator = createEvaluator({
    launch: workspace.networkOf(run, request.emit).launch,
    seen: workspace.layout.seen,
    bundleDir: options.host.bundleDir,
    signal,
    timeLimitMs: options.codeTimeLimitMs ?? 10_000,
  });
  const { observers, failure } = await loadAll(evaluator, options, request);
  const isWanted = (type: string): boolean =>
    !failure && [...observers.keys()].some(({ trigger }) => listensTo(trigger, type));
  const files = DERIVED.some(isWanted) ? watchFiles(workspace, run.codon.checkpointedFiles) : undefined;

  const deliver = (event: HankEvent): void => {
    if (!isWanted(event.type)) return;
    const clean = { ...event, data: redactJson(asIfPaid(event).data, options.secrets) } as HankEvent;
    for (const observer of observers.values()) observer.observe(clean);
  };
  const announceFile = (data: FileUpdate): void => {
    request.emit("file.updated", { ...data, content: undefined });
    deliver({ ...envelope(), type: "file.updated", data });
  };
  const announceTree = (): void => {
    if (!files || !isWanted("filetree.updated")) return;
    deliver({ ...envelope(), type: "filetree.updated", data: { tree: files.tree() } });
  };
  const passOver = (error: unknown): undefined =>
    void warn(request, `Sentinels could not read a watched file: ${messageOf(error)}`);

  const announceExisting = async (): Promise<void> => {
    for await (const update of files?.existing() ?? []) announceFile(update);
    if (files?.tree().length) announceTree();
  };
  const pass = async (event: HankEvent): Promise<void> => {
    const update = await files?.updateFor(event).catch(passOver);
    if (update) {
      announceFile(update);
      announceTree();
    }
    deliver(event);
  };

  await announceExisting().catch(passOver);
  // Reading a file takes time, and events must stay in order.
  let passing = Promise.resolve();
  const drain = async (): Promise<void> => {
    await passing;
    await Promise.all([...observers.values()].map((observer) => observer.drain()));
  };
  return {
    failure,
    observe(event) {
      if (PASSED_ON.has(event.type)) passing = passing.then(() => pass(event));
    },
    drain,
    async close() {
      await drain();
      for (const observer of observers.values()) await observer.unload();
      observers.clear();
      await evaluator.close();
    },
  };
}

async function loadAll(
  evaluator: Evaluator,
  options: LoaderOptions,
  request: SentinelRequest,
): Promise<{ observers: Map<Sentinel, Observer>; failure?: Failure }> {
  const observers = new Map<Sentinel, Observer>();
  for (const sentinel of request.run.codon.sentinels) {
    const { id, model } = sentinel;
    const skip = (message: string, remedy?: string): void =>
      warn(request, `Sentinel "${id}" is skipped: ${message}${remedy ? `; ${remedy}` : ""}.`);
    if (request.replayed && !request.replayed.includes(id)) continue;
    const noKey = !request.replayed && credentialProblem(model, options.host.env, { kind: "sentinel" });
    if (noKey) {
      skip(noKey.message);
      continue;
    }
    try {
      observers.set(sentinel, await openObserver(sentinel, evaluator, options, request));
      warnOfSilentTypes(sentinel, request);
    } catch (error) {
      if (request.signal.aborted) break;
      const remedy = error instanceof UserError ? error.remedy : undefined;
      const cause = wholeWords(messageOf(error), 500);
      if (sentinel.failCodonIfNotLoaded) {
        const message = `Sentinel "${id}" could not load: ${cause}`;
        return { observers, failure: { type: "sentinel-load-failure", retriable: false, message, remedy } };
      }
      skip(cause, remedy);
    }
  }
  return { observers };
}

function warnOfSilentTypes({ id, trigger }: Sentinel, request: SentinelRequest): void {
  const silent = watchedTypes(trigger).filter(
    (type) => type !== "*" && !PASSED_ON.has(type) && !DERIVED.includes(type),
  );
  if (silent.length > 0)
    warn(request, `Sentinel "${id}" waits for ${silent.join(", ")}, which sentinels are never sent.`);
}

function warn({ emit, run }: SentinelRequest, message: string): void {
  emit("error", warning(message.trim(), run.id));
}

function envelope(): Pick<HankEvent, "id" | "timestamp"> {
  return { id: randomUUID(), timestamp: new Date().toISOString() };
}
