import { describe, expect, test } from "vitest";
import { codon, command, loop } from "../support/hanks.js";
import { lacks } from "../support/tools.js";
import { costing, live, programs, rehearsed, sleeper, statuses } from "../support/workbench.js";

const continuing = { continuationMode: "continue-previous" };

for (const { title, model, missing } of programs()) {
  test.skipIf(missing)(`${title}: a budget cuts off an agent that never stops, and leaves no process`, async () => {
    const { command: sleep, isAlive } = sleeper();
    const budget = { maxDollars: 0.25 };
    const endless = codon("endless", { model, budget, outputFiles: [{ copy: ["work.txt"] }] });
    let wasAlive = false;
    const bench = await live([endless, codon("after", { model, ...continuing })], ({ prompt }) => {
      if (prompt.includes("Do after.")) return { text: "Done.", usage: costing(0.01) };
      wasAlive ||= isAlive();
      return {
        bash: `[ -s work.txt ] || echo begun > work.txt; nohup ${sleep} > /dev/null 2>&1 &`,
        usage: costing(0.1),
      };
    });
    const result = await bench.run("--isolation", "off");

    expect([result.code, ...statuses(result)]).toEqual([0, "endless truncated", "after completed"]);
    expect([wasAlive, isAlive()]).toEqual([true, false]);
    expect([bench.model.requests.length, result.json.costUsd]).toEqual([4, 0.31]);
    expect(bench.events("codon.completed")[0].budgetExceeded).toMatchObject({ currency: "cost", limit: 0.25 });
    expect(bench.outputs()).toEqual({ "work.txt": "begun\n" });
    expect(bench.model.requests[3].text).toContain("Do endless.");
  });
}

describe.skipIf(lacks("claude"))("the hank's budgets", () => {
  test("output tokens add up, context counts cached input, and onExceeded fail goes to onFailure", async () => {
    const steps = [
      codon("out", { budget: { maxOutputTokens: 200 } }),
      codon("context", { budget: { maxContextTokens: 5000, onExceeded: "fail" }, onFailure: "retry" }),
    ];
    const bench = await live(steps, ({ step }) => ({ bash: "true", usage: { cacheRead: step * 2000 } }));
    const result = await bench.run();
    expect([result.code, ...statuses(result)]).toEqual([1, "out truncated", "context failed"]);
    expect(bench.events("codon.completed").map(({ budgetExceeded }) => budgetExceeded)).toEqual([
      { currency: "outputTokens", limit: 200, used: 200 },
      { currency: "contextTokens", limit: 5000, used: 5100 },
    ]);
    expect(bench.model.requests).toHaveLength(5);
  });

  test("a spent loop ends early, and once the hank is spent later codons run their rigs but call no model", async () => {
    const steps = [
      loop("l", 9, [codon("a")], { budget: { maxDollars: 0.3 } }),
      codon("b"),
      codon("c", { rigSetup: [command("touch rigged")] }),
    ];
    const bench = await live(steps, () => ({ text: "Done.", usage: costing(0.2) }), {
      top: { overrides: { budget: { maxDollars: 5 } } },
      files: { "hankweave.json": { budget: { maxDollars: 0.5 } } },
    });
    const result = await bench.run();
    expect(statuses(result)).toEqual(["a#0 completed", "a#1 truncated", "b truncated", "c truncated"]);
    expect(bench.events("loop.iteration.completed")[1].terminationReason).toBe("budget_exceeded");
    expect([bench.model.requests.length, bench.read("rigged")]).toEqual([3, ""]);
  });
});

test("a time budget stops an agent, which ends its loop, and the hank goes on", async () => {
  const { command: sleep, isAlive } = sleeper();
  const body = [codon("slow", { budget: { maxTimeSeconds: 0.3 } }), codon("dropped")];
  const strict = codon("strict", { budget: { maxTimeSeconds: 0.3, onExceeded: "fail" } });
  const bench = rehearsed([loop("l", 3, body), strict], { scripts: { slow: sleep, strict: sleep } });
  const result = await bench.run();
  expect([...statuses(result), isAlive()]).toEqual(["slow#0 truncated", "strict failed", false]);
  expect(result.json.message).toContain("its budget of 0.3 s");
  expect(bench.events("codon.completed")[0].budgetExceeded).toMatchObject({ currency: "duration", limit: 0.3 });
});

describe.skipIf(lacks("claude"))("--max-cost", () => {
  test("pauses a loop of 8000 at $0.40 a codon after three, and a re-run goes on from the fourth", async () => {
    const bench = await live([loop("l", 8000, [codon("a")])], () => ({ text: "Done.", usage: costing(0.4) }));
    const first = await bench.run("--max-cost", "1");
    expect([first.code, bench.model.requests.length]).toEqual([3, 3]);
    expect(first.json).toMatchObject({ status: "paused", reason: "cost", costUsd: 1.2 });

    const second = await bench.run("--max-cost", "0.3");
    expect(statuses(second).slice(2, 5)).toEqual(["a#2 reused", "a#3 completed", "a#4 pending"]);
    expect(second.json).toMatchObject({ status: "paused", costUsd: 0.4, totalCostUsd: 1.6 });
  });

  test("pauses inside a chain, and does not pause a hank that has finished", async () => {
    const bench = await live([codon("a"), codon("b", continuing)], () => ({ text: "Done.", usage: costing(0.3) }));
    expect(statuses(await bench.run("--max-cost", "0.25"))).toEqual(["a completed", "b pending"]);
    expect((await bench.run("--max-cost", "0.25")).json.status).toBe("completed");
  });

  test("stops an agent at the ceiling despite onFailure, and a re-run pays for no call twice", async () => {
    const bench = await live([codon("a", { onFailure: "ignore" })], ({ step }) => ({
      ...(step < 4 ? { bash: `echo ${step}` } : { text: "Done." }),
      usage: costing(0.3),
    }));
    const first = await bench.run("--max-cost", "1");
    expect([first.code, first.json.costUsd, ...statuses(first)]).toEqual([3, 1.2, "a pending"]);

    const second = await bench.run("--max-cost", "1");
    expect([second.code, second.json.costUsd, bench.model.requests.length]).toEqual([0, 0.3, 5]);
  });
});

test("--max-time stops a rig despite allowFailure, and fails a run that completed nothing", async () => {
  const { command: sleep, isAlive } = sleeper();
  const bench = rehearsed([codon("a", { onFailure: "ignore", rigSetup: [command(sleep, { allowFailure: true })] })]);
  const { code, json } = await bench.run("--max-time", "1.5");
  expect([code, json.status, isAlive()]).toEqual([1, "failed", false]);
  expect(json.remedy).toContain("--max-time");
  expect(bench.events("codon.started")).toEqual([]);
});

test("--max-time pauses a run whose agent has finished, though its outputs are still to be checked", async () => {
  const { command: sleep, isAlive } = sleeper();
  const bench = rehearsed([codon("a", { outputFiles: [{ beforeCopy: [command(sleep)], copy: ["*"] }] })]);
  // A slow machine needs a later deadline to get that far.
  let result = await bench.run("--max-time", "2");
  for (let seconds = 6; result.json.codons[0]?.status !== "completed" && seconds < 60; seconds *= 3) {
    result = await bench.run("--max-time", String(seconds));
  }
  expect([result.code, result.json.reason, isAlive()]).toEqual([3, "time", false]);
});
