import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync } from "node:fs";
import { constants as os } from "node:os";
import { type Duplex, PassThrough, type Readable } from "node:stream";
import { findProgram } from "../base/files/programs.js";
import { UserError } from "../base/user-error.js";
import { coveringInherited } from "./descriptors.js";
import type { Child, Exit, Launch, LaunchRequest } from "./launch.js";
import { openingPorts, serveListeners } from "./listeners.js";
import { inputFile, outputPipe } from "./pipes.js";
import { MARK_NAME, type ProcessTree, sendSignal, trackProcesses } from "./process-tree.js";
import type { SandboxView } from "./view.js";

/** Bubblewrap, ready to confine a request whose command and directory are absolute. */
export interface Sandbox {
  program: string;
  view: SandboxView;
  options(request: LaunchRequest & { cwd: string }): string[];
}

type Pipes = [stdin: Duplex | null, stdout: null, stderr: null, lifeline: Duplex, options: Duplex | null];

const GRACE_MS = 2000;
const LINGER_MS = 500;

/**
 * Leaves a watcher behind, then becomes the command. Descriptor 3 leads to our process and closes however that ends,
 * SIGKILL included; the watcher then kills what carries the mark, and the process group.
 */
const WATCHED = `
( (
  trap '' HUP INT TERM
  read -r _ <&3
  for dir in /proc/[0-9]*; do
    [ "\${dir#/proc/}" -gt $$ ] && command -p grep -qs "${MARK_NAME}=$0" "$dir/environ" && kill -KILL "\${dir#/proc/}"
  done
  kill -KILL 0
) & ) </dev/null >/dev/null 2>&1 4<&-
export ${MARK_NAME}="$0"
exec "$@" 3<&-`;

export function createLaunch(defaultCwd: string, sandbox?: Sandbox): Launch {
  return (request) => {
    try {
      const cwd = request.cwd ?? defaultCwd;
      const command = findProgram(
        request.command,
        request.env.PATH,
        sandbox?.view.seen(cwd) ?? cwd,
        sandbox?.view.actual,
      );
      if (!command) throw new UserError(`"${request.command}" was not found, or is not executable`, "check PATH");
      return start({ ...request, command, cwd }, sandbox);
    } catch (error) {
      return failedChild(Promise.reject(error));
    }
  };
}

function start(request: LaunchRequest & { cwd: string }, sandbox: Sandbox | undefined): Child {
  const { command, args, cwd, env, signal, listeners } = request;
  if (listeners && !sandbox) throw new Error("a closed network needs a sandbox");
  if (signal?.aborted) return failedChild(Promise.resolve({ code: null, signal: "SIGTERM" }));
  // Bubblewrap gets the environment over a pipe: as its own, LD_PRELOAD would act outside the sandbox.
  const options = sandbox?.options(request);
  if (options?.some((option) => option.includes("\0"))) throw new UserError("an environment value holds a NUL byte");
  const confinement = sandbox
    ? [
        sandbox.program,
        "--args",
        "4",
        "--",
        ...(listeners ? openingPorts(listeners, sandbox.view.seen(process.execPath), request.waitsForInput) : []),
      ]
    : [];
  const mark = randomUUID();
  const input = typeof request.stdin === "string" ? inputFile(request.stdin) : request.stdin && "pipe";
  const [stdout, stderr] = [outputPipe(), outputPipe()];
  let child: ChildProcess;
  try {
    child = spawn("/bin/sh", ["-c", WATCHED, mark, ...confinement, command, ...args], {
      cwd,
      env: sandbox ? {} : env,
      detached: true,
      stdio: [
        input ?? "ignore",
        stdout.fd,
        stderr.fd,
        "pipe",
        sandbox ? "pipe" : "ignore",
        listeners ? "ipc" : "ignore",
        ...(sandbox ? coveringInherited(6) : []),
      ],
    });
  } finally {
    // Node throws some refusals, such as a command that is too long. An open pipe would then keep us from exiting.
    for (const fd of [input, stdout.fd, stderr.fd]) if (typeof fd === "number") closeSync(fd);
  }
  const relays = [relay(stdout.output), relay(stderr.output)] as const;
  const leader = child.pid;
  if (leader === undefined) return failedChild(once(child, "error").then(([error]) => Promise.reject(error)));

  const tree = trackProcesses(leader, mark);
  const [stdin, , , lifeline, optionsPipe] = child.stdio as unknown as Pipes;
  // A process that ends early closes its pipes; how it ended tells why.
  for (const pipe of [stdin, lifeline, optionsPipe]) pipe?.on("error", () => undefined);
  const held = new PassThrough();
  const release = (): void => void (stdin ? held.pipe(stdin) : held.resume());
  if (listeners) serveListeners(child, listeners, release);
  else release();
  if (options) optionsPipe?.end(`${options.join("\0")}\0`).resume();

  const dismissStop = stopOnAbort(signal, tree, leader, sandbox !== undefined);
  const exited = once(child, "exit").then(async (): Promise<Exit> => {
    dismissStop();
    await tree.kill();
    lifeline.destroy();
    for (const { finish } of relays) finish();
    // Bubblewrap reports death by a signal as a shell does.
    const terminated = sandbox && signal?.aborted && child.exitCode === 128 + os.signals.SIGTERM;
    return terminated ? { code: null, signal: "SIGTERM" } : { code: child.exitCode, signal: child.signalCode };
  });
  return { stdin: held, stdout: relays[0].output, stderr: relays[1].output, exited };
}

function stopOnAbort(
  signal: AbortSignal | undefined,
  tree: ProcessTree,
  leader: number,
  sandboxed: boolean,
): () => void {
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    // A signal to bubblewrap itself would kill the command before it could finish its output.
    for (const pid of tree.members()) if (!sandboxed || pid !== leader) sendSignal(pid, "SIGTERM");
    timer = setTimeout(() => sendSignal(-leader, "SIGKILL"), GRACE_MS);
  };
  signal?.addEventListener("abort", stop, { once: true });
  return () => {
    signal?.removeEventListener("abort", stop);
    clearTimeout(timer);
  };
}

/** After `finish`, the output ends once it is drained, even if a process that we could not find holds the pipe open. */
function relay(pipe: Readable): { output: Readable; finish(): void } {
  const output = new PassThrough();
  pipe.pipe(output);
  pipe.on("error", () => output.end());
  output.on("close", () => pipe.destroy());
  const check = (): void => {
    if (pipe.readableEnded || pipe.destroyed) return;
    if (pipe.isPaused()) {
      finish();
    } else {
      pipe.unpipe(output).destroy();
      output.end();
    }
  };
  // The immediate lets the event loop read what is waiting first.
  const finish = (): void => void setTimeout(() => setImmediate(check), LINGER_MS).unref();
  return { output, finish };
}

function failedChild(exited: Promise<Exit>): Child {
  // The caller may read the streams to their end before it awaits this.
  exited.catch(() => undefined);
  const ended = (): Readable => new PassThrough().end();
  return { stdin: new PassThrough().resume(), stdout: ended(), stderr: ended(), exited };
}
