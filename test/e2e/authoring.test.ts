import { describe, expect, test } from "vitest";
import { codon } from "../support/hanks.js";
import { costing, live, programs, statuses } from "../support/workbench.js";

const saving = (id: string, fields: object = {}) => codon(id, { checkpointedFiles: ["*.md", "*.json"], ...fields });
const write = (path: string, content: string) => ({ write: { path, content } });
const asked = ({ requests }) => requests.filter(({ step }) => step === 0).map(({ prompt }) => prompt);

describe.for(programs())("on $title", ({ model, missing }) => {
  test("what is wrong goes back to the same conversation, which mends it", async ({ skip }) => {
    skip(Boolean(missing), missing);
    const script = ({ prompt, step }) =>
      step > 0 ? "Done." : { bash: `printf '${prompt.includes("trailing comma") ? "[1]" : "[1,]"}' > rows.json` };
    const bench = await live([saving("a", { model })], script, {
      sidecar: { a: { expects: { schemas: { "rows.json": "rows.schema.json" } } } },
      files: { "hank/rows.schema.json": { type: "array" } },
    });
    expect(statuses(await bench.run())).toEqual(["a completed"]);
    expect(bench.read("rows.json")).toBe("[1]");
    expect(bench.model.requests.at(-1).text).toMatch(/Do a\..*rows.json is not valid JSON at line 1, column 3/s);
  });

  test("an agent that only chats fails before the next codon is paid for, and is asked anew", async ({ skip }) => {
    skip(Boolean(missing), missing);
    const steps = [saving("a", { model }), codon("b", { model })];
    const bench = await live(steps, () => "Here it is, in the chat.", {
      sidecar: { a: { expects: { files: ["a.md"] } } },
    });
    const { code, json } = await bench.run();
    expect([code, json.message]).toEqual([1, expect.stringMatching(/2 attempts.*a.md does not exist/s)]);
    expect(asked(bench.model)).toEqual(["Do a.", expect.stringContaining("a.md does not exist")]);

    bench.model.script = ({ prompt, step }) => (prompt === "Do a." && step === 0 ? write("a.md", "A") : "Done.");
    expect(statuses(await bench.run())).toEqual(["a completed", "b completed"]);
  });

  test("--only pays for that codon anew each time, and for no other", async ({ skip }) => {
    skip(Boolean(missing), missing);
    const bench = await live(
      ["a", "b", "c"].map((id) => saving(id, { model })),
      () => "Done.",
    );
    await bench.run("--until", "a");
    for (const _ of [1, 2])
      expect(await bench.run("--only", "b")).toMatchObject({ code: 3, json: { reason: "until" } });
    expect(statuses(await bench.run())).toEqual(["a reused", "b reused", "c completed"]);
    expect(bench.model.requests.map(({ prompt }) => prompt)).toEqual(["Do a.", "Do b.", "Do b.", "Do c."]);
  });

  test("a missing handoff is asked for again, and not replayed", async ({ skip }) => {
    skip(Boolean(missing), missing);
    const bench = await live([codon("a", { model })], () => "In the chat.", { sidecar: { a: { handoff: "a.md" } } });
    expect((await bench.run()).code).toBe(0);
    bench.model.script = ({ step }) => (step === 0 ? write("a.md", "A") : "Done.");
    expect([statuses(await bench.run()), bench.read("a.md")]).toEqual([["a completed"], "A"]);
  });
});

test("a codon that its budget cuts short fails if its contract is unmet, with no repair", async ({ skip }) => {
  const [{ missing }] = programs();
  skip(Boolean(missing), missing);
  const steps = [saving("a", { budget: { maxDollars: 0.01 } }), codon("b")];
  const sidecar = { a: { expects: { files: ["a.md"] } } };
  const bench = await live(steps, () => ({ bash: "true", usage: costing(0.02) }), { sidecar });
  const { code, json } = await bench.run();
  expect([code, json.message]).toEqual([1, expect.stringMatching(/budget.*a.md does not exist/s)]);
  expect(bench.model.requests).toHaveLength(1);
});
