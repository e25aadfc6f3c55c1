import { expect, test } from "vitest";
import { codon, command } from "../../support/hanks.js";
import { startModelServer } from "../../support/model-server.js";
import { startProject } from "../../support/project.js";
import { runStep } from "../../support/step.js";
import { lacks, tools } from "../../support/tools.js";
import { reader } from "./runs.js";

const BASE = {
  "h/hank.json": {
    hank: [
      codon("survey", {
        checkpointedFiles: ["*.md"],
        outputFiles: [{ copy: ["*.md"], beforeCopy: [command("cp github/thread.md . || true")] }],
      }),
    ],
  },
  "data/survey.txt": "survey",
};
const PROGRAM = { HANK_CLAUDE_PATH: tools.claude };

test.skipIf(lacks("claude"))(
  "a push and a comment that no agent read are replayed, a nightly run is paid for, and a fork replays the record",
  async () => {
    const [model, project] = await Promise.all([startModelServer(reader), startProject({ base: BASE })]);
    const live = { with: { hank: "h", data: "data" }, env: { ...model.env, ...PROGRAM } };
    const withContext = { ...live, with: { ...live.with, context: "thread, history" } };
    await runStep(project, withContext);
    project.push({ "data/unseen.txt": "new" });
    project.github.addComment("maintainer", "A new remark.");
    const pushed = await runStep(project, withContext);
    expect(project.onBranch("workspace/thread.md")).toContain("A new remark.");
    expect([pushed.code, model.requests.length]).toEqual([0, 3]);
    expect(project.github.comments[0].body).toContain("Replayed 3 model calls");

    for (const _ of ["one night", "the next"])
      await runStep(project, { ...live, on: project.onDefaultBranch("schedule") });
    expect(model.requests).toHaveLength(9);

    const fork = await startProject({
      base: { ...BASE, "h/answers.jsonl": pushed.artifact["answers.jsonl"] },
      fork: true,
    });
    const replay = await runStep(fork, { with: { ...live.with, replay: "h/answers.jsonl" }, env: PROGRAM });
    expect([replay.code, replay.artifact["workspace/survey.md"]], replay.log).toEqual([0, "Sample 1"]);
    expect([fork.checkpointRefs(), model.requests.length]).toEqual([[], 9]);
  },
);
