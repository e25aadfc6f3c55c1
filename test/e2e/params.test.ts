import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { codon, command, loop } from "../support/hanks.js";
import { live, programs, rehearsed, statuses } from "../support/workbench.js";

const VALUE = "$(touch pwned) $& <%DATA_DIR%> <%ITEM%> <%params.folder%>";

const audit = () =>
  rehearsed(
    [
      codon("first"),
      loop("pages", 5, [
        codon("read", {
          promptText: "<%ITEM%> (<%ITERATION%>) for <%params.topic%>",
          rigSetup: [command('mkdir -p out; echo "$HANK_PARAM_TOPIC" > out/topic', { allowFailure: false })],
          checkpointedFiles: ["out/**"],
          onFailure: "abort",
        }),
      ]),
      codon("sum"),
    ],
    {
      scripts: { read: 'cat > "out/$HANK_ITERATION.md"' },
      files: {
        "hank/hank.ci.json": {
          version: 1,
          params: { topic: { description: "What to look for" }, folder: { default: "docs" } },
          steps: {
            pages: { each: "read_only_data_source/<%params.folder%>/*" },
            read: { expects: { files: ["out/<%ITERATION%>.md"] }, handoff: "out/<%ITERATION%>.md" },
          },
        },
        "data/docs/a.md": "a",
        "data/docs/b.md": "b",
      },
    },
  );

test("a parameter and an item reach prompts, paths and commands as text, and only their users run again", async () => {
  const bench = audit();
  expect(await bench.run()).toMatchObject({ code: 2, stderr: expect.stringContaining("--set topic=VALUE") });
  expect((await bench.run("--set", "topic=a", "--set", "folder=../..")).stderr).toContain("inside the workspace");

  expect((await bench.run("--set", `topic=${VALUE}`)).json).toMatchObject({ whole: true, params: { topic: VALUE } });
  const told = `read_only_data_source/docs/b.md (1) for ${VALUE}`;
  expect([bench.read("out/1.md"), bench.read("out/topic"), bench.read("pwned")]).toEqual([
    told,
    `${VALUE}\n`,
    undefined,
  ]);
  const shown = await bench.hank("prompt", "hank", "read#b.md", "--data=data", `--set=topic=${VALUE}`, "--json");
  expect(shown.json.prompt).toBe(told);

  const again = await bench.run("--set", "topic=typos");
  expect(again.json.redo).toEqual({ codon: "read#0", reason: 'the parameter "topic" changed' });
  expect(statuses(again).slice(0, 2)).toEqual(["first reused", "read#0 completed"]);

  const only = await bench.run("--set", "topic=typos", "--only", "docs/b.md");
  expect(only.json.codons.filter(({ status }) => status === "completed")).toMatchObject([
    { id: "read#1", item: "read_only_data_source/docs/b.md", model: "haiku" },
  ]);

  const trial = await bench.run("--set", "topic=typos", "--items", "b*", "--model", "sum=sonnet");
  expect([trial.json.missing[0].kind, trial.json.codons.map(({ id, model }) => `${id} ${model}`)]).toEqual([
    "trial",
    ["first haiku", "read#0 haiku", "sum sonnet"],
  ]);
  expect(trial.stderr).toContain("Partial, with only the items of a trial");
});

test("a real agent with no shell is told its item and a parameter", async ({ skip }) => {
  const [{ missing }] = programs();
  skip(Boolean(missing), missing);
  const read = codon("read", { promptText: "Read <%ITEM%>.", appendSystemPromptText: "Be <%params.tone%>." });
  const steps = { pages: { each: "read_only_data_source/*" }, read: { tools: ["Read"] } };
  const bench = await live([loop("pages", 1, [read])], () => "Done.", {
    files: { "hank/hank.ci.json": { version: 1, params: { tone: {} }, steps } },
  });
  await bench.run("--set", "tone=brief");
  expect(bench.model.requests).toMatchObject([
    { prompt: "Read read_only_data_source/a.txt.", system: expect.stringContaining("Be brief.") },
  ]);
});

test("the validator spells a placeholder rightly, and says what Hankweave would do without the sidecar", async () => {
  expect((await hank(["validate", "hank"], audit())).stdout).toMatch(/Under Hankweave.*\n(.*\n)*.*params/);
  const misspelt = rehearsed([loop("pages", 1, [codon("read", { promptText: "Read <%HANK_ITEM%>." })])], {
    files: { "hank/hank.ci.json": { version: 1, steps: { pages: { each: "read_only_data_source/*" } } } },
  });
  expect(await hank(["validate", "hank"], misspelt)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("did you mean <%ITEM%>?"),
  });
});
