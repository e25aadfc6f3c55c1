import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { REMOTE, rehearsals } from "../support/execution.js";
import { git } from "../support/files.js";
import { rehearsedHank } from "../support/step.js";

test("hank report has the findings on any machine, and the prompts only where the codon ran", async () => {
  const finding = { path: "a.js", line: 3, severity: "error", message: "Off by one" };
  const script = `echo '${JSON.stringify([finding])}' > findings.json; echo '["big.js"]' > left.json`;
  const prompts = { promptText: "Look under <%DATA_DIR%>.", appendSystemPromptText: "Be brief." };
  const project = rehearsals({
    ...rehearsedHank({ review: script }, { review: prompts }),
    "h/hank.ci.json": { version: 1, steps: { review: { findings: "findings.json", unreviewed: "left.json" } } },
  });
  async function report(...args: string[]) {
    const html = readFileSync((await project.hank("report", ...args)).stdout.trim(), "utf8");
    return JSON.parse(/id="report">(.*)<\/script>/.exec(html)?.[1] ?? "");
  }
  await project.run("here", ...REMOTE);
  const [here, elsewhere] = [await report("-e", "here"), await report(...REMOTE)];

  const review = { findings: [finding], unreviewed: ["big.js"] };
  expect([here, elsewhere]).toMatchObject([{ review }, { review }]);
  expect(here.codons[0].transcript).toEqual([
    { kind: "prompt", title: "System prompt", text: expect.stringContaining("Be brief.") },
    { kind: "prompt", title: "Prompt", text: expect.stringMatching(/^Look under \/.*read_only_data_source\./) },
  ]);
  expect(git(project.cwd, "--git-dir=origin.git", "log", "--all", "--patch")).not.toContain("Be brief.");
});
