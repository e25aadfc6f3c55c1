import { describe, expect, test } from "vitest";
import { codon, command, loop } from "../support/hanks.js";
import { beside, diagnosticsOf, hankOf, load, rulesOf, under } from "./fixtures/fixture.js";

const says = (id: string, promptText: string, fields = {}) => codon(id, { promptText, onFailure: "retry", ...fields });
const rig = (...runs: string[]) => ({ rigSetup: runs.map((run) => command(run, { allowFailure: true })) });

describe("a handoff that no pattern checkpoints", () => {
  test.each([
    "Write `notes.md`.",
    "Save your findings to ./notes.md",
    "Create a file called **notes.md** with the plan.",
    "Write a summary of\nthe code to <%AGENT_ROOT%>/notes.md.",
    "Write these files:\n\n- `other.md`: the rest\n- `notes.md`: the plan",
    "## Outputs\r\n1. notes.md",
  ])("is found when the prompt says %j", (prompt) => {
    expect(rulesOf(hankOf(says("a", prompt), says("b", "Use notes.md.")))).toEqual(["handoff-not-checkpointed"]);
  });

  test("is found when a rig reads it, and points into the prompt file that writes it", () => {
    const item = hankOf(says("a", undefined, { promptFile: "a.md" }), says("b", "Go.", rig("cat notes.md")));
    expect(diagnosticsOf(beside(item, { "a.md": "---\nname: A\n---\n<!-- x -->\nWrite notes.md." }))).toMatchObject([
      {
        file: "hank.json",
        excerpt: { marked: "notes.md" },
        related: { file: "a.md", line: 5, column: 7, endColumn: 15 },
      },
    ]);
  });

  test.each([
    ["the writing is forbidden", "Do not write notes.md.", {}, {}],
    ["the writing is commented out", "<!-- Write notes.md. --> Go.", {}, {}],
    ["the file is only a subject", "Write tests for the function in notes.md.", {}, {}],
    ["a glob covers it", "Write notes.md.", { checkpointedFiles: ["*.{md,txt}"] }, {}],
    ["a later codon covers it", "Write notes.md.", {}, { checkpointedFiles: ["./notes.md"] }],
    ["it lies in a covered directory", "Work in `project/`. Write notes.md.", { checkpointedFiles: ["project"] }, {}],
    [
      "the reader is in the same chain",
      "Write notes.md.",
      { checkpointedFiles: ["x"] },
      { continuationMode: "continue-previous" },
    ],
    ["the reader can do without it", "Write notes.md.", {}, { promptText: "Read notes.md if it exists." }],
    ["the reader's rig makes it", "Write notes.md.", {}, rig("echo hi > notes.md")],
    ["a rig makes it, and rigs are replayed", "Go.", rig("echo hi > notes.md"), {}],
  ])("is not claimed when %s", (_, prompt, writer, reader) => {
    expect(rulesOf(hankOf(says("a", prompt, writer), says("b", "Read notes.md.", reader)))).toEqual([]);
  });

  test("is found when a pattern takes it back out", () => {
    const writer = says("a", "Write notes.md.", { checkpointedFiles: ["*.md", "!notes.md"] });
    expect(rulesOf(hankOf(writer, says("b", "Read notes.md.")))).toEqual(["handoff-not-checkpointed"]);
  });
});

describe("a read after archiving", () => {
  const archiver = says("a", "Write out/notes.md.", {
    checkpointedFiles: ["out/**"],
    archiveOnSuccess: ["out/**", "!out/kept.md"],
  });

  test.each([
    [says("b", "Read the plan in out/notes.md.")],
    [says("b", "Fix the remaining bugs in `out/`.")],
    [says("b", "Go.", rig("cd out && npm test"))],
    [says("b", "Go.", rig("cp out/notes.md notes.md"))],
    [says("b", "From the current directory:\n- `out/notes.md`, the plan")],
  ])("is found", (reader) => {
    expect(rulesOf(hankOf(archiver, reader))).toEqual(["read-after-archive"]);
  });

  test.each([
    ["the glob spares the file", [says("b", "Read out/kept.md.")]],
    ["a rig copies it back", [says("b", "Read out/notes.md.", rig("cp -R ../rigArchive/a/out ."))]],
    ["a script may make it", [says("b", "Read out/notes.md.", rig("node prepare.mjs"))]],
    ["a program before the read may make it", [says("b", "Go.", rig("make && cat out/notes.md"))]],
    ["a codon between writes it again", [says("m", "Write out/notes.md."), says("b", "Read out/notes.md.")]],
    ["the command allows for its absence", [says("b", "Go.", rig("cat out/notes.md || true"))]],
  ])("is not claimed when %s", (_, later) => {
    expect(rulesOf(hankOf(archiver, ...later))).toEqual([]);
  });

  test("is found in the next iteration of a loop", () => {
    const body = [says("edit", "Read brief.md.", { archiveOnSuccess: ["brief.md"] })];
    expect(rulesOf(hankOf(loop("l", 1, body)))).toEqual([]);
    expect(diagnosticsOf(hankOf(loop("l", 2, body)))).toMatchObject([
      { message: expect.stringContaining("in the iteration before") },
    ]);
  });

  test("names the codon that a loop's own archive robs under 0.11, and none under 0.13", () => {
    const body = [
      says("plan", "Write work/plan.md.", { checkpointedFiles: ["work/**"] }),
      says("build", "Read work/plan.md."),
    ];
    const item = hankOf(loop("l", 3, body, { archiveOnSuccess: ["work/**"] }));
    expect(diagnosticsOf(item)).toMatchObject([
      { rule: "read-after-archive", message: expect.stringMatching(/^"build" will miss/) },
    ]);
    expect(rulesOf(under({ compat: "0.13", model: "anthropic/claude-haiku-4-5" }, item))).toEqual([]);
  });
});

describe("a path into the archive", () => {
  const archive = { archiveOnSuccess: ["out/**"] };
  const reading = (path: string) =>
    hankOf(
      says("intro", "Go.", archive),
      loop("revise", 2, [says("edit", "Go.", archive), says("check", "Go.")]),
      says("report", "Go.", rig(`ls ../rigArchive/${path}`)),
      says("last", "Go.", archive),
    );

  test.each([
    "intro/out",
    "revise-1/edit-1/out",
    "revise-0/",
    "revise-*/edit-*/out",
    "revise-$n/edit-$n",
    "revise-N/edit-N",
    "*/out",
    "$DIR",
  ])("may be %s", (path) => expect(rulesOf(reading(path))).toEqual([]));

  test.each([
    ["revise-0/edit#0", 'write "revise-0/edit-0"'],
    ["revize-0/edit-0", 'did you mean "revise-0"?'],
    ["review-*/edit-*", "revise-0"],
    ["revise-2/edit-2", "0 to 1"],
    ["revise-1/edit-0", '"revise-1/edit-1"'],
    ["revise-0/out", '"revise-0/edit-0"'],
    ["revise-0/check-0", "archiveOnSuccess"],
    ["revise-loop/out", "archiveOnSuccess"],
    ["edit-0/out", "revise-0/edit-0"],
    ["last/out", "order"],
  ])("cannot be %s", (path, hint) => {
    expect(diagnosticsOf(reading(path))).toMatchObject([
      { rule: "archive-path-unknown", hint: expect.stringContaining(hint) },
    ]);
  });

  test("may be anything once a rig writes there by hand", () => {
    expect(
      rulesOf(hankOf(says("a", "Go.", rig("mkdir -p ../rigArchive/mine")), says("b", "Read ../rigArchive/mine/x.md."))),
    ).toEqual([]);
  });
});

test.each([
  ["part-2.md", "Write part-1.md."],
  ["notes.mdx", "Write notes.md."],
  ["draft/**", "Write drafts/a.md, and keep the rest in the draft folder."],
  ["Makefile", "Go."],
])("the archive glob %s is no mistake beside %j", (glob, prompt) => {
  expect(rulesOf(hankOf(says("a", prompt, { archiveOnSuccess: [glob] })))).toEqual([]);
});

test("the result lists which codon hands which files to which", () => {
  const item = hankOf(
    says("plan", "Write plan.md.", { checkpointedFiles: ["plan.md", "part-*.json"] }),
    loop("map", 2, [says("item", "Read plan.md and part-1.json.", { archiveOnSuccess: ["out/**"] })]),
    says("reduce", "Read ../rigArchive/map-*/item-*/out/."),
  );
  expect(load(item).result.handoffs).toEqual([
    { from: "plan", to: "item", paths: ["plan.md", "part-1.json"] },
    { from: "item", to: "reduce", paths: ["rigArchive/map-*"] },
  ]);
});
