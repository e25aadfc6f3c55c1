import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import type { HankEvent } from "../../../src/base/events.js";
import { git, scratch } from "../../support/files.js";
import { codon, copy } from "../../support/hanks.js";
import { lacks } from "../../support/tools.js";
import { costing, live, programs, rehearsed, sleeper, statuses } from "../../support/workbench.js";

const THREE = "- [ ] 1. One\n- [ ] 2. Two\n- [ ] 3. Three\n";
const LOG_TASK = 'printf "$HANK_TASK_ID" >> log.txt';

const build = (fields: object = {}) =>
  codon("build", { rigSetup: [copy("tasks.md", "tasks.md")], checkpointedFiles: ["*.txt"], ...fields });
const withTasks = (list: string, options: object = {}) => ({
  files: { "hank/tasks.md": list },
  sidecar: { build: { tasks: { file: "tasks.md", ...options } } },
});
const rehearse = (list: string, script: string, options?: object) =>
  rehearsed([build()], { ...withTasks(list, options), scripts: { build: script } });
const ticks = (list = "") => [...list.matchAll(/\[(.)\]/g)].map(([, mark]) => mark).join("");

/** The resets, having checked that each names a checkpoint which came before it, with no agent at work in between. */
function checkedResets(journal: HankEvent[]) {
  return journal.flatMap((event, at) => {
    if (event.type !== "context.reset") return [];
    const { kind, boundary, checkpoint } = event.data;
    const saved = journal.findIndex(({ type, data }) => type === "checkpoint.created" && data.sha === checkpoint);
    expect(saved).toBeGreaterThan(-1);
    expect(saved).toBeLessThan(at);
    const isWork = ({ type, data }: HankEvent) =>
      type === "tool.result" || (type === "assistant.action" && data.toolName);
    expect(journal.slice(saved, at).filter(isWork)).toEqual([]);
    return `${kind} ${boundary}`;
  });
}

test("tasks run one at a time as their dependencies allow, and each commit ticks one box and no other byte", async () => {
  const list =
    "\uFEFF# Plan\r\n\r\n* [ ] 1. Roof\r\n  _Depends on:_ 3\r\n* [X] 2. Survey\r\n* [ ] 3. Walls\r\n  Of brick.\r\n";
  const bench = rehearse(list, `${LOG_TASK}; cat > "prompt-$HANK_TASK_ID"`);
  expect((await bench.run()).code).toBe(0);

  expect(bench.read("log.txt")).toBe("31");
  expect(bench.read("prompt-3")).toMatch(/^Do build\.\n.*3\. Walls\n {2}Of brick\.$/s);
  expect(bench.read("prompt-3")).not.toContain("Roof");
  expect(bench.read("tasks.md")).toBe(list.replaceAll("[ ]", "[x]"));
  const commits = bench.events("checkpoint.created").filter(({ kind }) => kind === "task");
  expect(commits.map(({ sha }) => ticks(bench.stored(sha, "workspace/tasks.md")))).toEqual([" Xx", "xXx"]);
  expect(checkedResets(bench.journal())).toEqual(["compact task"]);
  expect((await bench.hank("checkpoints")).stdout).toMatch(/build:task +task 3: Walls.*\n.*build:task +task 1: Roof/);
});

test("a task that never passes fails the run, and a skip frees the tasks that depend on it", async () => {
  const list = "- [ ] 1. One\n- [ ] 2. Two\n- [ ] 3. Three\n  _Depends on:_ 2\n";
  const verify = 'test "$HANK_TASK_ID" != 2 || { echo two is wrong; exit 1; }';
  const bench = rehearse(list, LOG_TASK, { verify, maxAttempts: 3 });
  const { code, json } = await bench.run();
  expect([code, bench.read("log.txt"), ticks(bench.read("tasks.md"))]).toEqual([1, "1222", "x  "]);
  expect(json.message).toMatch(/task 2 .*3 attempts.*two is wrong/s);
  expect(json.remedy).toContain("hank skip 2");

  expect((await bench.hank("skip", "9")).stderr).toContain("name one of 2, 3");
  expect((await bench.hank("skip", "2")).code).toBe(0);
  expect((await bench.hank("retry")).code).toBe(0);
  expect([bench.read("log.txt"), ticks(bench.read("tasks.md"))]).toEqual(["13", "x x"]);
});

test("the very first task can be skipped", async () => {
  const bench = rehearse(THREE, LOG_TASK, { verify: 'test "$HANK_TASK_ID" != 1', maxAttempts: 1 });
  expect((await bench.run()).code).toBe(1);
  await bench.hank("skip", "1");
  expect((await bench.run()).code).toBe(0);
  expect([bench.read("log.txt"), ticks(bench.read("tasks.md"))]).toEqual(["23", " xx"]);
});

test("an agent's own ticks count for nothing, among tasks of one title too, and tasks that it adds are not run", async () => {
  const tickTwo = "sed 's/\\[ \\] 2/[x] 2/' tasks.md > new; echo '- [ ] 4. Extra' >> new; mv new tasks.md";
  const list = "- [ ] 1. Code\n- [ ] 2. Test\n- [ ] 3. Test\n";
  const bench = rehearse(list, `${LOG_TASK}; test "$HANK_TASK_ID" != 1 || { ${tickTwo}; }`);
  expect((await bench.run()).code).toBe(0);
  expect(bench.read("log.txt")).toBe("123");
  const commits = bench.events("checkpoint.created").filter(({ kind }) => kind === "task");
  expect(commits.map(({ sha }) => ticks(bench.stored(sha, "workspace/tasks.md")))).toEqual(["x   ", "xx  ", "xxx "]);
});

test.each([
  ["a cycle", "- [ ] 1. A\n  _Depends on:_ 2\n- [ ] 2. B\n  _Depends on:_ 1\n", "tasks.md:1: task 1 depends on itself"],
  ["no tasks", "Nothing to do.\n", "tasks.md has no tasks"],
])("a list with %s fails before any agent starts", async (_, list, message) => {
  const bench = rehearse(list, LOG_TASK);
  expect((await bench.run()).json.message).toContain(message);
  expect(bench.read("log.txt")).toBeUndefined();
});

test("after a kill during task 3, a new machine repeats neither task 1 nor task 2", async () => {
  const { command: sleep, started } = sleeper();
  const remote = scratch();
  git(remote, "init", "--bare");
  const flags = ["--remote", remote, "--branch", "hank/work", "--isolation", "off"];
  // The agent ends by itself once its parent is gone, since a kill leaves nobody to end it.
  const hang = `${sleep} & while kill -0 $PPID 2> /dev/null; do sleep 0.1; done; kill $!`;
  const bench = rehearse(THREE, `${LOG_TASK}; if [ $HANK_TASK_ID = 3 ] && mkdir ../../hung; then ${hang}; fi`);
  const { child, done } = bench.start(...flags);
  await started();
  child.kill("SIGKILL");
  await done;
  expect(ticks(git(remote, "show", "hank/work:workspace/tasks.md"))).toBe("xx ");

  rmSync(bench.layout.root, { recursive: true });
  expect((await bench.run(...flags)).code).toBe(0);
  expect(git(remote, "show", "hank/work:workspace/log.txt")).toBe("123");
  expect(bench.events("task.started").map(({ taskId }) => taskId)).toEqual(["1", "2", "3"]);
});

test("a question inside a task pauses, and the task goes on with the answer", async () => {
  const ask = 'if [ $HANK_TASK_ID = 2 ] && ! grep -q Blue; then echo "Which colour?" > QUESTION.md; fi';
  const bench = rehearse(THREE, `${LOG_TASK}; ${ask}`);
  expect((await bench.run()).json).toMatchObject({ status: "paused", reason: "question" });
  expect(ticks(bench.read("tasks.md"))).toBe("x  ");
  await bench.hank("answer", "Blue");
  expect((await bench.run()).code).toBe(0);
  expect([bench.read("log.txt"), bench.read("QUESTION.md")]).toEqual(["1223", undefined]);
});

for (const { title, model, missing } of programs()) {
  test.skipIf(missing)(`${title} is compacted at 75% and between tasks, each time after a checkpoint`, async () => {
    const atCompaction: string[] = [];
    let summaries = 0;
    const bench = await live(
      [build({ model }), codon("review", { model })],
      ({ isCompaction, prompt, step }) => {
        if (isCompaction) {
          const { kind, sha } = bench.events("checkpoint.created").at(-1) ?? { sha: "" };
          const saved = `${kind} [${ticks(bench.stored(sha, "workspace/tasks.md"))}] ${bench.stored(sha, "workspace/work.txt")}`;
          if (atCompaction.at(-1) !== saved) summaries = atCompaction.push(saved);
          return `SUMMARY_${summaries}`;
        }
        if (step > 0 || !prompt.includes("1. One")) return "Done.";
        if (summaries > 0) return { bash: "echo whole > work.txt; echo BULK$((1+1))" };
        return { bash: "sleep 0.2; echo half > work.txt; echo BULK$((0+1))", usage: { input: 155_000 } };
      },
      {
        files: { "hank/tasks.md": "- [ ] 1. One\n- [ ] 2. Two\n" },
        sidecar: {
          build: { phase: "build", tasks: { file: "tasks.md", keep: "the naming rules" } },
          review: { phase: "review" },
        },
      },
    );
    expect(statuses(await bench.run())).toEqual(["build completed", "review completed"]);

    expect(atCompaction).toEqual(["interim [  ] half", "task [x ] whole"]);
    expect(checkedResets(bench.journal())).toEqual(["compact window", "compact task", "clear phase"]);
    const [{ tokensBefore = 0, tokensAfter }] = bench.events("context.reset");
    expect(tokensAfter).toBeLessThan(tokensBefore);
    const { requests } = bench.model;
    expect(requests.find(({ isCompaction }) => isCompaction)?.text).toContain("the naming rules");
    const opening = requests.filter(({ isCompaction, step }) => !isCompaction && step === 0);
    expect(opening.map(({ text }) => [...new Set(text.match(/SUMMARY_\d|BULK\d/g))])).toEqual([
      [],
      ["SUMMARY_1"],
      ["SUMMARY_2"],
      [],
    ]);
  });
}

describe.skipIf(lacks("claude"))("with Claude Code", () => {
  const verify = 'test -e fixed.txt || { echo "expected $((40+2))"; exit 1; }';

  test("a failed check goes back to the same conversation", async () => {
    const replies = ["MY_REASONING", { bash: "touch fixed.txt" }];
    const bench = await live([build()], ({ index }) => replies[index], withTasks("- [ ] 1. One\n", { verify }));
    expect((await bench.run()).code).toBe(0);
    const { prompt, text } = bench.model.requests[1];
    expect(prompt).toContain("expected 42");
    expect(text).toContain("MY_REASONING");
    expect(bench.events("task.started").map(({ attempt }) => attempt)).toEqual([1, 2]);
  });

  test("a window that a task left nearly full is compacted before the failed check goes back", async () => {
    const replies = [{ text: "Done.", usage: { input: 199_000 } }, "SUMMARY", { bash: "touch fixed.txt" }];
    const bench = await live([build()], ({ index }) => replies[index], withTasks("- [ ] 1. One\n", { verify }));
    expect((await bench.run()).json.status).toBe("completed");
    expect(checkedResets(bench.journal())).toEqual(["compact window"]);
    expect(bench.model.requests[2].prompt).toMatch(/expected 42.*1\. One/s);
  });

  test("where compacting between tasks fails, the next task starts a new conversation", async () => {
    const bench = await live(
      [build()],
      ({ isCompaction }) => (isCompaction ? { error: { status: 400, message: "no summaries" } } : "OLD_TALK"),
      withTasks("- [ ] 1. One\n- [ ] 2. Two\n"),
    );
    const { json } = await bench.run();
    expect(json.status).toBe("completed");
    expect(json.warnings.join()).toContain("compacting failed");
    expect(checkedResets(bench.journal())).toEqual(["clear task"]);
    expect(bench.model.requests.at(-1)?.text).not.toContain("OLD_TALK");
  });

  test("--max-cost pauses between tasks, without paying for a summary", async () => {
    const reply = { text: "Done.", usage: costing(0.3) };
    const bench = await live([build()], () => reply, withTasks("- [ ] 1. One\n- [ ] 2. Two\n"));
    expect((await bench.run("--max-cost", "0.25")).json).toMatchObject({ status: "paused", reason: "cost" });
    expect((await bench.run("--max-cost", "0.25")).json).toMatchObject({ status: "completed", totalCostUsd: 0.6 });
    expect(bench.model.requests.map(({ prompt }) => /One|Two/.exec(prompt)?.[0])).toEqual(["One", "Two"]);
  });
});
