import { expect, test } from "vitest";
import { activityOn } from "../support/activity.js";
import { hank } from "../support/cli.js";
import { git, scratch } from "../support/files.js";
import { codon } from "../support/hanks.js";
import { startModelServer, steps } from "../support/model-server.js";
import { startProject } from "../support/project.js";
import { rehearsedHank, rehearseStep, runStep, type StepOptions } from "../support/step.js";
import { lacks, tools } from "../support/tools.js";

test("a night gets the last night's files, its re-run the same, and a pull request none after /hank restart", async () => {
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

  expect(await known({ on: project.onPullRequest() })).toBe("+");
  project.push({ "more.txt": "" });
  expect(await known({ on: project.onPullRequest() })).toBe("++");
  expect(await known({ on: project.onComment("maintainer", "/hank restart") })).toBe("+");
});

test.skipIf(lacks("claude", "bubblewrap"))(
  "a pull request takes results and answers from its base's run, under another slug too, and gives nothing back",
  async () => {
    const model = await startModelServer(steps({ bash: "cat read_only_data_source/docs/a.md >> notes.md" }));
    const project = await startProject({
      base: {
        "h/hank.json": { hank: ["narrow", "wide"].map((id) => codon(id, { checkpointedFiles: ["notes.md"] })) },
        "h/hank.ci.json": { version: 1, steps: { narrow: { reads: ["docs/**"] } } },
        "docs/a.md": "A\n",
      },
      change: { "README.md": "Unseen.\n" },
    });
    const { onMain, look } = activityOn(project);
    const env = { ...model.env, HANK_CLAUDE_PATH: tools.claude };
    async function run(options: StepOptions) {
      const before = model.requests.length;
      const result = await runStep(project, { env, ...options, with: { hank: "h", ...options.with } });
      return { ...result, paid: model.requests.length - before };
    }
    // This use takes the slug itself. It gets no further, since it has findings to fail on and no codon that gives any.
    await run({ on: onMain("push"), from: "other.yml:first", with: { instructions: "Other.", "fail-on": "error" } });
    const main = await run({ on: onMain("push"), from: "main.yml:audit" });
    expect([main.paid, main.outputs.branch]).toEqual([4, expect.stringMatching(/-audit-\w+$/)]);

    const pull = await run({ from: "pull.yml:audit" });
    expect([pull.paid, pull.codons(), pull.outputs["cost-usd"]]).toEqual([
      0,
      { narrow: "reused", wide: "completed" },
      "0",
    ]);
    expect(project.github.posted()[0].body).toContain("taken from main");
    expect(look("rev-parse", main.outputs.branch)).toBe(main.outputs.checkpoint);
    expect(pull.artifact["answers.jsonl"]).toMatch(/"narrow".*"wide"/s);

    const clone = scratch();
    git(clone, "clone", "--quiet", "--branch", "main", project.origin.dir, ".");
    const local = await hank(["run", "h", "--json", "--reuse-from", main.outputs.branch], { cwd: clone, env });
    expect(local.json.codons.map(({ status }) => status)).toEqual(["reused", "reused"]);

    // The runner has kept its workspace.
    git(pull.checkout, "fetch", "--quiet", project.origin.dir, "main");
    git(pull.checkout, "checkout", "--quiet", "FETCH_HEAD");
    const night = await run({
      on: onMain("schedule"),
      from: "main.yml:audit",
      with: { reuse: "true" },
      checkout: pull.checkout,
    });
    expect(night.codons()).toEqual({ narrow: "reused", wide: "reused" });
    expect(look("rev-list", main.outputs.branch)).not.toContain(pull.outputs.checkpoint);
  },
);
