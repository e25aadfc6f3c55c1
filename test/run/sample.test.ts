import { expect, test } from "vitest";
import { hankOf, sidecar } from "../support/execution.js";
import { codon } from "../support/hanks.js";
import { standIn } from "../support/stand-in.js";

const sample = () => ({ hidden: [], spent: { usd: 0 }, keepsFlaws: false, needsAllFiles: true });

test("a sample that a ceiling keeps from getting further has not failed at a codon, as another run has", async () => {
  const project = standIn(hankOf(codon("a", { checkpointedFiles: ["*.md"] }), codon("b")), ({ call, write }) => {
    call(0.4);
    write({ unsaved: "work" });
  });
  await project.run("one", { maxCostUsd: 0.3 });
  const plain = JSON.stringify(await project.run("two", { maxCostUsd: 0.3 }));
  const sampled = await project.run("three", { maxCostUsd: 0.3, sample: sample() });
  expect([plain, sampled.ran]).toEqual([expect.stringContaining("got no further"), ["a"]]);
  expect(JSON.stringify(sampled)).not.toContain("got no further");
});

test("a sample that goes on does not keep an ignored failure that may be the provider's", async () => {
  let isDown = true;
  const expects = { files: ["out.txt"], maxAttempts: 1 };
  const project = standIn(
    { ...hankOf(codon("a", { onFailure: "ignore" }), codon("b")), ...sidecar({ a: { expects }, b: { expects } }) },
    ({ call, write }) => {
      call(0.1);
      if (!isDown) write({ "out.txt": "done" });
    },
  );
  expect(await project.run("one", { sample: sample() })).toMatchObject({ status: "failed", ran: ["a", "b"] });
  isDown = false;
  expect(await project.run("one", { sample: sample() })).toMatchObject({ whole: true, ran: ["a", "b"] });
});
