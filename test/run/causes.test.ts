// A failure, or a silent gap, must be told with its true cause and one remedy.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git } from "../support/files.js";
import { codon, command, copy, loop } from "../support/hanks.js";
import { rehearsed, statuses } from "../support/workbench.js";

const checking = (run: string) => ({ outputFiles: [{ beforeCopy: [command(run)], copy: ["a.md"] }] });

test.each([
  ["a rig", { rigSetup: [command("cat a.md")] }, {}],
  ["a beforeCopy", checking("cat a.md"), {}],
  ["a task list", {}, { tasks: { file: "a.md" } }],
  ["a contract", { checkpointedFiles: ["a.md"] }, { expects: { files: ["a.md"] } }],
])("a rehearsal names the missing script whose file %s needs", async (_, fields, options) => {
  const bench = rehearsed([codon("a"), codon("b", fields)], { scripts: { b: "true" }, sidecar: { b: options } });
  expect((await bench.run()).json.remedy).toMatch(/^add rehearsal\/a\.sh, since/);
});

test("a rig that wants the data's history is told how to get it", async () => {
  const bench = rehearsed([codon("a", { rigSetup: [command("cd read_only_data_source && git log > ../log")] })]);
  for (const args of [["init"], ["add", "."], ["commit", "-m", "The first commit"]]) git(bench.cwd, ...args);
  expect((await bench.run("--data", ".")).json.remedy).toMatch(/^the data has no .git;.*"context": \["history"\]/);
  writeFileSync(join(bench.cwd, "hank/hank.ci.json"), '{ "version": 1, "context": ["history"] }');
  await bench.run("--data", ".");
  expect(bench.read("log")).toContain("The first commit");
});

test.each([
  [["a"], "restart"],
  [["z", "a"], "rollback z"],
])("the remedy for a failed beforeCopy works (%j)", async (ids, remedy) => {
  const steps = ids.map((id) => codon(id, id === "a" ? checking("test -s a.md") : {}));
  const bench = rehearsed(steps, { scripts: { z: "true", a: "" } });
  const [source, script] = [join(bench.cwd, "source"), join(bench.cwd, "hank/rehearsal/a.sh")];
  writeFileSync(script, `cat ${source} > a.md`);
  writeFileSync(source, "");
  expect((await bench.run("--isolation", "off")).json.remedy).toContain(`"hank ${remedy}"`);
  writeFileSync(source, "Better.");
  expect((await bench.run("--isolation", "off")).code).toBe(1);
  await bench.hank(...remedy.split(" "));
  expect((await bench.run("--isolation", "off")).code).toBe(0);
});

test("a prompt that names a file which git ignores gets a warning, unless it only writes or avoids it", async () => {
  const promptText =
    "Read <%DATA_DIR%>/ci.log and `logs/b.log`, a.txt and gone.log. Never open old.log. Write new.log.";
  const names = ["ci.log", "logs/b.log", "old.log", "new.log"];
  const files = { ".gitignore": "*.log\n", ...Object.fromEntries(names.map((name) => [`data/${name}`, "x"])) };
  const bench = rehearsed([codon("a", { promptText })], { files });
  git(bench.cwd, "init");
  await bench.run();
  const named = bench
    .events("error")
    .flatMap(({ message }) => /names (\S+), .*git ignores it/.exec(message)?.[1] ?? []);
  expect(named).toEqual(["ci.log", "logs/b.log"]);
});

test("a plan warns of such a loop while an earlier codon may yet write its items, and not once one has", async () => {
  const bench = rehearsed([codon("a"), loop("l", 1, [codon("b")])], {
    sidecar: { l: { each: "items/*" } },
    files: { "data/items/1": "x" },
    scripts: { a: "cp -R read_only_data_source/items .", b: "true" },
  });
  const warnings = async () =>
    (await bench.hank("plan", "hank", "--data", "data", "--rehearse", "--json")).json.warnings;
  expect(await warnings()).toEqual([expect.stringMatching(/^unless an earlier step.*read_only_data_source\/items/)]);
  await bench.run("--until", "a");
  expect(await warnings()).toEqual([]);
});

test("an optional task is passed over, and said to be", async () => {
  const list = "- [ ] 1. One\n  - [ ] 1.1 Build\n  - [ ]* 1.2 Test it\n- [ ] 2. Two\n  Depends on: 1.2\n";
  const bench = rehearsed([codon("a", { rigSetup: [copy("tasks.md", "tasks.md")] })], {
    files: { "hank/tasks.md": list },
    sidecar: { a: { tasks: { file: "tasks.md" } } },
    scripts: { a: "true" },
  });
  expect(statuses(await bench.run())).toEqual(["a completed"]);
  expect(bench.events("task.ended").map(({ taskId, status }) => `${taskId} ${status}`)).toEqual([
    "1.2 skipped",
    "1.1 done",
    "1 done",
    "2 done",
  ]);
  expect(bench.read("tasks.md")).toBe(list.replaceAll("[ ] ", "[x] "));
});
