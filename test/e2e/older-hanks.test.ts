import { expect, test } from "vitest";
import { codon, copy } from "../support/hanks.js";
import { startProject } from "../support/project.js";
import { rehearseStep } from "../support/step.js";
import { live, programs } from "../support/workbench.js";

const sharing = { promptText: undefined, promptFile: "../shared/task.md", rigSetup: [copy("../shared", "kit")] };

test.for(programs())(
  "on $title, a 0.9 hank's agent gets what hank prompt prints",
  async ({ model, missing }, { skip }) => {
    skip(Boolean(missing), missing);
    const bench = await live(
      [codon("a", { ...sharing, model, appendSystemPromptFile: "../shared/style.md" })],
      () => "Done.",
      {
        files: { "shared/task.md": "Look in <%DATA_DIR%>.", "shared/style.md": "Be brief." },
      },
    );
    expect(await bench.run()).toMatchObject({ code: 1, stderr: expect.stringContaining("--compat 0.9") });
    expect((await bench.run("--compat", "0.9")).code).toBe(0);
    expect(bench.read("kit/style.md")).toBe("Be brief.");
    const { json } = await bench.hank("prompt", "hank", "a", "--compat", "0.9", "--json");
    expect(bench.model.requests).toMatchObject([{ prompt: json.prompt, system: expect.stringContaining("Be brief.") }]);
  },
);

test.each([
  [{ compat: "0.9" }, {}],
  [{}, { $schema: "https://unpkg.com/hankweave@0.8.0/schemas/hank.schema.json" }],
])("on a pull request, its shared files are the head commit's (%j)", async (inputs, top) => {
  const hank = { "h/hank.json": { ...top, hank: [codon("a", sharing)] }, "h/rehearsal/a.sh": "cat - kit/task.md" };
  const project = await startProject({
    base: { ...hank, "shared/task.md": "Old." },
    change: { "shared/task.md": "New." },
  });
  const step = await rehearseStep(project, { on: project.onPullRequest("pull_request_target"), with: inputs });
  expect(step.summary, step.log).toContain("New.New.");
});
