import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { git, type Tree } from "../support/files.js";
import { copyOf, idsWith } from "./rehearse.js";

const ONE_CONVERSION = { "data/WORK_ITEM.md": "Convert feet to metres, by the factor 0.3048.\n" };

function sampleProject(changes?: Tree) {
  const { cwd, read } = copyOf("work-item", changes);
  // The sample itself is run as shipped. Its variations do without the time that npm takes to start.
  const env = changes && { HANKWEAVE_TEST_COMMAND: "node test/units.test.js" };
  const project = join(cwd, "data");
  git(project, "init");
  git(project, "add", "-A");
  git(project, "commit", "-m", "Start");
  const command = (...args: string[]) => hank([...args, "--execution", "../run"], { cwd: project, env });
  return {
    project,
    read,
    command,
    run: (...flags: string[]) => command("run", "../hank", "--rehearse", "--workspace", "repo", "--json", ...flags),
  };
}

test("a request waits for its design to be approved, and then becomes tested code in the checkout", async () => {
  const { project, read, command, run } = sampleProject();

  const paused = await run();

  expect(paused.code).toBe(3);
  expect(paused.json.reason).toBe("approval");
  expect(idsWith("completed", paused.json)).toEqual(["requirements", "design"]);
  expect(git(project, "status", "--porcelain")).toBe("");

  await command("approve");
  const { json } = await run();

  expect(idsWith("completed", json)).toEqual(["breakdown", "implement", "critic"]);
  expect(json.warnings.filter((text) => !text.includes("isolation"))).toEqual([]);
  expect(read("run/agentRoot/.hank/notes/tasks.md").match(/^- \[.\]/gm)).toEqual(Array(5).fill("- [x]"));
  expect(read("run/agentRoot/.hank/notes/review.md")).toContain("**Ready.** 4 of 4 requirements are met.");
  expect(read("data/README.md")).toContain("`gallonsToLitres`");
  expect(git(project, "status", "--porcelain")).not.toMatch(/notes|spec|WORK_ITEM/);
  const script = 'import("./src/index.js").then((units) => console.log(units.milesToKilometres(1000)))';
  expect(Number(execFileSync(process.execPath, ["-e", script], { cwd: project }))).toBeCloseTo(1609.344);
});

test.each([
  ["../specs", "not a path inside"],
  [".hank/specs", "does not deliver"],
  ["README.md/specs", "README.md is not a plain directory"],
  ["build", "git ignores build/requirements.md"],
  ["specs/{issue}", "{number} is the only placeholder"],
  ["specs/{number}", "no issue or pull request"],
])("the spec-dir %s is refused before any agent starts", async (dir, cause) => {
  const { json } = await sampleProject({ "data/.gitignore": "build/\n" }).run("--set", `spec-dir=${dir}`);
  expect(json).toMatchObject({ codon: "requirements", remedy: expect.stringContaining(cause) });
});

test("a push that rewrites the code while the design waits gets a new design", async () => {
  const { project, run } = sampleProject(ONE_CONVERSION);
  await run();
  appendFileSync(join(project, "src/index.js"), "export const rewritten = true;\n");

  const { json } = await run();

  expect([json.reason, idsWith("completed", json)]).toEqual(["approval", expect.arrayContaining(["design"])]);
});

test("a request that leaves something out pauses with a question, and the answer is used", async () => {
  const { read, command, run } = sampleProject({ "data/WORK_ITEM.md": "Convert furlongs to metres.\n" });

  expect((await run()).json.reason).toBe("question");
  expect(read("run/agentRoot/QUESTION.md")).toContain("furlongsToMetres");

  await command("answer", "Convert furlongs to metres, by the factor 201.168");

  expect((await run()).json.reason).toBe("approval");
  expect(read("run/agentRoot/.hank/notes/design.md")).toContain("`furlongsToMetres` multiplies by 201.168.");
});

test("a task that breaks the tests is not ticked, and the checkout is left alone", async () => {
  const breaking = 'echo "export const broken = () => 0;" > src/index.js';
  const { project, read, command, run } = sampleProject({ ...ONE_CONVERSION, "hank/rehearsal/implement.sh": breaking });
  await run();
  await command("approve");

  const { code, stderr } = await run();

  expect(code).toBe(1);
  expect(stderr).toContain("task 1 did not pass its check");
  expect(read("run/agentRoot/.hank/notes/tasks.md")).not.toContain("[x]");
  expect(git(project, "status", "--porcelain")).toBe("");
});

test("the critic trusts no tick", async () => {
  const { read, command, run } = sampleProject({ ...ONE_CONVERSION, "hank/rehearsal/implement.sh": "echo Done." });
  await run();
  await command("approve");

  await run();

  expect(read("run/agentRoot/.hank/notes/tasks.md")).toContain("- [x] 1. Add feetToMetres");
  expect(read("run/agentRoot/.hank/notes/review.md")).toContain("**Not ready.** 0 of 1 requirements are met.");
});

test("an agent that edits a checked-in note is sent to the note itself, so its edit is delivered", async () => {
  const implement = `prompt=$(cat)
case "$prompt" in
  *"in that note"*) cat spec/design.md >> .hank/notes/design.md; rm spec/design.md; exit;;
  *ZEBRA*) mkdir spec; echo ZEBRA > spec/design.md; exit;;
esac
printf %s "$prompt" | node "$(dirname "$0")/implement.mjs"`;
  const { read, command, ...project } = sampleProject({ ...ONE_CONVERSION, "hank/rehearsal/implement.sh": implement });
  const run = () => project.run("--set", "spec-dir=spec");
  await run();
  await command("approve");
  await run();

  await command("revise", "Add a ZEBRA section to spec/design.md");

  expect((await run()).json.status).toBe("completed");
  expect(read("data/spec/design.md")).toMatch(/feetToMetres.*ZEBRA/s);
});

test("feedback reworks the design and then the finished change, nothing earlier runs again, and spec-dir gets the last notes", async () => {
  const { read, command, ...project } = sampleProject(ONE_CONVERSION);
  const run = () => project.run("--set", "spec-dir=docs/my specs/");
  await run();

  await command("revise", "Convert yards to metres, by the factor 0.9144");
  const redesigned = await run();
  expect([redesigned.json.reason, idsWith("completed", redesigned.json)]).toEqual(["approval", ["design"]]);
  await command("approve");
  await run();

  await command("revise", "Convert stones to kilograms, by the factor 6.35");
  const { json, stderr } = await run();
  expect(idsWith("completed", json), stderr).toEqual(["implement", "critic"]);
  expect(stderr).not.toContain("added feetToMetres");
  expect(read("data/src/index.js")).toMatch(/feetToMetres.*yardsToMetres.*stonesToKilograms/s);
  for (const name of ["requirements.md", "design.md", "tasks.md"])
    expect(read(`data/docs/my specs/${name}`)).toBe(read(`run/agentRoot/.hank/notes/${name}`));
});
