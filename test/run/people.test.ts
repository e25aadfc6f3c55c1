import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { git, writeTree } from "../support/files.js";
import { codon, command, loop } from "../support/hanks.js";
import { rehearsed, statuses } from "../support/workbench.js";

describe("approval", () => {
  const design = codon("design", { checkpointedFiles: ["design.md"] });

  test("the run waits until the checkpoint that was shown is approved, and each phase heads its codons", async () => {
    const bench = rehearsed([design, codon("build")], {
      scripts: { design: "echo plan > design.md" },
      sidecar: { design: { phase: "design", approval: true, handoff: "design.md" }, build: { phase: "build" } },
    });
    const paused = await bench.run();
    expect([paused.code, paused.json.reason]).toEqual([3, "approval"]);
    expect(paused.stderr).toContain("Phase: design\n▸ design");
    expect(statuses(await bench.run())).toEqual(["design reused", "build pending"]);

    expect((await bench.hank("answer", "yes")).stderr).toContain('"design" waits for approval');
    expect((await bench.hank("approve", "0000000")).code).toBe(1);
    const { checkpoint } = paused.json.codons[0];
    expect((await bench.hank("approve", checkpoint.slice(0, 7))).code).toBe(0);
    const finished = await bench.hank("retry", "--json");
    expect([finished.code, ...statuses(finished)]).toEqual([0, "design reused", "build completed"]);
    expect(finished.stderr).toContain("Phase: build\n▸ build");
    expect(bench.events("context.reset")).toMatchObject([{ kind: "clear", boundary: "phase", checkpoint }]);
  });

  test("does not carry over to work that is done again", async () => {
    const bench = rehearsed([design, codon("build")], { sidecar: { design: { approval: true } } });
    await bench.run();
    await bench.hank("approve");
    writeTree(bench.cwd, { "data/a.txt": "changed\n" });
    expect(statuses(await bench.run())).toEqual(["design completed", "build pending"]);
  });

  test("is asked for in each iteration, the last codon of the hank included", async () => {
    const bench = rehearsed([loop("l", 2, [design])], { sidecar: { design: { approval: true } } });
    for (const id of ["design#0", "design#1"]) {
      expect((await bench.run()).json).toMatchObject({ reason: "approval", codon: id });
      await bench.hank("approve");
    }
    expect((await bench.run()).code).toBe(0);
  });
});

describe("QUESTION.md", () => {
  test("pauses the run until it is answered, and the codon runs again with its files and the answer", async () => {
    const fields = { rigSetup: [command("printf r >> log")], outputFiles: [{ copy: ["prompt"] }] };
    const bench = rehearsed([codon("ask", fields), codon("next")], {
      scripts: { ask: 'printf a >> log; cat > prompt; grep -q Blue prompt || echo "Which colour?" > QUESTION.md' },
    });
    const paused = await bench.run();
    expect([paused.code, paused.json.reason, paused.json.codon]).toEqual([3, "question", "ask"]);
    expect(bench.stored(paused.json.codons[0].checkpoint, "workspace/QUESTION.md")).toBe("Which colour?");
    expect(paused.stderr).toContain("Which colour?");
    expect([(await bench.run()).code, bench.read("log"), bench.outputs()]).toEqual([3, "ra", {}]);

    expect((await bench.hank("answer", " ")).stderr).toContain("the answer is empty");
    await bench.hank("answer", "- Blue,", "-1", "shade");
    expect(statuses(await bench.run())).toEqual(["ask completed", "next completed"]);
    expect(bench.outputs().prompt).toMatch(/^Do ask\..*Which colour\?.*\n- Blue, -1 shade$/s);
    expect([bench.read("log"), bench.read("QUESTION.md")]).toEqual(["raa", undefined]);
  });

  test("asks nothing when a rig wrote it", async () => {
    const bench = rehearsed([codon("a", { rigSetup: [command("echo Why? > QUESTION.md")] })]);
    expect((await bench.run()).code).toBe(0);
  });

  test("is asked by the retry, though the failed attempt wrote the same words", async () => {
    const bench = rehearsed([codon("a", { onFailure: "retry", retryConfig: { delayMs: 0 } })], {
      scripts: { a: "echo Why? > QUESTION.md; test -e ../../tried || { touch ../../tried; exit 1; }" },
    });
    expect((await bench.run("--isolation", "off")).json.reason).toBe("question");
  });
});

test("a codon that keeps failing can be skipped", async () => {
  const bench = rehearsed([codon("a"), codon("b"), codon("c")], { scripts: { b: "exit 1" } });
  await bench.run();
  expect((await bench.hank("skip", "a")).stderr).toContain('"a" has already run');
  await bench.hank("skip", "b");
  expect(statuses(await bench.run())).toEqual(["a reused", "b skipped", "c completed"]);
});

test("--workspace repo keeps the whole change in each checkpoint, and applies it only on success", async () => {
  const bench = rehearsed([codon("edit"), codon("more")], {
    scripts: { edit: "echo new > app.txt; rm old.txt", more: "cat app.txt > added.txt" },
    sidecar: { edit: { approval: true } },
    files: { "app.txt": "old\n", "old.txt": "old\n", ".gitignore": "run/\n" },
  });
  git(bench.cwd, "init");
  git(bench.cwd, "add", "--all");
  git(bench.cwd, "commit", "--message", "Start");

  const paused = await bench.run("--workspace", "repo");
  expect(bench.stored(paused.json.codons[0].checkpoint, "changes.patch")).toMatch(/\+new.*deleted file/s);
  expect(git(bench.cwd, "status", "--short")).toBe("");
  await bench.hank("approve");
  expect((await bench.hank("retry")).code).toBe(0);
  expect(git(bench.cwd, "status", "--short")).toBe(" M app.txt\n D old.txt\n?? added.txt");
  expect(readFileSync(join(bench.cwd, "added.txt"), "utf8")).toBe("new\n");
});
