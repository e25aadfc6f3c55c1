import { expect, test } from "vitest";
import { recipe, runAct } from "../support/act.js";
import { codon, loop } from "../support/hanks.js";
import { startProject } from "../support/project.js";
import { runStep } from "../support/step.js";
import { lacks } from "../support/tools.js";

const work = (artifact: Record<string, string>) =>
  Object.fromEntries(Object.entries(artifact).filter(([path]) => /^(output|rigArchive|workspace)\//.test(path)));

test.skipIf(lacks("act"))(
  "under act, the shipped matrix gives what one machine gives",
  { timeout: 300_000 },
  async () => {
    const base = { "README.md": "" };
    const workflow = recipe("Review on a matrix").replace(/^( +)hank: .*$/gm, "$&\n$1rehearse: true");
    const batch = (name: string) =>
      `eval(${name});\n${`// A line of ${name} that only fills its batch.\n`.repeat(500)}`;
    const change = { "a.js": batch("a"), "b.js": batch("b") };
    const [project, alone] = [await startProject({ base, change }), await startProject({ base, change })];

    const matrix = await runAct(project, { workflow });
    const single = await runStep(alone, { with: { hank: "builtin:pr-review", mode: "rehearse" } });

    expect(matrix.code, matrix.log).toBe(0);
    expect(project.checkpointRefs().map((ref) => ref.split(".")[1])).toEqual([undefined, "shard-1", "shard-2"]);
    expect(single.artifact["output/findings.json"]).toContain("b.js");
    expect(Object.values(matrix.artifacts).map(work)).toEqual([work(single.artifact)]);
    expect(project.github.comments.map(({ body }) => body)).toEqual([expect.stringContaining("2 errors")]);
    expect(project.github.statuses.map(({ state }) => state)).toEqual(["pending", "pending", "success"]);

    const again = await runAct(project, { workflow });
    expect([again.code, Object.keys(again.artifacts).length], again.log).toEqual([0, 1]);
    expect(again.log.match(/Run Main Run hank/g)).toHaveLength(1);
  },
);

test("a failed leg fails the join by name, and is the only one to run again", async () => {
  const project = await startProject({
    base: {
      "h/hank.json": { hank: [loop("each", 2, [codon("work", { checkpointedFiles: ["*.md"] })])] },
      "h/hank.ci.json": { version: 1, steps: { each: { parallel: true } } },
      "h/rehearsal/work.sh": '[ "$HANK_ITERATION" != "$TZ" ] && echo done > "$HANK_ITERATION.md"',
    },
  });
  // TZ reaches the script and is in no fingerprint, so it can make one machine fail.
  const job = (inputs: Record<string, string>, failing = "none") =>
    runStep(project, {
      runId: 1,
      env: { TZ: failing },
      with: { hank: "h", rehearse: "true", "start-new": "true", ...inputs },
    });

  const split = await job({ mode: "split" });
  expect([split.code, split.outputs.reason, split.outputs.matrix]).toEqual([0, "matrix", '{"shard":[1,2]}']);
  const legs = await Promise.all([job({ shard: "1" }), job({ shard: "2" }, "1")]);
  expect(legs.map(({ code, outputs }) => [code, outputs.status])).toEqual([
    [0, "completed"],
    [1, "failed"],
  ]);
  expect([split, ...legs].filter(({ outputs }) => outputs["artifact-name"])).toEqual([]);
  expect((await job({ mode: "join" })).annotations("error")).toEqual([
    expect.stringContaining("shard 2 did not finish"),
  ]);

  await job({ shard: "2" });
  const joined = await job({ mode: "join" });
  expect([joined.outputs.status, work(joined.artifact)]).toEqual([
    "completed",
    { "workspace/0.md": "done\n", "workspace/1.md": "done\n" },
  ]);
  expect(project.github.comments).toHaveLength(1);
});
