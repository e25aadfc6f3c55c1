import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { hank } from "../../support/cli.js";
import { startProject } from "../../support/project.js";
import { prepareStep } from "../../support/step.js";

test("an eval that cannot start says why in its one comment, whichever input is bad, and leaves no earlier one standing", async () => {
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
  async function evaluate(more = {}, on = project) {
    const { checkout, env, temp } = prepareStep(on, { with: { ...inputs, "fail-on-regression": "true", ...more } });
    const { code } = await hank(["action"], { cwd: checkout, env });
    return [code, existsSync(join(temp, "hank-unsettled.json")), ...on.github.comments.map(({ body }) => body)];
  }

  expect(await evaluate()).toEqual([1, false, expect.stringContaining("has nothing to compare")]);
  project.push({ "cases/one/case.json": { check: 1 } });
  expect(await evaluate()).toEqual([1, false, expect.stringContaining("cases/one/case.json:2:12")]);
  expect(await evaluate({ repeat: "many" })).toEqual([1, false, expect.stringContaining('"repeat" cannot be')]);
  expect(await evaluate({ "fail-on": "error" })).toEqual([1, false, expect.stringContaining('no use for "fail-on"')]);
  expect(await evaluate({ cases: "" })).toEqual([
    ...[1, false],
    ...[expect.stringContaining("Out of date"), expect.stringContaining("needs cases")],
  ]);
  // An outsider's pull request is not scored, so its gate stays shut.
  const fork = await startProject({ fork: true });
  expect(await evaluate({ rehearse: "false" }, fork)).toEqual([1, false]);
  expect(await evaluate({ rehearse: "false", "fail-on-regression": "false" }, fork)).toEqual([0, false]);
});
