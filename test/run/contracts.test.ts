import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codon, copy, loop } from "../support/hanks.js";
import { rehearsed, statuses } from "../support/workbench.js";

const saving = (id: string, fields: object = {}) => codon(id, { checkpointedFiles: ["*.md", "*.json"], ...fields });

test("verify runs once the files are right, in each iteration of a parallel loop", async () => {
  const body = saving("a", { onFailure: "abort", archiveOnSuccess: ["a.md"] });
  const verify = 'test "$(wc -l < a.md)" -gt "$HANK_ITERATION" || { echo "too short"; exit 1; }';
  const bench = rehearsed([loop("l", 2, [body])], {
    sidecar: { l: { parallel: true }, a: { expects: { files: ["a.md"], verify, maxAttempts: 3 } } },
    scripts: { a: 'last=$(tail -n 1); test "$last" = "Do a." || echo "$last" >> a.md' },
  });
  expect((await bench.run()).code).toBe(0);
  expect(bench.archive()).toEqual({
    "l-0/a-0/a.md": "a.md does not exist.\n",
    "l-1/a-1/a.md": "a.md does not exist.\ntoo short\n",
  });
});

test("with tasks, the contract is checked after the last", async () => {
  const bench = rehearsed([saving("a", { rigSetup: [copy("tasks.md", "tasks.md")] })], {
    files: { "hank/tasks.md": "- [ ] 1. One\n- [ ] 2. Two\n" },
    sidecar: { a: { tasks: { file: "tasks.md" }, expects: { files: ["notes.md"] } } },
    scripts: { a: 'echo "$HANK_TASK_ID" >> log; test -n "$HANK_TASK_ID" || echo Notes > notes.md' },
  });
  expect([(await bench.run()).code, bench.read("log")]).toEqual([0, "1\n2\n\n"]);
});

test("a result is not reused under a schema that it was not checked against", async () => {
  const bench = rehearsed([saving("a")], {
    files: { "hank/s.json": { type: "array" } },
    sidecar: { a: { reads: [], expects: { schemas: { "a.json": "s.json" } } } },
    scripts: { a: "echo [] > a.json" },
  });
  await bench.run();
  expect(statuses(await bench.run())).toEqual(["a reused"]);
  writeFileSync(join(bench.cwd, "hank/s.json"), '{ "type": "array", "minItems": 1 }');
  expect(statuses(await bench.run())).toEqual(["a failed"]);
});

test("a missing handoff needs a look, is kept by a resume, and is tried again after a finished run", async () => {
  const bench = rehearsed([codon("a"), codon("b"), codon("c")], {
    sidecar: { a: { handoff: "a.md" } },
    scripts: { a: "echo In the chat.", b: "true", c: "true" },
  });
  const warning = /"a.md"/;
  expect((await bench.run("--until", "b")).json.warnings.join()).toMatch(warning);
  const resumed = await bench.run();
  expect(statuses(resumed)).toEqual(["a reused", "b reused", "c completed"]);
  expect(resumed.json.warnings.join()).toMatch(warning);
  expect(statuses(await bench.run())[0]).toBe("a completed");
});
