// A step that runs again replays its recorded answers for as long as its agent sees the same, on the real Claude Code.
import { describe, expect, test } from "vitest";
import { hankOf, REMOTE, rehearsals, sidecar } from "../../support/execution.js";
import { codon, command } from "../../support/hanks.js";
import { type Script, startModelServer } from "../../support/model-server.js";
import { lacks, tools } from "../../support/tools.js";

async function live(files: object, script: Script) {
  const model = await startModelServer(script);
  const project = rehearsals(files, { ...model.env, HANK_CLAUDE_PATH: tools.claude, HANK_MODEL_RETRIES: "0" });
  return { ...project, requests: model.requests };
}

describe.skipIf(lacks("claude"))("with Claude Code", () => {
  test("a search runs again, and finds a caller that was added in a file which no agent opened", async () => {
    const project = await live(
      {
        ...hankOf(codon("review", { checkpointedFiles: ["found"] })),
        ...sidecar({ review: { reads: [], trackReads: true } }),
      },
      ({ step, toolResults: [found] }) =>
        [
          { tools: [{ name: "Grep", input: { pattern: "oldName", path: "read_only_data_source" } }] },
          { write: { path: "found", content: found } },
        ][step] ?? "Done.",
    );
    await project.run("one", ...REMOTE);
    expect(project.files("one").workspace.found).not.toContain("caller.js");
    project.edit({ "data/caller.js": "oldName()" });
    await project.run("two", ...REMOTE);
    expect(project.files("two").workspace.found).toContain("caller.js");
  });

  test("a line that was appended before a 529 is there once after the retry", async () => {
    const retrying = { onFailure: "retry", retryConfig: { maxAttempts: 1, delayMs: 1 }, checkpointedFiles: ["rows"] };
    const replies = [{ bash: "echo row >> rows" }, { error: { status: 529 } }, "Done."];
    const project = await live(hankOf(codon("a", retrying)), ({ index }) => replies[index]);
    expect((await project.run("x")).code).toBe(0);
    expect([project.files("x").workspace.rows, project.requests.length]).toEqual(["row\n", 3]);
  });

  // A runner that is told to stop pushes its answers. One that is killed has them on its own disk.
  test.each([
    ["SIGKILL", "one"],
    ["SIGTERM", "two"],
  ] as const)("the calls of a second task that got %s are replayed on machine %s", async (signal, machine) => {
    const rigSetup = [command("printf -- '- [ ] 1. One\\n- [ ] 2. Two\\n' > tasks.md")];
    let stop: (() => void) | undefined;
    const project = await live(
      {
        ...hankOf(codon("a", { rigSetup, checkpointedFiles: ["rows"] })),
        ...sidecar({ a: { tasks: { file: "tasks.md" } } }),
      },
      async ({ isCompaction, prompt, step }) => {
        if (isCompaction) return "The first task is done.";
        if (!prompt.includes("Do only task 2")) return "Done.";
        if (step === 8 && stop) await stop();
        return step < 8 ? { bash: `echo ${step} >> rows` } : "Done.";
      },
    );
    const { child, done } = project.start("run", "one", REMOTE);
    stop = () => child.kill(signal) && done;
    await done;
    stop = undefined;
    const before = project.requests.length;

    const { json } = await project.run(machine, ...REMOTE);
    expect([json.status, project.requests.length - before]).toEqual(["completed", 1]);
    expect(project.files(machine).workspace.rows).toBe("0\n1\n2\n3\n4\n5\n6\n7\n");
  });
});
