// A process gets only the parameters that count for it, so a change never leaves a stale result.
import { expect, test } from "vitest";
import { hankOf, REMOTE, rehearsals, scripts } from "../support/execution.js";
import { codon, command, loop } from "../support/hanks.js";

const params = { tone: { default: "dry" }, "spec-dir": { default: "specs" } };
const sidecar = (steps = {}, declared: object = params) => ({
  "h/hank.ci.json": { version: 1, params: declared, steps },
});
// It spells no parameter's variable, as a Makefile in the data need not.
const READER = { "data/tone.sh": 'printenv "HANK""_PARAM_TONE" || echo none' };
const READ = "sh read_only_data_source/tone.sh";

test("a parameter counts for the codons that get it, and for no other", async () => {
  const project = rehearsals({
    ...hankOf(
      codon("plain", { rigSetup: [command("echo x > x")] }),
      codon("installs", { rigSetup: [command("sh -c 'echo y' > y")], checkpointedFiles: ["*"] }),
      codon("other", { promptText: "Write into <%params.spec-dir%>." }),
      codon("checked"),
      codon("prompted", { promptText: "Be <%params.tone%>." }),
      codon("rigged", { rigSetup: [command(`${READ} > rig`)] }),
    ),
    ...sidecar({ plain: { expects: { verify: "test -s x" } }, checked: { expects: { verify: READ } } }),
    ...scripts({
      plain: `${READ} > plain`,
      installs: "",
      other: "",
      checked: "",
      prompted: "cat > /dev/null",
      rigged: "",
    }),
    ...READER,
  });
  await project.run("x");
  project.calls();
  expect((await project.plan("x", "--set", "tone=warm")).json.redo).toEqual({
    codon: "installs",
    reason: "a parameter that its rig gets changed",
  });

  const { json } = await project.run("x", "--set", "tone=warm");
  expect(project.calls()).toEqual(["checked", "prompted", "rigged"]);
  expect(json.params).toEqual({ tone: "warm", "spec-dir": "specs" });
  expect(project.files("x").workspace).toMatchObject({ plain: "none\n", rig: "warm\n" });

  await project.hank("retry", "-e", "x");
  await project.run("x", "--set", "tone=warm");
  expect(project.calls()).toEqual([]);
});

test("what a rig made of a parameter is not kept once the parameter is gone", async () => {
  const rigged = codon("rigged", { rigSetup: [command(`${READ} > rig`)], checkpointedFiles: ["rig"] });
  const project = rehearsals({ ...hankOf(rigged), ...sidecar(), ...READER });
  await project.run("x");
  project.edit(sidecar({}, {}));
  await project.run("x");
  expect(project.files("x").workspace).toMatchObject({ rig: "none\n" });
});

test("a shard with other parameters than its split is refused before it pays", async () => {
  const project = rehearsals({
    ...hankOf(loop("all", 1, [codon("one", { onFailure: "abort", promptText: "<%params.tone%>" })])),
    ...sidecar({ all: { parallel: true } }),
    ...scripts({ one: "" }),
  });
  await project.run("x", ...REMOTE, "--split", "1", "--set", "tone=warm");
  expect((await project.run("y", ...REMOTE, "--shard", "1")).json.message).toContain('"tone" changed since the split');
  expect(project.calls()).toEqual([]);
});

const NOTE = 'mkdir -p "out/$(dirname "$HANK_ITEM")"; ls read_only_data_source/notes/* > "out/$HANK_ITEM"';

test("an item in a path stands for itself, and what reads gives one iteration counts for that one alone", async () => {
  const body = codon("one", { onFailure: "abort" });
  const split = codon("split", {
    rigSetup: [command("mkdir p; touch p/a 'p/[ab]' 'p/(x) *'")],
    checkpointedFiles: ["p/*"],
  });
  const project = rehearsals({
    ...hankOf(split, loop("all", 5, [body])),
    ...sidecar({
      split: { reads: [] },
      all: { each: "p/*", parallel: true, reads: ["notes/<%ITEM%>"] },
      one: {
        attach: ["read_only_data_source/notes/<%ITEM%>"],
        expects: { files: ["out/<%ITEM%>"], maxAttempts: 1 },
        handoff: "out/<%ITEM%>",
      },
    }),
    ...scripts({ one: NOTE }),
    ...{ "data/notes/p/a": "1", "data/notes/p/[ab]": "2", "data/notes/p/(x) *": "3", "data/notes/p/(x) y": "4" },
  });
  const { json } = await project.run("x");
  expect(json).toMatchObject({ whole: true, warnings: [] });
  expect(json.codons.slice(1).map(({ handoffs }) => handoffs)).toEqual([["out/p/(x) *"], ["out/p/[ab]"], ["out/p/a"]]);
  expect(project.files("x").workspace).toMatchObject({
    "out/p/a": "a\n",
    "out/p/[ab]": "[ab]\n",
    "out/p/(x) *": "(x) *\n",
  });

  project.calls();
  project.edit({ "data/notes/p/a": "changed" });
  expect((await project.run("x")).json.whole).toBe(true);
  expect(project.calls()).toEqual(["one#2"]);

  project.edit(scripts({ one: "mkdir -p out/p; echo . > out/p/a; echo . > 'out/p/(x) y'" }));
  expect((await project.run("x", "--jobs", "1")).json.message).toContain("out/p/(x) * does not exist.");
});

test("an iteration that is told its number runs again when a new item changes that", async () => {
  const body = codon("one", { onFailure: "abort", promptText: "<%ITERATION%>", checkpointedFiles: ["*"] });
  const project = rehearsals({
    ...hankOf(loop("all", 5, [body])),
    ...sidecar({ all: { each: "read_only_data_source/*.txt", parallel: true, reads: [] } }),
    ...scripts({ one: 'cat > "$(basename "$HANK_ITEM")"' }),
  });
  await project.run("x");
  project.edit({ "data/a.txt": "" });
  await project.run("x");
  expect(project.files("x").workspace).toMatchObject({ "a.txt": "0", "input.txt": "1" });
});

test("a parameter that names a folder which the data lacks stops the run, unless it is the default", async () => {
  const each = "read_only_data_source/<%params.folder%>/*.md";
  const project = rehearsals({
    ...hankOf(loop("pages", 5, [codon("a")])),
    ...sidecar({ pages: { each } }, { folder: { default: "inbox" } }),
    "data/docs/a.md": "a",
    "data/src/a.js": "a",
  });
  const withFolder = async (folder: string) => (await project.run("x", "--set", `folder=${folder}`)).json;

  expect(await withFolder("doc")).toMatchObject({
    status: "failed",
    remedy: 'there is no "read_only_data_source/doc", so check the parameter "folder"',
  });
  expect([(await withFolder("src")).status, (await project.run("x")).json.status]).toEqual(["completed", "completed"]);
});

test.each([
  ["read_only_data_source/pending/*.md", []],
  ["outdated/<%params.language%>/*.md", [codon("find")]],
])("no parameter is blamed where %s is rightly empty", async (each, before) => {
  const project = rehearsals({
    ...hankOf(...before, loop("pages", 5, [codon("a", { promptText: "In <%params.language%>." })])),
    ...sidecar({ pages: { each } }, { language: { default: "fr" } }),
  });
  expect((await project.run("x", "--set", "language=en")).json.status).toBe("completed");
});
