import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { git, repoRoot } from "../support/files.js";
import { copyOf } from "./rehearse.js";

const workflow = join(repoRoot, "hanks/work-item/workflow.yml");

test("from a shallow checkout of the default branch, the last step commits the change to the pull request", async () => {
  const head = "feat(x)/AB#12+y";
  const { cwd } = copyOf("work-item", {
    "data/WORK_ITEM.md": "Convert feet to metres, by the factor 0.3048.\n",
    "bin/gh": `#!/bin/sh\necho '${head}'\n`,
  });
  chmodSync(join(cwd, "bin/gh"), 0o755);
  const [project, origin] = [join(cwd, "data"), join(cwd, "origin.git")];
  git(cwd, "init", "--bare", origin);
  git(project, "init");
  git(project, "add", "--", ".", ":!WORK_ITEM.md");
  git(project, "commit", "-m", "Start");
  git(project, "add", "-A");
  git(project, "commit", "-m", "Ask for a conversion");
  git(project, "push", origin, "HEAD~:refs/heads/main", `HEAD:refs/heads/${head}`);
  const where = ["--execution", "../run", "--remote", origin, "--branch", "hank/item"];
  const run = ["run", "../hank", "--rehearse", "--workspace", "repo"];
  for (const args of [run, ["approve"], run]) await hank([...args, ...where], { cwd: project });
  git(cwd, "clone", "--depth=1", `file://${origin}`, "checkout");

  const [, script] = readFileSync(workflow, "utf8").split("run: |\n");
  execFileSync("bash", ["-e", "-c", script], {
    cwd: join(cwd, "checkout"),
    env: { PATH: `${cwd}/bin:${process.env.PATH}`, NUMBER: "7", CHECKPOINTS: "hank/item", RUNNER_TEMP: cwd },
    stdio: "pipe",
  });

  expect(git(origin, "log", "--format=%s", head)).toBe("Implement the work item\nAsk for a conversion\nStart");
  expect(git(origin, "show", `${head}:src/feetToMetres.js`)).toContain("0.3048");
  expect(git(origin, "diff", "--name-only", "main", head)).not.toContain("WORK_ITEM.md");
});
