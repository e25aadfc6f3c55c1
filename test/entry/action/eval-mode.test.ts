import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { hank } from "../../support/cli.js";
import { startProject } from "../../support/project.js";
import { prepareStep } from "../../support/step.js";

test("an eval that cannot start says why in its one comment, as does a gate with nothing to compare", async () => {
  // In this process the step's workflow commands would reach the runner of our own CI.
  const silenced = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  vi.stubEnv("GITHUB_OUTPUT", "");
  onTestFinished(() => {
    silenced.mockRestore();
    vi.unstubAllEnvs();
  });
  const project = await startProject({
    base: { "cases/one/case.json": { check: "true" }, "cases/one/data/input.txt": "" },
  });
  const inputs = { mode: "eval", hank: "builtin:task", cases: "cases", rehearse: "true", isolation: "off" };
  async function evaluate() {
    const { checkout, env, temp } = prepareStep(project, { with: { ...inputs, "fail-on-regression": "true" } });
    const { code } = await hank(["action"], { cwd: checkout, env });
    return [code, existsSync(join(temp, "hank-unsettled.json")), ...project.github.comments.map(({ body }) => body)];
  }

  expect(await evaluate()).toEqual([1, false, expect.stringContaining("has nothing to compare")]);
  project.push({ "cases/one/case.json": { check: 1 } });
  expect(await evaluate()).toEqual([1, false, expect.stringContaining("cases/one/case.json:2:12")]);
});
