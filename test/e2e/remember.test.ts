import { expect, test } from "vitest";
import { activityOn } from "../support/activity.js";
import { startProject } from "../support/project.js";
import { rehearsedHank, rehearseStep, type StepOptions } from "../support/step.js";

test("a night gets the last night's files, and its re-run gets the same", async () => {
  const note = "(cat previous/known 2>/dev/null; printf +) > known";
  const base = {
    ...rehearsedHank({ note }, { note: { outputFiles: [{ copy: ["known"] }] } }),
    "h/hank.ci.json": { version: 1, carry: ["known"] },
  };
  const project = await startProject({ base });
  const night = (options: StepOptions) =>
    rehearseStep(project, { on: activityOn(project).onMain("schedule"), ...options });
  const known = async (options: StepOptions) => (await night(options)).artifact["output/known"];

  expect(await known({ runId: 1 })).toBe("+");
  expect(await known({ runId: 2 })).toBe("++");
  expect(await known({ runId: 2, attempt: 2 })).toBe("++");
});
