import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { createLaunch } from "../../src/sandbox/launcher.js";
import { scratch } from "../support/files.js";
import { isRunning, script } from "../workspace/fixture.js";

const env = { PATH: process.env.PATH };
const sh = (code, request = {}) => createLaunch(scratch())({ command: "sh", args: ["-c", code], env, ...request });
const firstOutput = async (stream) => String((await once(stream, "data"))[0]).trim();
/** Starts `sleep` in a session of its own, as an agent's shell tool does, and prints its id. */
const detach = (options = "") =>
  `node -e 'const c = require("child_process").spawn("/bin/sleep", ["600"], { detached: true, stdio: "inherit", ${options} }); c.unref(); console.log(String(c.pid))'`;

describe("a launched process", () => {
  test("gets its arguments and input untouched, and reports its exit code", async () => {
    const args = ["-c", 'printf "%s|" "$@"; cat; exit 7', "sh", "a b", "$HOME", ""];
    const child = createLaunch(scratch())({ command: "sh", args, env, stdin: true });
    child.stdin.end("input");
    expect(await text(child.stdout)).toBe("a b|$HOME||input");
    expect(await child.exited).toEqual({ code: 7, signal: null });
  });

  test("reads end-of-file when it is given no input", async () => {
    expect(await text(sh("cat; echo done").stdout)).toBe("done\n");
  });

  test("can open its input and its outputs by name", async () => {
    const child = sh("cat /dev/stdin > /dev/stdout; echo 1 > /dev/stderr; echo 2 | tee /dev/fd/2", { stdin: "in " });
    expect(await Promise.all([text(child.stdout), text(child.stderr)])).toEqual(["in 2\n", "1\n2\n"]);
  });

  test("keeps its output for a reader that comes late", async () => {
    const child = sh("head -c 50000 /dev/zero");
    await child.exited;
    await new Promise((resolve) => setTimeout(resolve, 700));
    expect(await text(child.stdout)).toHaveLength(50_000);
  });

  test("leaves nothing behind, in its group or outside it", async () => {
    const child = sh(`sleep 600 & echo $!; ${detach()}`);
    const pids = (await text(child.stdout)).trim().split("\n");
    expect(await child.exited).toEqual({ code: 0, signal: null });
    expect(pids).toHaveLength(2);
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test("ends its output although a process that cannot be traced holds the pipe", async () => {
    const pid = Number(await text(sh(detach("env: {}")).stdout));
    onTestFinished(() => void process.kill(pid));
    expect(isRunning(pid)).toBe(true);
  });

  test("gets SIGTERM first, and may finish its output", async () => {
    const stop = new AbortController();
    const child = sh("trap 'echo bye; exit 3' TERM; echo ready; while :; do sleep 0.1; done", { signal: stop.signal });
    await once(child.stdout, "readable");
    stop.abort();
    expect(await text(child.stdout)).toBe("ready\nbye\n");
    expect((await child.exited).code).toBe(3);
  });

  test("gets SIGKILL when it ignores SIGTERM", async () => {
    const stop = new AbortController();
    const child = sh("trap '' TERM; echo ready; sleep 600", { signal: stop.signal });
    await firstOutput(child.stdout);
    stop.abort();
    expect(await child.exited).toEqual({ code: null, signal: "SIGKILL" });
  });

  test("does not start once its signal is aborted", async () => {
    const child = sh("echo started", { signal: AbortSignal.abort() });
    expect(await text(child.stdout)).toBe("");
    expect((await child.exited).signal).toBe("SIGTERM");
  });

  test("dies when we are killed", async () => {
    const inner = process.platform === "linux" ? `echo $$ $(${detach('stdio: "ignore"')})` : "echo $$";
    const parent = spawn(process.execPath, [
      script(`import { createLaunch } from "../sandbox/launcher.js";
        createLaunch("/")({ command: "sh", args: ["-c", ${JSON.stringify(`${inner}; sleep 600`)}], env: process.env })
          .stdout.pipe(process.stdout);`),
    ]);
    const pids = (await firstOutput(parent.stdout)).split(" ");
    expect(pids.every(isRunning)).toBe(true);
    parent.kill("SIGKILL");
    await expect.poll(() => pids.filter(isRunning), { timeout: 20_000 }).toEqual([]);
  });
});

test("a program or directory that is missing rejects, and the output ends", async () => {
  const missing = createLaunch(scratch())({ command: "no-such-program", args: [], env });
  expect(await text(missing.stdout)).toBe("");
  await expect(missing.exited).rejects.toThrow('"no-such-program" was not found');
  await expect(sh("true", { cwd: "/no/such/place" }).exited).rejects.toThrow("ENOENT");
});

test.each([
  ["a NUL", String.raw`"\0"`, "null bytes"],
  ["more than the system takes", '"x".repeat(3_000_000)', "E2BIG"],
])("a command with %s rejects, and leaves nothing open that keeps us from exiting", (_, argument, complaint) => {
  const program = script(`import { createLaunch } from "../sandbox/launcher.js";
    createLaunch("/")({ command: "sh", args: [${argument}], env: process.env }).exited.catch(console.log);`);
  const { status, stdout } = spawnSync(process.execPath, [program], { encoding: "utf8", timeout: 20_000 });
  expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringContaining(complaint) });
});
