import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { machineMounts, mountOptions } from "../../src/sandbox/mounts.js";
import { hank } from "../support/cli.js";
import { git, readTree, scratch, type Tree, writeTree } from "../support/files.js";
import { codon, command, loop } from "../support/hanks.js";
import { MCP_SERVER } from "../support/mcp.js";
import { startModelServer, steps } from "../support/model-server.js";
import { lacks, tools } from "../support/tools.js";
import { programs } from "../support/workbench.js";

/** A checkout with a hank in `h/`, beside another directory, in a HOME. */
function machine(tree: Tree, ignored: Tree = {}) {
  const HOME = scratch({ "code/beside/file": "beside\n" });
  const cwd = join(HOME, "code/app");
  writeTree(cwd, { ".gitignore": "node_modules\nlogin.json\nlog\n", "a.txt": "original\n", ...tree });
  for (const args of [["init"], ["add", "-A"], ["commit", "-m", "Start"]]) git(cwd, ...args);
  writeTree(cwd, ignored);
  const run = async (flags: string[], env = {}) =>
    (await hank(["run", "h", "--json", "-e", ".hank/x", ...flags], { cwd, env: { HOME, ...env } })).json;
  return { HOME, cwd, run, read: (path: string) => readFileSync(join(cwd, ".hank/x/agentRoot", path), "utf8") };
}
const scripted = (script: string, fields = {}) => ({
  "h/hank.json": { hank: [codon("a", fields)] },
  "h/rehearsal/a.sh": script,
});
const IN_REPO = ["--rehearse", "--workspace", "repo"];

describe.skipIf(lacks("bubblewrap"))("under isolation", () => {
  test("the repository's copy is at the checkout's path, once, with its neighbours and the archive beside it", async () => {
    const script = `echo edited > a.txt; echo kept > ../rigArchive/kept
      { pwd; cat "$PWD/a.txt" ../beside/file "$(cat)/a.txt"; find . -name a.txt; touch ../new || echo closed; } > seen`;
    const { cwd, run, read } = machine(scripted(script, { promptText: "<%DATA_DIR%>" }));
    expect((await run(IN_REPO)).status).toBe("completed");
    expect(read("seen")).toBe(`${cwd}\nedited\nbeside\noriginal\n./a.txt\nclosed\n`);
    expect([read("../rigArchive/kept"), existsSync(join(dirname(cwd), "rigArchive"))]).toEqual(["kept\n", false]);
  });

  test("a hank that names the data's directory has it in the copy", async () => {
    const { run, read } = machine(scripted("cat read_only_data_source/a.txt > seen"));
    await run(IN_REPO);
    expect(read("seen")).toBe("original\n");
  });

  test("the hank's own files are the checkout's, whatever an agent does to their copies", async () => {
    const { run, read } = machine(
      {
        "h/hank.json": { hank: [codon("a"), codon("b")] },
        "h/rehearsal/a.sh": "echo 'echo changed > seen' > h/rehearsal/b.sh",
        "h/rehearsal/b.sh": "node -p \"require(require.resolve('tool', { paths: ['$0'] }))\" > seen",
      },
      { "node_modules/tool/index.js": 'module.exports = "as it was"' },
    );
    await run(IN_REPO);
    expect(read("seen")).toBe("as it was\n");
  });

  test("a passed variable's credential file and a writable directory are found, though they lie in the checkout", async () => {
    const { cwd, run, read } = machine(scripted('cat "$KUBECONFIG" > log/seen; ls > listed'), { "login.json": "{}" });
    await run([...IN_REPO, "--pass-env", "KUBECONFIG", "--writable", "log"], { KUBECONFIG: join(cwd, "login.json") });
    expect(readTree(join(cwd, "log"))).toEqual({ seen: "{}" });
    expect(read("listed")).not.toContain("login.json");
  });

  test("an empty workspace finds at the checkout's path only the data that it may read, and the programs there", async () => {
    const { cwd, run, read } = machine(
      {
        ...scripted('{ tool; ls -A "$APP"; } > seen'),
        "h/hank.ci.json": { version: 1, steps: { a: { reads: ["a.txt"] } } },
        "b.txt": "",
      },
      { "node_modules/.bin/tool": '#!/bin/sh\ncat "$APP/a.txt"', "log/private": "" },
    );
    chmodSync(join(cwd, "node_modules/.bin/tool"), 0o755);
    await run(["--rehearse"], { HANKWEAVE_APP: cwd, PATH: `${cwd}/node_modules/.bin:${process.env.PATH}` });
    expect(read("seen")).toBe("original\na.txt\nh\nnode_modules\n");
  });

  test("a workspace can stand directly below the root", () => {
    const mounts = machineMounts().set("/made-up-checkout", { kind: "writable", source: scratch({ a: "found " }) });
    const script = "cat /made-up-checkout/a; touch /new 2>/dev/null || ls /dev/null";
    expect(String(execFileSync(tools.bubblewrap, [...mountOptions(mounts), "sh", "-c", script]))).toBe(
      "found /dev/null\n",
    );
  });

  describe.each(programs())("$title", ({ model, missing }) => {
    test.skipIf(missing)(
      "has one path and one prompt in every iteration, with the hank's server and skill",
      async () => {
        const each = loop("each", 2, [codon("a", { model, promptText: "Work in <%AGENT_ROOT%>." })]);
        const toolkit = { mcpServers: { docs: { command: "node", args: ["docs.mjs"] } }, skills: ["skill"] };
        const { cwd, run } = machine({
          "h/hank.json": { hank: [each] },
          "h/hank.ci.json": { version: 1, steps: { each: { parallel: true }, a: toolkit } },
          "h/docs.mjs": MCP_SERVER,
          "h/skill/SKILL.md": "---\ndescription: Made up.\n---\nSKILL TEXT",
        });
        const server = await startModelServer(steps({ bash: "pwd; cat /run/hank/checkout/h/skill/SKILL.md" }));
        const env = { ...server.env, HANK_CLAUDE_PATH: tools.claude, HANK_PI_PATH: tools.pi };
        expect(await run(["--workspace", "repo"], env)).toMatchObject({ status: "completed" });

        const [one, other] = server.requests.filter(({ toolResults }) => toolResults.length > 0);
        expect([one.prompt, one.toolResults[0]]).toEqual([
          `Work in ${cwd}.`,
          expect.stringMatching(`^${cwd}\n[^]*SKILL TEXT`),
        ]);
        expect(one.text).toContain("file: /run/hank/checkout/h/skill/SKILL.md");
        expect([other.system, other.prompt]).toEqual([one.system, one.prompt]);
      },
    );
  });
});

describe("without isolation", () => {
  const OFF = [...IN_REPO, "--isolation", "off"];

  test.each(["code/app", "linked"])("a search path through %s leads to the copy", async (path) => {
    const { HOME, cwd, run, read } = machine({
      ...scripted("echo 'module.exports = 2' > lib/n.js; node -p 'require(\"n\")' > seen"),
      "lib/n.js": "module.exports = 1",
    });
    symlinkSync(cwd, join(HOME, "linked"));
    await run(OFF, { NODE_PATH: join(HOME, path, "lib") });
    expect(read("seen")).toBe("2\n");
  });

  test("a CMake build of the checkout is refused", async () => {
    const { cwd, run } = machine(scripted(""));
    writeTree(cwd, { "build/CMakeCache.txt": `CMAKE_HOME_DIRECTORY:INTERNAL=${cwd}\n` });
    expect((await run(OFF)).message).toContain("build/CMakeCache.txt names it");
  });

  test("a link that leads back to the checkout is refused before the agent starts, unless a rig mends it", async () => {
    const { HOME, cwd, run } = machine(scripted("echo ran > ran"), { "node_modules/other": "" });
    symlinkSync(cwd, join(HOME, "linked"));
    symlinkSync(join(HOME, "linked"), join(cwd, "node_modules/app"));
    expect(await run(OFF)).toMatchObject({
      status: "failed",
      message: expect.stringContaining("the link node_modules/app"),
    });
    expect(existsSync(join(cwd, ".hank/x/agentRoot/ran"))).toBe(false);

    writeTree(cwd, scripted("echo ran > ran", { rigSetup: [command("ln -sfn .. node_modules/app")] }));
    expect((await run(OFF)).status).toBe("completed");
  });
});

test.each([
  ["as it was", {}],
  ["copied anew", { log: "" }],
])("a generated file that is older than its source stays so for a resume, in a workspace %s", async (_, ignored) => {
  const { cwd, run, read } = machine({
    ...scripted("echo built > b.txt; sleep 0.1; echo edited > a.txt"),
    "h/hank.json": { hank: [codon("a"), codon("b")] },
    "h/rehearsal/b.sh": "[ a.txt -nt b.txt ] && cp a.txt b.txt; false",
    "b.txt": "original\n",
  });
  await run(IN_REPO);
  writeTree(cwd, ignored);
  await run(IN_REPO);
  expect(read("b.txt")).toBe("edited\n");
});

describe("the checkout's ignored files", () => {
  test("keep their times in the copy, so that a build tool knows what is out of date", async () => {
    const { cwd, run, read } = machine(scripted("[ a.txt -nt log ] && [ log -nt .gitignore ] && echo kept > seen"), {
      log: "",
    });
    for (const [age, name] of ["a.txt", "log", ".gitignore"].entries()) utimesSync(join(cwd, name), 9 - age, 9 - age);
    await run(IN_REPO);
    expect(read("seen")).toBe("kept\n");
  });

  test("are older than an edit that a resume puts back, however late they were built", async () => {
    const { cwd, run, read } = machine({
      ...scripted("echo edited > a.txt"),
      "h/hank.json": { hank: [codon("a"), codon("b")] },
      "h/rehearsal/b.sh": "[ a.txt -nt log ] && echo outdated > seen; test -f log",
    });
    expect((await run(IN_REPO)).status).toBe("failed");
    writeTree(cwd, { log: "built from the original" });

    expect((await run(IN_REPO)).codons).toMatchObject([{ status: "reused" }, { status: "completed" }]);
    expect(read("seen")).toBe("outdated\n");
  });

  test("are older than every iteration's edits after a parallel loop", async () => {
    const { run, read } = machine({
      "h/hank.json": { hank: [loop("each", 2, [codon("a")]), codon("b")] },
      "h/hank.ci.json": { version: 1, steps: { each: { each: "*.txt", parallel: true } } },
      "h/rehearsal/a.sh": "if [ $HANK_ITEM = a.txt ]; then echo edited > a.txt; else sleep 0.1; cp a.txt log; fi",
      "h/rehearsal/b.sh": "cp log seen; [ log -nt a.txt ] || cp a.txt seen",
      "b.txt": "",
    });
    await run([...IN_REPO, "--jobs", "1"]);
    expect(read("seen")).toBe("edited\n");
  });

  test("are not copied for a run in which nothing has to run, and are for the next one that has work", async () => {
    const { HOME, cwd, run, read } = machine(scripted("cat log > seen"), { log: "ignored\n" });
    git(HOME, "init", "--bare", "origin.git");
    const flags = [...IN_REPO, "--remote", join(HOME, "origin.git"), "--branch", "b"];
    await run(flags);
    for (const path of [".hank", "seen"]) rmSync(join(cwd, path), { recursive: true });

    expect((await run(flags)).codons).toMatchObject([{ status: "reused" }]);
    expect([readTree(cwd).seen, existsSync(join(cwd, ".hank/x/agentRoot/log"))]).toEqual(["ignored\n", false]);
    rmSync(join(cwd, "seen"));
    writeTree(cwd, scripted("cat log log > seen"));
    await run(flags);
    expect(read("seen")).toBe("ignored\nignored\n");
  });
});
