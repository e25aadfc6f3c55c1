/** A codon's rig and agent, tried until they end for good. */
import { someOf } from "../../base/format.js";
import { DATA_DIR_NAME, type Layout } from "../../base/layout.js";
import { UserError } from "../../base/user-error.js";
import { fillPrompt } from "../../hank/placeholders.js";
import { pathsNamedIn } from "../../hank/plan/mentions.js";
import { continues, type Place } from "../../hank/plan/place.js";
import type { Exit } from "../../sandbox/launch.js";
import { Agent } from "./agent.js";
import { Checker } from "./checks.js";
import { sleep } from "./clock.js";
import type { CodonAnswers } from "./codon-answers.js";
import type { CodonEvents } from "./codon-events.js";
import type { ResultDraft } from "./draft.js";
import type { Engine } from "./engine.js";
import { askIf } from "./if-until.js";
import { describeCommand, failed, failedForGood, failedInSetup, type Outcome } from "./outcome.js";
import type { Questions } from "./question.js";
import { remedyForRig } from "./remedies.js";
import type { Spending } from "./spending.js";

/** What outlasts a codon's attempts. */
export interface CodonParts {
  place: Place;
  draft: ResultDraft;
  spending: Spending;
  answers: CodonAnswers;
  questions: Questions;
  events: CodonEvents;
}

/** How the last attempt ended, and what it left besides files. */
export interface Attempted {
  outcome: Outcome;
  conversation?: string;
  finalMessage?: string;
  exit?: Exit;
}

export async function attemptWithRetries(engine: Engine, codon: CodonParts): Promise<Attempted> {
  const { recorder, ceilings, clock } = engine;
  const { place, draft, events } = codon;
  const { onFailure, retryConfig } = place.codon;
  for (let retries = 0; ; retries++) {
    recorder.countAttempt();
    const attempted =
      (await setUp(engine, codon)) ??
      (await decide(engine, codon)) ??
      (await loadSentinels(engine, codon)) ??
      (await runWithAnswers(engine, codon));
    if (attempted.outcome.kind !== "failed") return attempted;
    const { failure } = attempted.outcome;
    if (onFailure !== "retry" || !failure.retriable || retries >= retryConfig.maxAttempts) return attempted;

    const delayMs = Math.min(failure.retryAfterMs ?? retryConfig.delayMs * 2 ** retries, retryConfig.maxDelayMs);
    events.emit("codon.retrying", { codonId: place.id, attempt: retries + 1, delayMs, failureReason: failure });
    await sleep(clock, delayMs, ceilings.signal);
    const stop = ceilings.enforce();
    if (stop) return { ...attempted, outcome: { kind: "stopped", stop } };
    await draft.rewind();
  }
}

export const isRigDone = ({ place, draft }: CodonParts): boolean =>
  place.codon.rigSetup.length === 0 || draft.result.writes.length > 0;

async function setUp(
  { workspace, files, recorder, results, ceilings, clock }: Engine,
  codon: CodonParts,
): Promise<Attempted | undefined> {
  if (isRigDone(codon)) return void (await workspace.checkCopy(codon.place));
  const { place, draft, spending, events } = codon;
  const startedAt = clock.now();
  files.showTo("rig", place);
  const failure = await workspace.runRig(place, {
    ...spending.commandOptions,
    emit(type, data) {
      if (type === "rig.setup.failed") draft.extend({ rigFailed: true });
      events.emit(type, data);
    },
  });
  if (ceilings.stop) return { outcome: { kind: "stopped", stop: ceilings.stop } };
  if (failure)
    return {
      outcome: failedInSetup(describeCommand(failure), failure.remedy ?? remedyForRig(failure)),
      exit: failure.exit,
    };

  await workspace.checkCopy(place);
  const durationMs = clock.now() - startedAt;
  const rig = await draft.capture("rig");
  const { key, rigFailed } = draft.result;
  const result = results.rigsToCheck.has(key) && !rigFailed && (await results.find(recorder.cursor, place, rig));
  if (result) return { outcome: { kind: "reusable", result } };
  await draft.save("rig-setup");
  const commandCount = place.codon.rigSetup.length;
  const rigType = commandCount === 1 ? "command" : "commands";
  events.emit("rig.setup.completed", { codonId: place.id, rigType, commandCount, durationMs, createdCheckpoint: true });
  return undefined;
}

async function decide(engine: Engine, codon: CodonParts): Promise<Attempted | undefined> {
  const outcome = (await askIf(engine, codon)) ?? (await prepareAgents(engine));
  return outcome && { outcome };
}

async function prepareAgents({ agents, ceilings }: Engine): Promise<Outcome | undefined> {
  try {
    await agents.prepare();
    return undefined;
  } catch (error) {
    if (ceilings.stop) return { kind: "stopped", stop: ceilings.stop };
    if (!(error instanceof UserError)) throw error;
    return failedForGood(error.message, error.remedy);
  }
}

async function loadSentinels(engine: Engine, { place, answers, events }: CodonParts): Promise<Attempted | undefined> {
  const { workspace, ceilings, agents, recorder } = engine;
  if (events.sentinels || recorder.cursor.facts.rehearsal || place.codon.sentinels.length === 0) return undefined;
  events.sentinels = await agents.loadSentinels({
    run: place,
    workspace,
    emit: engine.events.emit,
    signal: ceilings.signal,
    answersFor: (sentinelId) => answers.forSentinel(sentinelId),
    replayed: answers.replayedSentinels,
    refusal: () => ceilings.refusal(),
    onUsage: ({ costUsd }) => ceilings.charge(costUsd),
  });
  return events.sentinels.failure && { outcome: { kind: "failed", failure: events.sentinels.failure } };
}

async function runWithAnswers(engine: Engine, codon: CodonParts): Promise<Attempted> {
  const { place, draft, answers, events } = codon;
  const attempted = await runAgent(engine, codon);
  const { rejected, endsOnReplay } = answers;
  draft.extend({ endsOnReplay: endsOnReplay || undefined });
  answers.endAttempt(attempted.outcome);
  if (attempted.outcome.kind !== "failed" || !rejected) return attempted;
  if (rejected === "chain") return { ...attempted, outcome: { kind: "chain-refused" } };

  engine.agents.record?.passOver(draft.result.step);
  events.warn(`the provider would not go on from the replayed answers of "${place.id}", so it runs again without them`);
  await draft.rewind();
  return runWithAnswers(engine, codon);
}

async function runAgent(engine: Engine, codon: CodonParts): Promise<Attempted> {
  const { workspace, files, recorder, ceilings, clock, agents, redact } = engine;
  const { place, draft, spending, answers, questions, events } = codon;
  const before = continues(place) ? recorder.cursor.previous : undefined;
  if (before?.record.status === "failed") {
    const remedy = `make "${place.codon.id}" fresh, and hand over through a file`;
    return { outcome: failed(`there is no conversation to continue, because "${before.place.id}" failed`, remedy) };
  }
  // A codon with tasks is never redone for its conversation, so the next one may have to do without.
  const earlier = draft.result.summary === undefined ? before?.record.conversation : undefined;

  const hidden = new Set<string>();
  const noteHidden = (paths: string[]): void => {
    for (const path of files.hiddenAmong(paths)) hidden.add(path);
  };
  const onToolUse = (input: Record<string, unknown>): void => noteHidden(pathsAskedFor(input, workspace.layout));
  const harness = agents.harnessFor(place.codon.model);
  const parts = { place, harness, spending, answers, events, workspace, ceilings, clock, redact, onToolUse };
  files.showTo("agent", place);
  const agent = new Agent(
    { ...parts, warnOnce: engine.events.warnOnce },
    earlier && agents.hasConversation(earlier) ? earlier : undefined,
  );
  const outcome = await questions
    .watch()
    .then(() => work(engine, codon, agent))
    .catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      return failed(error.message, error.remedy);
    })
    .finally(() => agent.close());

  if (outcome.kind === "failed") onToolUse({ command: outcome.failure.message });
  if (hidden.size > 0)
    events.warn(`"${place.id}" asked for ${someOf([...hidden], 5)}, which its "reads" hides; list there what it needs`);
  return { outcome, conversation: agent.conversation, finalMessage: agent.finalMessage, exit: agent.exit };
}

/** A tool such as `Read` names its file. Of a shell command we know only the words that it mentions. */
function pathsAskedFor({ command, file_path, path, notebook_path }: Record<string, unknown>, layout: Layout): string[] {
  const inWorkspace = (text: string): string =>
    text.replaceAll(layout.seen(layout.dataDir), DATA_DIR_NAME).replaceAll(`${layout.seen(layout.agentRoot)}/`, "");
  const script = typeof command === "string" ? inWorkspace(command) : "";
  const words = pathsNamedIn(script);
  const inData = script.includes(`cd ${DATA_DIR_NAME}`) ? words.map((word) => `${DATA_DIR_NAME}/${word}`) : [];
  const named = [file_path, path, notebook_path].filter((one) => typeof one === "string").map(inWorkspace);
  return [...named, ...words, ...inData];
}

async function work(
  { workspace, recorder, ceilings, decisions, redact }: Engine,
  codon: CodonParts,
  agent: Agent,
): Promise<Outcome> {
  const { place, draft, spending, questions, events } = codon;
  const { layout } = workspace;
  const { commandOptions, meter } = spending;
  const checker = new Checker({
    place,
    agent,
    questions,
    workspace,
    commandOptions,
    ceilings,
    redact,
    emit: events.emit,
  });
  const options = place.codon.ci.tasks;
  if (!options) return checker.meetContract(() => converse(codon, agent, layout, recorder.cursor.facts.rehearsal));

  // It brings a Markdown parser along, which most runs do not need.
  const { TaskList, Tasks } = await import("./tasks.js");
  const [codonId, { feedback }] = [place.id, questions];
  const sources = { workspace, codonId, feedback, file: options.file, skips: decisions.skips, warn: events.warn };
  const list = await TaskList.open(sources, draft.result.tasks);
  const push = (): Promise<void> => recorder.push();
  const tasks = new Tasks({
    codonId,
    options,
    list,
    agent,
    checker,
    draft,
    prompt: () => questions.prompt(),
    layout,
    meter,
    events,
    ceilings,
    push,
    redact,
  });
  return checker.meetContract(() => tasks.workThrough());
}

/** The codon's prompt, then `exhaustWithPrompt` until the window is full. */
async function converse(
  { place, spending, questions, events }: CodonParts,
  agent: Agent,
  layout: Layout,
  rehearsal: boolean,
): Promise<Outcome> {
  const { name, exhaustWithPrompt, maxExtensions } = place.codon;
  const limit = rehearsal ? Math.min(1, maxExtensions) : maxExtensions;
  let prompt = questions.prompt();
  for (let extensions = 0; ; extensions++) {
    const outcome = agent.judge(await agent.ask(prompt));
    if (outcome.kind !== "done") return outcome;
    if (await questions.hasAsked()) return { kind: "question" };
    if (exhaustWithPrompt === undefined || outcome.exhausted || extensions >= limit) return outcome;

    prompt = fillPrompt(exhaustWithPrompt, place, layout);
    events.emit("codon.extended", {
      codonId: place.id,
      codonName: name,
      extensionNumber: extensions + 1,
      exhaustWithPrompt: prompt,
      cumulativeTokens: { ...spending.meter.tokens },
      cumulativeCost: spending.meter.costUsd,
    });
  }
}
