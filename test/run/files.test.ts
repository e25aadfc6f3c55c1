// A run that was resumed, or that reused work, has the files of an undisturbed one, or fails.
import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hankOf, MAY_FAIL, REMOTE, rehearsals, scripts, sidecar, statuses } from "../support/execution.js";
import { git, type Tree } from "../support/files.js";
import { codon, command, loop } from "../support/hanks.js";

/** Runs `a` and then `b`, which fails at its end the first time. */
async function failedOnce(a: object, bodies: { a?: string; b?: string }, b: object = {}, files: Tree = {}) {
  const project = rehearsals({
    ...hankOf(codon("a", a), codon("b", b)),
    ...scripts({ a: bodies.a ?? "", b: `set -e\n${bodies.b ?? ""}\n${MAY_FAIL}` }),
    "log/calls.fail-b": "",
    ...files,
  });
  expect((await project.run("first", ...REMOTE)).json).toMatchObject({ status: "failed", codon: "b" });
  rmSync(join(project.cwd, "log/calls.fail-b"));
  project.calls();
  return {
    ...project,
    at: (machine: string, path: string) => join(project.cwd, machine, "agentRoot", path),
    async resume(machine: string) {
      const { code, json, stderr } = await project.run(machine, ...REMOTE);
      expect(code, stderr).toBe(0);
      return { ran: project.calls(), warnings: json.warnings, redo: json.redo?.reason, ...project.files(machine) };
    },
  };
}

describe("on the same machine", () => {
  test("a finished rig does not run again", async () => {
    const project = await failedOnce({ rigSetup: [command('echo rig >> "$CALLS"; date +%s%N > fetched.txt')] }, {});
    const fetched = project.files("first").workspace["fetched.txt"];
    expect(await project.resume("first")).toMatchObject({ ran: ["b"], workspace: { "fetched.txt": fetched } });
  });

  test("a large unsaved file goes back to what it was", async () => {
    const project = await failedOnce({}, { a: "head -c 2000000 /dev/zero > rows", b: "echo row >> rows" });
    expect((await project.resume("first")).workspace.rows.replaceAll("\0", "")).toBe("row\n");
  });

  test("modes, links, empty directories, a deletion and a nested repository all go back", async () => {
    const a = `mkdir -m 750 empty; echo 1 > f; chmod 604 f; ln -s /etc/hostname out; rm made
      git init -q repo; git -C repo -c user.name=a -c user.email=a@b commit -q --allow-empty -m first`;
    const b = `stat -c '%a %n' empty f > seen; readlink out >> seen; ls >> seen; git -C repo log --format=%s >> seen
      cp seen "$CALLS.seen"; rm -r empty out seen; chmod 700 f; touch made; mkfifo pipe
      git -C repo -c user.name=a -c user.email=a@b commit -q --allow-empty -m second`;
    const project = await failedOnce({ rigSetup: [command("touch made")] }, { a, b });
    const seen = () => readFileSync(join(project.cwd, "log/calls.seen"), "utf8");
    const first = seen();
    expect(await project.resume("first")).toMatchObject({ ran: ["b"] });
    expect(seen()).toBe(first);
  });

  test("what an agent installed in HOME stays, and what a later one did goes", async () => {
    const b = "test -x ~/bin/tool; mkdir ~/go; touch ~/go/mod; chmod a-w ~/go";
    const project = await failedOnce({}, { a: "mkdir ~/bin; touch ~/bin/tool; chmod +x ~/bin/tool", b });
    expect(await project.resume("first")).toMatchObject({ ran: ["b"], warnings: [] });
  });

  test("ignored directories are emptied and their rigs replayed once a later step has changed a file there", async () => {
    const rig = command('echo rig >> "$CALLS"; echo deps > .gitignore; mkdir deps; echo 1 > deps/lib');
    const project = await failedOnce({ rigSetup: [rig] }, { b: "echo 2 >> deps/lib" });
    expect(await project.resume("first")).toMatchObject({ ran: ["rig", "b"], workspace: { "deps/lib": "1\n2\n" } });
    expect(readdirSync(join(project.cwd, "first/.hankweave/snapshots/files"))).not.toContain(
      git(project.cwd, "hash-object", project.at("first", "deps/lib")),
    );
  });

  test.each([
    ["a saved file's copy is empty", ["a.md"], "files", ["b"]],
    ["an unsaved file's copy is empty", [], "files", ["a", "b"]],
    ["its records are empty", ["a.md"], "records", ["b"]],
  ])("the right file is laid down where %s, as after a power cut", async (_, checkpointedFiles, dir, ran) => {
    const project = await failedOnce({ checkpointedFiles }, { a: "echo right > a.md", b: "cp a.md seen; rm a.md" });
    const store = join(project.cwd, "first/.hankweave/snapshots", dir);
    for (const name of readdirSync(store)) truncateSync(join(store, name));
    expect(await project.resume("first")).toMatchObject({ ran, workspace: { seen: "right\n" } });
  });

  test("a file with a secret goes back too, and the branch has no fast hash of it", async () => {
    const project = rehearsals({
      ...hankOf(codon("a"), codon("b")),
      ...scripts({ a: 'echo "$NPM_TOKEN" | tee .npmrc > "$NPM_TOKEN"', b: "rm .npmrc; exit 1" }),
    });
    const run = () =>
      project.command("run", "x", ["--pass-env", "NPM_TOKEN", ...REMOTE], { NPM_TOKEN: "made-up-token-0123" });
    await run();
    project.edit(scripts({ b: "" }));
    expect(statuses(await run())).toEqual({ a: "reused", b: "completed" });
    expect(project.files("x").workspace).toMatchObject({
      ".npmrc": "made-up-token-0123\n",
      "made-up-token-0123": "made-up-token-0123\n",
    });
    const everything = git(project.cwd, "--git-dir=origin.git", "cat-file", "--batch-all-objects", "--batch");
    for (const text of ["made-up-token-0123", git(project.cwd, "hash-object", "x/agentRoot/.npmrc")])
      expect(everything).not.toContain(text);
  });
});

describe("on another machine", () => {
  test("links, empty directories and deletions are there", async () => {
    const a = "mkdir -p site/empty; echo 1 > site/v1; ln -s v1 site/latest; rm site/old";
    const project = await failedOnce(
      { rigSetup: [command("mkdir site; touch site/old")], checkpointedFiles: ["site/**"] },
      { a },
    );
    expect(await project.resume("second")).toMatchObject({ ran: ["b"], warnings: [] });
    expect(readdirSync(project.at("second", "site"))).toEqual(["empty", "latest", "v1"]);
    expect(readlinkSync(project.at("second", "site/latest"))).toBe("v1");
  });

  test("the writer of a link that leaves the workspace runs again", async () => {
    const project = await failedOnce({ checkpointedFiles: ["*"] }, { a: "ln -s ../../elsewhere out" });
    expect(await project.resume("second")).toMatchObject({
      ran: ["a", "b"],
      redo: expect.stringMatching(/it wrote out, .*stays in the workspace/),
    });
    expect(readlinkSync(project.at("second", "out"))).toBe("../../elsewhere");
  });

  test("the writer of an unsaved file runs again, whether or not a prompt names it, and says once what would save it", async () => {
    const project = await failedOnce({}, { a: "echo noted > notes.md", b: "cat *.md > summary" });
    const warning =
      'no checkpoint holds notes.md, so another machine would have to run "a" again; add "notes.md" to its checkpointedFiles';
    expect(await project.resume("second")).toMatchObject({
      ran: ["a", "b"],
      warnings: [warning],
      workspace: { summary: "noted\n" },
    });
  });

  test("nothing is said of a cache that no later step names, and its writer does not run again", async () => {
    const a =
      "echo node_modules > .gitignore; mkdir -p node_modules/.cache; date > node_modules/.cache/x; date > ~/history";
    const project = await failedOnce({ checkpointedFiles: [".gitignore"] }, { a });
    expect(await project.resume("second")).toMatchObject({ ran: ["b"], warnings: [] });
    expect((await project.run("third", ...REMOTE)).json.warnings).toEqual([]);
  });

  test.each([
    ["saved.txt", ["b"]],
    ["fetched.txt", ["a", "b"]],
  ])("where a replayed rig makes %s differently, %j run, and the files agree", async (file, ran) => {
    const rig = command(`date +%s%N > ${file}`);
    const project = await failedOnce(
      { rigSetup: [rig], checkpointedFiles: ["{saved.txt,copy}"] },
      { a: `{ cat ${file}; echo more; } > copy` },
    );
    const { workspace, ...run } = await project.resume("second");
    expect([run.ran, run.warnings, workspace.copy]).toEqual([ran, [], `${workspace[file]}more\n`]);
  });

  test.each(["Read ../rigArchive/a/large.bin.", "Read ../rigArchive/*/large.bin.", "Read all in ../rigArchive/."])(
    "the writer of an archived file over 50 MiB runs again for the prompt: %s",
    async (promptText) => {
      const project = await failedOnce(
        { archiveOnSuccess: ["large.bin"] },
        { a: "truncate -s 51M large.bin" },
        { promptText },
      );
      const { code, json } = await project.run("second", ...REMOTE);
      expect([code, project.calls(), json.redo.reason]).toEqual([
        0,
        ["a", "b"],
        expect.stringContaining("keep it under 50 MiB"),
      ]);
      expect(statSync(join(project.cwd, "second/rigArchive/a/large.bin")).size).toBe(51 * 2 ** 20);
    },
  );

  test("a replayed rig gets the unsaved file that it read, though its agent removed that", async () => {
    const b = codon("b", { rigSetup: [command("tr a-z A-Z < notes > draft")] });
    const project = rehearsals({
      ...hankOf(codon("a"), b, codon("c")),
      ...scripts({ a: "echo notes > notes", b: "rm notes", c: "exit 1" }),
    });
    await project.run("first", ...REMOTE);
    project.edit(scripts({ c: "" }));
    expect([(await project.run("second", ...REMOTE)).code, project.files("second").workspace.draft]).toEqual([
      0,
      "NOTES\n",
    ]);
  });

  test("a file that a kept codon deleted is not missed", async () => {
    const project = rehearsals({
      ...hankOf(codon("a"), codon("b"), codon("c", { promptText: "Write tmp.txt." })),
      ...scripts({ a: "echo 1 > tmp.txt", b: "rm tmp.txt", c: "exit 1" }),
    });
    await project.run("first", ...REMOTE);
    project.edit(scripts({ c: "" }));
    const result = await project.run("second", ...REMOTE);
    expect(statuses(result)).toEqual({ a: "reused", b: "reused", c: "completed" });
  });
});

describe("a parallel loop", () => {
  test.each([
    ["first", ["w#1", "reduce"]],
    ["second", ["w#0", "w#1", "w#2", "reduce"]],
  ])("gives its reducer every iteration's unsaved file (on the %s machine)", async (machine, ran) => {
    const project = rehearsals({
      ...hankOf(loop("map", 3, [codon("w")]), codon("reduce", { promptText: "Sum up the out folder." })),
      ...sidecar({ map: { parallel: true, each: "read_only_data_source/*.md" }, w: { reads: [] } }),
      ...scripts({
        w: 'mkdir -p out; tr a-z A-Z < "$HANK_ITEM" > "out/$(basename "$HANK_ITEM")"',
        reduce: "cat out/* > all",
      }),
      ...{ "data/a.md": "a", "data/b.md": "b", "data/c.md": "c" },
    });
    await project.run("first", ...REMOTE);
    project.calls();
    project.edit({ "data/b.md": "x" });
    await project.run(machine, ...REMOTE, "--jobs", "1");
    expect([project.calls(), project.files(machine).workspace.all]).toEqual([ran, "AXC"]);
  });

  test("names a file to which several iterations append the same line, in every run", async () => {
    const project = rehearsals({
      ...hankOf(codon("start"), loop("map", 3, [codon("w")])),
      ...sidecar({ map: { parallel: true } }),
      ...scripts({ start: "echo head > log.txt", w: "echo line >> log.txt" }),
    });
    for (const _ of [1, 2])
      expect((await project.run("x")).json.warnings).toEqual([expect.stringContaining("the same change to log.txt")]);
  });

  test("has the ignored files from before it, and hands on those that it writes", async () => {
    const project = rehearsals({
      ...hankOf(codon("start"), loop("map", 2, [codon("w")]), codon("end")),
      ...sidecar({ map: { parallel: true } }),
      ...scripts({
        start: "echo deps > .gitignore; mkdir deps; echo lib > deps/lib",
        w: 'cp deps/lib "deps/$HANK_ITERATION"',
        end: "cat deps/* > all",
      }),
    });
    await project.run("x", "--jobs", "1");
    expect(project.files("x").workspace.all).toBe("lib\nlib\nlib\n");
  });
});

test("a file that is written straight to a large archive is in its own codon's checkpoint, and nothing runs twice", async () => {
  const project = rehearsals({
    ...hankOf(codon("fill", { archiveOnSuccess: ["*.txt"] }), codon("quiet"), codon("stray"), codon("last")),
    ...sidecar({ stray: { approval: true } }),
    ...scripts({ fill: "for n in $(seq 700); do : > $n.txt; done", stray: "echo kept > ../rigArchive/stray.md" }),
  });
  const { json } = await project.run("x", ...REMOTE);
  expect(git(project.cwd, "--git-dir=origin.git", "show", `${json.codons[2].checkpoint}:rigArchive/stray.md`)).toBe(
    "kept",
  );
  expect(json).toMatchObject({ status: "paused", reason: "approval" });
  expect(await project.hank("approve", ...REMOTE)).toMatchObject({ code: 0 });
  const resumed = await project.run("elsewhere", ...REMOTE);
  expect(statuses(resumed)).toEqual({ fill: "reused", quiet: "reused", stray: "reused", last: "completed" });
  expect(project.files("elsewhere").archive["stray.md"]).toBe("kept\n");
});

test("going back replaces links and files that are in the way, and writes through none", async () => {
  const b = `[ ! -e "$CALLS.fail-b" ] || { rm -r dir file was-file; ln -s "$(dirname "$CALLS")" dir; ln -s "$CALLS.f" file; mkdir -p was-file/inner; }`;
  const project = await failedOnce(
    {},
    { a: "mkdir dir; echo 1 | tee dir/calls.f file > was-file", b },
    {},
    { "log/calls.f": "untouched" },
  );
  expect((await project.resume("first")).workspace).toMatchObject({
    "dir/calls.f": "1\n",
    file: "1\n",
    "was-file": "1\n",
  });
  expect(readFileSync(join(project.cwd, "log/calls.f"), "utf8")).toBe("untouched");
  expect(existsSync(project.at("first", "was-file/inner"))).toBe(false);
});
