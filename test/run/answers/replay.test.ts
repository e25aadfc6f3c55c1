// `--replay`, with the real Claude Code program and no key.
import { randomUUID } from "node:crypto";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hank } from "../../support/cli.js";
import { readTree, writeTree } from "../../support/files.js";
import { codon, copy, loop } from "../../support/hanks.js";
import type { Script } from "../../support/model-server.js";
import { lacks, tools } from "../../support/tools.js";
import { statuses } from "../../support/workbench.js";
import { bench, reader } from "./runs.js";

const replayIn = (cwd: string, record: string) =>
  hank(["run", "hank", "--data", "data", "--json", "--replay", record, "--execution", "replay"], {
    cwd,
    env: { HANK_CLAUDE_PATH: tools.claude },
  });

describe.skipIf(lacks("claude"))("--replay", () => {
  test("runs every codon from a run's record, reused ones too, and fails at the first call that it lacks", async () => {
    const project = await bench([codon("survey", { checkpointedFiles: ["*.md"] }), codon("report")], reader);
    await project.elsewhere();
    expect(statuses(await project.elsewhere())).toEqual(["survey reused", "report reused"]);
    cpSync(project.layout.recordFile, join(project.cwd, "record.jsonl"));

    for (const record of ["record.jsonl", "run"]) {
      const { json, stderr } = await replayIn(project.cwd, record);
      expect(json).toMatchObject({ status: "completed", rehearsal: true, replay: true, costUsd: 0, savedUsd: 0.06 });
      expect(json.codons).toMatchObject([{ replayedCalls: 3 }, { replayedCalls: 3 }]);
      expect(stderr).toContain("Replay: recorded answers stood in for the model.");
    }
    expect(readTree(join(project.cwd, "replay/agentRoot"))).toMatchObject({
      "survey.md": "Sample 1",
      "report.md": "Sample 4",
    });

    project.push({ "report.txt": "changed" });
    expect(await replayIn(project.cwd, "run")).toMatchObject({
      code: 1,
      json: { message: 'the record has no answer to call 2 of "report", after `Read report.txt` gave something else' },
    });

    const lines = readFileSync(project.layout.recordFile, "utf8").split("\n");
    writeTree(project.cwd, { "record.jsonl": lines.slice(0, 4).join("\n") });
    expect((await replayIn(project.cwd, "record.jsonl")).json).toMatchObject({
      message: 'the record has no answer to call 3 of "survey", where the record ends',
      warnings: expect.arrayContaining([expect.stringContaining("record.jsonl is cut short")]),
    });
    expect(project.model.requests).toHaveLength(6);
  });

  test("goes as the live run went: a retry, extensions to an overflow, an ignored failure and a sentinel", async () => {
    const sentinel = {
      id: "scribe",
      name: "Scribe",
      model: "anthropic/claude-haiku-4-5",
      trigger: { type: "event", on: ["tool.result"] },
      execution: { strategy: "immediate" },
      userPromptText: "Note <%= it.events[0].data.result %>",
    };
    const steps = [
      codon("retry", { onFailure: "retry", retryConfig: { delayMs: 1 }, sentinels: [{ sentinelConfig: sentinel }] }),
      loop("once", 1, [codon("extend", { exhaustWithPrompt: "More." })]),
      codon("fail", { onFailure: "ignore" }),
      codon("last"),
    ];
    let [extensions, tries] = [0, 0];
    const script: Script = ({ prompt, step }) => {
      if (prompt === "Do fail.") return { error: { status: 400, message: "No." } };
      if (prompt.endsWith("More.")) return ++extensions > 2 ? { overflow: true } : `Extension ${extensions}`;
      if (prompt !== "Do retry.") return "Done.";
      if (step === 0) return { bash: "echo try >> tries; wc -l < tries" };
      return ++tries === 1 ? { error: { status: 500 } } : "Done.";
    };
    const project = await bench(steps, script);
    const paid = await project.here();
    const replay = await replayIn(project.cwd, "run");

    expect(statuses(paid)).toEqual(["retry completed", "extend#0 completed", "fail failed", "last completed"]);
    expect(statuses(replay)).toEqual(statuses(paid));
    const counts = ({ json }: typeof replay, name: string) =>
      json.codons.map((one: Record<string, number>) => one[name]);
    // The retry asked what the failed attempt had, so the replay gets its answer at once.
    expect([counts(paid, "paidCalls"), counts(replay, "replayedCalls")]).toEqual([
      [4, 3, 0, 1],
      [3, 3, 0, 1],
    ]);
    expect(readTree(join(project.cwd, "replay/agentRoot")).tries).toBe("try\n");
  });

  test("has the answers of a matrix's shards, and gives each to its item wherever that now stands", async () => {
    const script: Script = ({ step, text }) => {
      const [cwd] = /\/[\w/.-]+\/agentRoot/.exec(text) ?? [];
      return step === 0 ? { bash: `echo ${randomUUID()} > ${cwd}/$(basename $HANK_ITEM).md` } : "Done.";
    };
    const project = await bench([loop("map", 5, [codon("item", { checkpointedFiles: ["*.md"] })])], script, {
      sidecar: { map: { parallel: true, each: "read_only_data_source/*" } },
    });
    for (const role of ["--split=2", "--shard=1", "--shard=2", "--join"]) await project.elsewhere(role);

    rmSync(join(project.cwd, "data/a.txt"));
    expect(statuses(await replayIn(project.cwd, "run"))).toEqual(["item#0 completed", "item#1 completed"]);
    expect(readTree(join(project.cwd, "replay/agentRoot"))).toMatchObject({
      "report.txt.md": project.read("report.txt.md") ?? "none",
      "survey.txt.md": project.read("survey.txt.md") ?? "none",
    });
  });

  test("does in one go the tasks that took two live runs", async () => {
    const script: Script = ({ isCompaction }) => (isCompaction ? "A summary." : "Done.");
    const project = await bench([codon("build", { rigSetup: [copy("tasks.md", "tasks.md")] })], script, {
      sidecar: { build: { tasks: { file: "tasks.md" } } },
      files: { "hank/tasks.md": "- [ ] 1 One\n- [ ] 2 Two\n- [ ] 3 Three\n" },
    });
    expect((await project.here("--max-cost", "0.001")).json.status).toBe("paused");
    expect((await project.here()).json.status).toBe("completed");
    expect((await replayIn(project.cwd, "run")).json).toMatchObject({
      status: "completed",
      codons: [{ replayedCalls: 4 }],
    });
  });
});
