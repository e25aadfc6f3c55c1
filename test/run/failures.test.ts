import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { bundle } from "../support/cli.js";
import { readTree, writeTree } from "../support/files.js";
import { codon, command, loop } from "../support/hanks.js";
import { lacks } from "../support/tools.js";
import { live, rehearsed, sleeper, statuses } from "../support/workbench.js";

const retrying = (retryConfig: object = {}) => ({ onFailure: "retry", retryConfig: { delayMs: 0, ...retryConfig } });
/** A retry takes the workspace back, so scripts keep count outside it, which they can with no isolation. */
const LOG = "../../log";
const runOpenly = (bench) => bench.run("--isolation", "off");
const logOf = ({ cwd }) => readFileSync(`${cwd}/log`, "utf8");

describe("onFailure", () => {
  test("abort ends the run with the cause, and keeps what the agent left in an error checkpoint", async () => {
    const bench = rehearsed([codon("a"), codon("b", { checkpointedFiles: ["*.md"] }), codon("c")], {
      scripts: { b: "echo half > draft.md; echo out of ink >&2; exit 4" },
    });
    const result = await bench.run();
    expect(result.code).toBe(1);
    expect(statuses(result)).toEqual(["a completed", "b failed", "c pending"]);
    expect(result.json).toMatchObject({ status: "failed", codon: "b", message: expect.stringContaining("out of ink") });
    expect(bench.stored(result.json.codons[1].checkpoint, "workspace/draft.md")).toBe("half");
    const failure = bench.events("codon.completed")[1];
    expect(failure).toMatchObject({ success: false, exitStatus: { type: "error", code: 4 } });
    expect(failure.failureIgnored).toBeUndefined();
  });

  test("ignore goes on through a loop and past the last codon, and delivers nothing of a failure", async () => {
    const careless = { onFailure: "ignore", archiveOnSuccess: ["*.md"], outputFiles: [{ copy: ["*.md"] }] };
    const steps = [
      loop("l", 2, [codon("a", careless)]),
      codon("z", { onFailure: "ignore", rigSetup: [command("false")] }),
    ];
    const bench = rehearsed(steps, { scripts: { a: "touch a.md; exit 1", z: "touch ran" } });
    const result = await bench.run();
    expect([result.code, ...statuses(result)]).toEqual([0, "a#0 failed", "a#1 failed", "z failed"]);
    expect(bench.events("codon.completed").map(({ failureIgnored }) => failureIgnored)).toEqual([true, true, true]);
    expect([bench.archive(), bench.outputs(), bench.read("ran")]).toEqual([{}, {}, undefined]);
  });

  test("retry doubles its wait up to the cap, and maxAttempts counts the retries", async () => {
    const bench = rehearsed([codon("a", retrying({ maxAttempts: 4, delayMs: 10, maxDelayMs: 50 }))], {
      scripts: { a: `printf x | tee -a ${LOG} >> tries; exit 1` },
    });
    expect((await runOpenly(bench)).code).toBe(1);
    expect([logOf(bench), bench.read("tries")]).toEqual(["xxxxx", "x"]);
    expect(bench.events("codon.retrying").map(({ delayMs }) => delayMs)).toEqual([10, 20, 40, 50]);
  });

  test("a retry repeats a failed rig from its first step, and never one that succeeded", async () => {
    const rigSetup = [command(`printf r | tee -a ${LOG} >> log`), command(`test $(cat ${LOG}) = rr`)];
    const bench = rehearsed([codon("a", { ...retrying(), rigSetup }), codon("b")], {
      scripts: { a: `printf a | tee -a ${LOG} >> log; test $(cat ${LOG}) = rraa` },
    });
    expect(statuses(await runOpenly(bench))).toEqual(["a completed", "b completed"]);
    expect([logOf(bench), bench.read("log")]).toEqual(["rraa", "ra"]);
  });

  test("a retry that ends without a word does not pass off the failed attempt's as its own", async () => {
    const bench = rehearsed([codon("a", retrying())], {
      scripts: { a: `test -e ${LOG} && exit; touch ${LOG}; echo I give up.; exit 1` },
    });
    expect((await runOpenly(bench)).code).toBe(0);
    expect(bench.events("codon.completed")[0].finalMessage).toBeUndefined();
  });
});

describe("outputFiles", () => {
  test("a failed beforeCopy fails the run whatever onFailure says, and is tried again without the agent", async () => {
    const check = command('echo "$LEVEL" > level.md; test -e "$GATE/open" || { echo shut; exit 1; }');
    const outputFiles = [{ copy: ["first.md"] }, { beforeCopy: [check], copy: ["*.md"] }];
    const fields = { env: { LEVEL: "7" }, checkpointedFiles: ["*.md"], archiveOnSuccess: ["first.md"], outputFiles };
    const env: Record<string, string> = {};
    const bench = rehearsed([codon("a", { ...fields, onFailure: "ignore" }), codon("b")], {
      scripts: { a: "echo one > first.md" },
      env,
    });
    env.HANKWEAVE_GATE = `${bench.cwd}/hank`;
    const refused = await bench.run();
    expect([refused.code, refused.json.codon]).toEqual([1, "a"]);
    expect(refused.json.message).toContain("shut");
    expect(bench.archive()).toEqual({});

    writeTree(bench.cwd, { "hank/open": "" });
    expect((await bench.run("--output", "out")).json.status).toBe("completed");
    expect(bench.events("codon.started").map(({ codonId }) => codonId)).toEqual(["a", "b"]);
    expect(readTree(`${bench.cwd}/out`)).toEqual({ "first.md": "one\n", "level.md": "7\n" });
    expect(bench.archive()).toEqual({ "a/first.md": "one\n" });
  });
});

describe("signals", () => {
  test.each([
    ["SIGINT", 130, "an agent"],
    ["SIGTERM", 143, "a rig"],
    ["SIGHUP", 129, "a beforeCopy"],
  ] as const)("%s gives exit code %i, and ends %s with all that it started", async (signal, code, where) => {
    const { command: sleep, isAlive, started } = sleeper();
    const stubborn = `trap '' INT TERM HUP; ${sleep} & wait`;
    const fields = {
      onFailure: "ignore",
      rigSetup: where === "a rig" ? [command(stubborn)] : [],
      outputFiles: [{ beforeCopy: [command(stubborn)], copy: ["*"] }],
    };
    const bench = rehearsed([codon("a"), codon("b", fields), codon("c")], {
      scripts: where === "an agent" ? { b: stubborn } : {},
    });
    const { child, done } = bench.start("--isolation", "off");
    await started();
    child.kill(signal);
    const result = await done;
    expect([result.code, result.json.status, isAlive()]).toEqual([code, "cancelled", false]);
    expect(statuses(result)).toEqual(["a completed", expect.stringMatching(/^b /), "c pending"]);
  });

  test("a signal cuts short the wait before a retry", async () => {
    const bench = rehearsed([codon("a", retrying({ delayMs: 60_000 }))], { scripts: { a: "printf x >> n; exit 1" } });
    const { child, done } = bench.start();
    await expect.poll(() => bench.events("codon.retrying"), { timeout: 90_000 }).toHaveLength(1);
    child.kill("SIGINT");
    expect([(await done).code, bench.read("n")]).toEqual([130, "x"]);
  });

  test("a reader that closes the pipe does not cost the run", async () => {
    const bench = rehearsed([codon("a"), codon("b")]);
    const child = spawn(process.execPath, [bundle, "run", "hank", "--rehearse", "-e", "run"], { cwd: bench.cwd });
    child.stdout.destroy();
    const [[code], stderr] = await Promise.all([once(child, "close"), text(child.stderr)]);
    expect([code, stderr]).toEqual([0, ""]);
    expect(bench.events("run.ended")).toMatchObject([{ status: "completed" }]);
  });
});

describe.skipIf(lacks("claude"))("with Claude Code", () => {
  test("a wrong key fails the run at once, even under ignore, and is named", async () => {
    const bench = await live([codon("a", { onFailure: "ignore" }), codon("b")], () => "Done.", {
      env: { ANTHROPIC_API_KEY: "made-up-wrong-key-0123456789", HANK_MODEL_RETRIES: "10" },
    });
    const result = await bench.run();
    expect([result.code, ...statuses(result)]).toEqual([1, "a failed", "b pending"]);
    expect(result.json.message).toContain("ANTHROPIC_API_KEY");
    expect(result.stdout + result.stderr).not.toContain("made-up-wrong-key");
    expect(bench.model.requests).toHaveLength(1);
  });

  test("ignore goes past a bad request, but not past an unknown refusal", async () => {
    const ignored = { onFailure: "ignore" };
    const steps = [codon("a", ignored), codon("b", ignored), codon("c")];
    const spent = { status: 429, type: "wallet", message: "Ask the platform team" };
    const script = ({ prompt }) => ({ error: prompt.includes("Do a.") ? { status: 400 } : spent });
    const result = await (await live(steps, script)).run();
    expect([result.code, ...statuses(result)]).toEqual([1, "a failed", "b failed", "c pending"]);
    expect(result.json.message).toContain(spent.message);
  });

  test("a retry waits as the server says, up to the cap, starts a new conversation, and replays what was answered", async () => {
    const limited = (message: string, headers = {}) => ({ error: { status: 429, message, headers } });
    const replies = [
      { text: "FIRST_TRY", bash: "true" },
      limited("Quota reached. Retry after 70ms."),
      limited("Slow down.", { "retry-after": "30" }),
      "Done.",
    ];
    const bench = await live([codon("a", retrying({ maxDelayMs: 200 }))], ({ index }) => replies[index]);
    const { json } = await bench.run();
    expect(json).toMatchObject({ status: "completed", costUsd: 0.003, codons: [{ paidCalls: 2, replayedCalls: 2 }] });
    expect(bench.events("codon.retrying")).toMatchObject([
      { delayMs: 70, failureReason: { type: "rate-limit" } },
      { delayMs: 200, failureReason: { retryAfterMs: 30_000 } },
    ]);
    expect(bench.model.requests[3].text.match(/FIRST_TRY|Do a\./g)).toEqual(["Do a.", "FIRST_TRY"]);
  });

  test("a silent model ends the attempt at the idle limit, which is worth a retry", async () => {
    const bench = await live([codon("a", retrying({ maxAttempts: 1 }))], () => ({ stall: "headers" }), {
      top: { overrides: { shimIdleTimeout: 1 } },
    });
    expect((await bench.run()).json.message).toContain("silent for 1 second");
    expect(bench.events("codon.retrying")).toMatchObject([{ failureReason: { type: "timeout" } }]);
  });

  test("a request that the provider refuses is not retried", async () => {
    const bench = await live([codon("a", retrying())], () => ({
      error: { status: 400, message: "bad timeout field" },
    }));
    expect((await bench.run()).json.message).toContain("bad timeout field");
    expect(bench.events("codon.retrying")).toEqual([]);
  });
});
