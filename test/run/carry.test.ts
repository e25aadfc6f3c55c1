import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hankOf, MAY_FAIL, REMOTE, rehearsals, scripts, statuses } from "../support/execution.js";
import { git } from "../support/files.js";
import { codon, command, loop } from "../support/hanks.js";
import { standIn } from "../support/stand-in.js";

const carrying = (carry: string[], steps = {}) => ({
  "h/hank.ci.json": { version: 1, carry, steps, params: { depth: { default: "1" } } },
});
/** Adds the data to what it was given, so that the file tells the whole history. */
const NOTE = "cat previous/known read_only_data_source/input.txt 2>/dev/null | tr -d '\\n' > known";

function diary(steps = {}) {
  const project = rehearsals({
    ...hankOf(codon("note"), codon("check")),
    ...carrying(["known"], steps),
    ...scripts({ note: NOTE, check: MAY_FAIL }),
  });
  let machines = 0;
  return {
    ...project,
    /** Runs on a new machine, and says what the run has written. */
    async on(data: string, ...flags: string[]) {
      project.edit({ "data/input.txt": data });
      project.calls();
      const machine = `m${++machines}`;
      await project.run(machine, ...REMOTE, "--isolation", "off", ...flags);
      return project.files(machine).workspace.known;
    },
    fail: (fails: boolean) =>
      fails ? project.edit({ "log/calls.fail-check": "" }) : rmSync(`${project.CALLS}.fail-check`),
  };
}

describe("on a new machine, previous/ has", () => {
  test("what the last run left, but on the same data what it got, and nothing after a restart", async () => {
    const project = diary();
    expect([await project.on("A"), await project.on("B")]).toEqual(["A", "AB"]);
    expect([await project.on("B"), project.calls()]).toEqual(["AB", []]);
    project.edit(scripts({ note: `${NOTE} # edited` }));
    expect([await project.on("B"), project.calls()]).toEqual(["AB", ["note"]]);
    expect(await project.on("B", "--start-new")).toBe("ABB");
    expect(await project.on("B", "--set", "depth=2")).toBe("ABBB");
    await project.hank("restart", ...REMOTE);
    expect(await project.on("B")).toBe("B");
  });

  test("nothing of a run that failed, and in a resume what the run began with", async () => {
    const project = diary();
    await project.on("A");
    project.fail(true);
    expect([await project.on("B"), await project.on("C")]).toEqual(["AB", "AC"]);
    expect([await project.on("A"), project.calls()]).toEqual(["A", []]);
    expect(await project.on("A", "--start-new")).toBe("AA");
    project.fail(false);
    expect([await project.on("A"), project.calls()]).toEqual(["AA", ["check"]]);
  });

  test("after a rollback, what the run that was taken back got", async () => {
    const project = diary();
    await project.on("A");
    await project.on("B");
    await project.hank("rollback", "note", ...REMOTE);
    expect([await project.on("B"), project.calls()]).toEqual(["AB", ["check"]]);
    await project.hank("rollback", "note", ...REMOTE);
    expect(await project.on("C")).toBe("AC");
  });

  test("what the last run left on the same data too, if a codon is never reused", async () => {
    const project = diary({ check: { reuse: false } });
    expect([await project.on("A"), await project.on("A")]).toEqual(["A", "AA"]);
  });
});

test("previous/ counts only for those who see it, and is whole for each of them", async () => {
  const project = rehearsals({
    ...hankOf(
      codon("blind", { checkpointedFiles: ["*"] }),
      codon("wreck", { rigSetup: [command("rm -rf previous; mkdir previous; echo made > previous/other")] }),
      codon("note"),
    ),
    ...carrying(["memory/"], {
      blind: { reads: [] },
      wreck: { reads: [] },
      note: { reads: ["input.txt", "previous/**"] },
    }),
    ...scripts({
      blind: "echo memory > .gitignore; test ! -e previous",
      wreck: "test ! -e previous",
      note: "mkdir memory; find previous -type f > memory/seen; echo true > memory/tool; chmod +x memory/tool",
    }),
  });
  await project.run("x");
  project.edit({ "data/input.txt": "changed" });
  expect(statuses(await project.run("x"))).toEqual({ blind: "reused", wreck: "reused", note: "completed" });
  const seen = project.files("x").workspace["memory/seen"].trim().split("\n").sort();
  expect(seen).toEqual(["previous/memory/seen", "previous/memory/tool"]);
  expect(statSync(join(project.cwd, "x/agentRoot/previous/memory/tool")).mode & 0o100).toBe(0o100);
  expect(git(project.cwd, "--git-dir=x/.hankweave/checkpoints.git", "ls-tree", "--name-only", "HEAD:workspace")).toBe(
    ".gitignore\nmemory",
  );
  expect((await project.plan("x")).json.steps.map(({ action }) => action)).toEqual(["reuse", "reuse", "reuse"]);
  expect((await project.plan("x", "--start-new")).code).toBe(0);
});

test("the parts of a matrix all get the same files, and the join leaves its own", async () => {
  const project = rehearsals({
    ...hankOf(loop("map", 2, [codon("one", { checkpointedFiles: ["*.txt"] })]), codon("note")),
    ...carrying(["known"], { map: { parallel: true } }),
    ...scripts({
      one: '(cat previous/known; echo "$HANK_ITERATION") 2>/dev/null > "$HANK_ITERATION.txt"',
      note: "cat *.txt > known",
    }),
  });
  const run = (machine: string, ...flags: string[]) => project.run(machine, ...REMOTE, "--isolation", "off", ...flags);
  await run("first");
  await run("split", "--split", "1", "--start-new");
  await run("shard", "--shard", "1");
  await run("join", "--join");
  expect(project.files("join").workspace.known).toBe("0\n1\n0\n0\n1\n1\n");
});

test("a file with a secret is not carried, even on the same machine", async () => {
  const project = rehearsals({
    ...hankOf(codon("note")),
    ...carrying(["known"]),
    ...scripts({ note: 'test ! -e previous && echo "$NPM_TOKEN" > known' }),
  });
  const run = (...flags: string[]) =>
    project.command("run", "x", ["--pass-env", "NPM_TOKEN", ...flags], { NPM_TOKEN: "made-up-token-1234" });
  expect((await run()).stderr).toMatch(/known holds a secret.*the next run gets none/s);
  expect((await run("--start-new")).json.status).toBe("completed");
});

test("a live run gets nothing from a rehearsal, a re-run what the first attempt got, and one that hears more what it left", async () => {
  const got: string[] = [];
  const project = standIn({ ...hankOf(codon("note")), ...carrying(["known"]) }, ({ call, write, layout }) => {
    const file = join(layout.agentRoot, "previous/known");
    got.push(existsSync(file) ? readFileSync(file, "utf8") : "nothing");
    call(0);
    write({ known: `run ${got.length}` });
  });
  for (const options of [{ rehearse: true }, {}, { startNew: true }, { startNew: true, isRerun: true }])
    await project.run("x", options);
  const hearing = (said: string, more = {}) => ({
    context: { "github/thread.md": said },
    followsDiscussion: true,
    ...more,
  });
  for (const options of [
    { followsDiscussion: true },
    hearing("Hm."),
    hearing("Hm."),
    hearing("No.", { isRerun: true }),
  ])
    await project.run("x", options);
  expect(got).toEqual(["nothing", "nothing", "run 2", "run 2", "run 4", "run 5"]);
});

test("too much to carry fails the run, and says the limit", async () => {
  const project = rehearsals({
    ...hankOf(codon("note")),
    ...carrying(["known"]),
    ...scripts({ note: "head -c 11000000 /dev/zero > known" }),
  });
  expect((await project.run("x")).json).toMatchObject({ status: "failed", message: expect.stringContaining("10 MiB") });
});

test("under workspace: repo nothing that is carried is in the change, and the repository's own files are refused", async () => {
  const project = rehearsals({
    ...hankOf(codon("note")),
    ...carrying(["known"]),
    ...scripts({
      note: `${NOTE}; cp known made; mkdir -p previous; echo x > previous/new; git add --force previous known`,
    }),
    ".gitignore": "log\norigin.git\n",
  });
  git(project.cwd, "init", "--quiet");
  const run = async (data: string) => {
    project.edit({ "data/input.txt": data });
    return (await project.run(".hank/x", "--workspace", "repo")).json;
  };
  await run("A");
  await run("B");
  expect(statuses({ json: await run("B") })).toEqual({ note: "reused" });
  expect(readFileSync(join(project.cwd, "made"), "utf8")).toBe("AB");
  expect(["known", "previous"].filter((path) => existsSync(join(project.cwd, path)))).toEqual([]);

  project.edit({ known: "" });
  expect((await run("B")).message).toContain('"carry" names known, a file of the repository');
  project.edit({ "previous/v1.md": "" });
  expect((await run("B")).message).toContain("the repository has previous/v1.md");
});

test("a run whose change was held back leaves nothing", async () => {
  const project = rehearsals({
    ...hankOf(codon("note")),
    ...carrying(["known"], { note: { handoff: "never-written.md" } }),
    ...scripts({ note: `${NOTE}; touch made` }),
    ".gitignore": "log\norigin.git\n",
  });
  git(project.cwd, "init", "--quiet");
  for (const data of ["A", "B"]) {
    project.edit({ "data/input.txt": data });
    expect((await project.run(".hank/x", "--workspace", "repo")).json.reason).toBe("partial");
  }
  expect(project.files(".hank/x").workspace.known).toBe("B");
});
