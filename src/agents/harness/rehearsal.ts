import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Secrets } from "../../base/gate/secrets.js";
import { variablesOf } from "../../hank/param-use.js";
import type { Exit } from "../../sandbox/launch.js";
import { loadConversation, saveConversation } from "./conversations.js";
import { failedToStart } from "./failure.js";
import type { Harness, Turn, TurnResult } from "./harness.js";
import { describeExit, quoteOutput, tailOf } from "./output.js";
import { openTranscript } from "./transcript.js";

const NAME = "rehearsal";
const MESSAGE_LENGTH = 1024 * 1024;
const ERROR_LENGTH = 2000;

interface Played {
  exit: Exit;
  stdout: string;
  stderr: string;
}

/** Runs a codon's rehearsal script in the agent's place. Its conversations hold only the ids of their turns. */
export function rehearsalHarness(secrets: Secrets): Harness {
  async function run(turn: Turn & { prompt: string }): Promise<TurnResult> {
    const earlier = loadConversation(turn, NAME);
    const sessionId = randomUUID();
    turn.onEvent({ type: "session", sessionId });

    const { exit, stdout, stderr } = await play(turn, secrets);
    const finalMessage = stdout.trimEnd() || undefined;
    if (finalMessage) turn.onEvent({ type: "action", action: "message", content: finalMessage });
    const transcript = openTranscript(turn, secrets);
    transcript.write({ type: NAME, prompt: turn.prompt, stdout, stderr, exit });
    transcript.close();

    const conversation = extend(turn, sessionId, earlier);
    const result = { conversation, finalMessage, compacted: false, exit };
    if (exit.code === 0) return { ...result, ending: "done" };
    if (turn.signal.aborted) return { ...result, ending: "stopped" };
    const message = `rehearsal/${turn.run.codon.id}.sh ${describeExit(exit)}${quoteOutput(stderr)}`;
    // Retriable, so that a hank's retries can be rehearsed too.
    return { ...result, ending: "failed", failure: { type: "unknown", retriable: true, message } };
  }

  async function compact(turn: Turn): Promise<TurnResult> {
    loadConversation(turn, NAME);
    return { ending: "done", conversation: extend(turn, randomUUID()), compacted: false };
  }

  return { run: (turn) => run(turn).catch(failedToStart), compact: (turn) => compact(turn).catch(failedToStart) };
}

function extend(turn: Turn, sessionId: string, earlier?: Buffer): string {
  const content = `${earlier ?? ""}${JSON.stringify({ codonId: turn.run.id, sessionId })}\n`;
  return saveConversation(turn, NAME, sessionId, Buffer.from(content));
}

async function play(
  { run, layout, launch, env, signal, prompt }: Turn & { prompt: string },
  secrets: Secrets,
): Promise<Played> {
  const script = run.codon.rehearsalScript;
  if (!script) return { exit: { code: 0, signal: null }, stdout: "", stderr: "" };

  // `sh` takes a byte order mark and carriage returns for parts of words.
  const saved = readFileSync(script);
  const clean = new TextDecoder().decode(saved).replaceAll("\r\n", "\n");
  const args = clean === saved.toString() ? [layout.seen(script)] : ["-c", clean, layout.seen(script)];
  // It may use any file of the hank, which is two levels up.
  const readable = [dirname(dirname(script)), script];
  const variables = { ...env, ...variablesOf(run.codon.params?.rehearsal) };
  const child = launch({ command: "sh", args, env: variables, stdin: prompt, readable, signal });
  const [exit, stdout, stderr] = await Promise.all([
    child.exited,
    tailOf(child.stdout, MESSAGE_LENGTH, secrets),
    tailOf(child.stderr, ERROR_LENGTH, secrets),
  ]);
  return { exit, stdout, stderr };
}
