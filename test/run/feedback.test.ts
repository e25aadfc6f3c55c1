import { join } from "node:path";
import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { git, readTree, scratch, type Tree, writeTree } from "../support/files.js";
import { rehearsedHank } from "../support/step.js";

/** Each time it runs, it adds a line with the feedback that it was given. */
const DRAFT = "echo \"run: $(grep -o 'Say [a-z]*' | xargs)\" >> draft.md";

function start(sidecar: object, files: Tree = {}) {
  const scripts = { draft: DRAFT, last: "cp draft.md last.md" };
  const cwd = scratch({
    ...rehearsedHank(scripts),
    "h/hank.ci.json": { version: 1, ...sidecar },
    "data/a.txt": "",
    ...files,
  });
  const command = (...args: string[]) => hank([...args, "--execution", "run"], { cwd });
  const run = () => command("run", "h", "--rehearse", "--json", "--data", "data", "--isolation", "off");
  return { cwd, command, run, read: (path: string) => readTree(join(cwd, "run/agentRoot"))[path] };
}

test("each piece of feedback reworks the last result, and is kept when the codon must start over", async () => {
  const { cwd, command, run, read } = start({ steps: { draft: { approval: true } } });
  await run();
  await command("revise", "Say one");
  await command("revise", "Say two");
  await run();
  await command("revise", "Say three");

  expect((await run()).json.reason).toBe("approval");
  expect(read("draft.md")).toBe("run: \nrun: Say one Say two\nrun: Say one Say two Say three\n");

  writeTree(cwd, { "data/a.txt": "changed" });
  await run();
  expect(read("draft.md")).toBe("run: Say one Say two Say three\n");

  await command("restart");
  await run();
  expect(read("draft.md")).toBe("run: \n");
});

test("a reworking that fails is tried again, and the result from before the feedback never stands in for it", async () => {
  const failing = `${DRAFT}; ! grep -q Say draft.md || test -f ../../mended`;
  const { cwd, command, run, read } = start(
    { steps: { draft: { revise: true } } },
    { "h/rehearsal/draft.sh": failing },
  );
  await run();
  await command("revise", "Say one");

  expect([(await run()).code, (await run()).code]).toEqual([1, 1]);
  expect((await command("revise", "Say two")).stderr).toContain("no result is waiting for feedback");

  writeTree(cwd, { mended: "" });
  expect((await run()).code).toBe(0);
  expect(read("last.md")).toBe("run: \nrun: Say one\n");
});

test("feedback that has nowhere to go, or no words, is refused", async () => {
  const { command, run } = start({});
  await run();
  expect((await command("revise", "Say one")).stderr).toContain('"revise": true');
  expect((await command("revise", " ")).stderr).toContain("the feedback is empty");
});

test("in a terminal, history and guides come from the repository's HEAD", async () => {
  const files = {
    "h/rehearsal/draft.sh": "git -C read_only_data_source log --format=%s > draft.md",
    "data/AGENTS.md": "Use tabs.\n",
  };
  const { cwd, command, run, read } = start({ context: ["history", "guides"] }, files);
  expect((await run()).stderr).toContain("the hank asks for history");
  for (const args of [["init"], ["add", "."], ["commit", "-m", "First"]]) git(join(cwd, "data"), ...args);

  await run();

  expect(read("draft.md")).toBe("First\n");
  expect((await command("prompt", "h", "draft", "--data", "data")).stdout).toContain("Use tabs.");
});
