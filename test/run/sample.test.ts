import { expect, test } from "vitest";
import { hankOf, sidecar } from "../support/execution.js";
import { scratch, writeTree } from "../support/files.js";
import { codon, command } from "../support/hanks.js";
import { standIn } from "../support/stand-in.js";

const sample = () => ({ hidden: [], spent: { usd: 0 }, needsAllFiles: true });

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
test("a sample that goes on does not keep an ignored failure that an outage may have caused", async () => {
  const outside = scratch();
  const a = codon("a", { onFailure: "ignore", rigSetup: [command(`cp ${outside}/out.txt .`)] });
  const project = standIn(
    { ...hankOf(a, codon("b")), ...sidecar({ b: { expects: { files: ["out.txt"], maxAttempts: 1 } } }) },
    ({ call }) => void call(0.1),
  );
  expect(await project.run("one", { sample: sample() })).toMatchObject({ status: "failed", ran: ["b"] });
  writeTree(outside, { "out.txt": "up" });
  expect(await project.run("one", { sample: sample() })).toMatchObject({ whole: true, ran: ["a", "b"] });
});
