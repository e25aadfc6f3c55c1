import { expect, test } from "vitest";
import { codon, command, loop } from "../support/hanks.js";
import { beside, hankOf, rulesOf, under } from "./fixtures/fixture.js";

const steered = (hank: object[], steps: object) => beside(hankOf(...hank), { "hank.ci.json": { version: 1, steps } });
const KEY = { ANTHROPIC_API_KEY: "made-up", PATH: "/bin" };

test.each([
  [{ a: { if: false }, b: { if: false } }, {}, []],
  [{ b: { if: false } }, KEY, []],
  [{ a: { if: false }, b: { if: "true" } }, {}, ["harness-may-be-needed"]],
  // Something could be spent before the second is found to be needed.
  [{ a: { if: "true" }, b: { if: "true" } }, KEY, ["harness-not-ready"]],
  [{ a: { if: false }, b: { if: "true" } }, KEY, ["harness-not-ready"]],
  [{ a: { if: false }, b: { if: true } }, {}, ["harness-not-ready"]],
])("the keys that %j needs, given %j", (steps, env, rules) => {
  const hank = [codon("a"), codon("b", { model: "openai/gpt-5" })];
  expect(rulesOf(under({ checkEnv: true, env }, steered(hank, steps)))).toEqual(rules);
});

test.each([
  ["! CI=1 pytets -q", "mkdir out", true],
  ["pytets", "npm install -g pytets", false],
  ["pytets || true", "true", false],
  ["PATH=bin pytets", "true", false],
  ["cd sub && pytets", "true", false],
  ["check() { true; }; check", "true", false],
  ["./made-later.sh", "true", false],
])("`%s` after the rig `%s` is sure not to be found: %s", (question, rig, isSure) => {
  const item = steered([codon("a", { rigSetup: [command(rig)] })], { a: { if: question } });
  expect(rulesOf(under({ checkEnv: true, env: KEY }, item))).toEqual(isSure ? ["command-not-found"] : []);
});

test.each([
  [{ l: { if: "true" } }, ["sidecar-wrong-step"]],
  [{ a: { until: "true" } }, ["sidecar-wrong-step"]],
  [{ l: { until: " " } }, ["sidecar-invalid"]],
  [{ a: { if: 0 } }, ["sidecar-invalid"]],
  [{ a: { if: "true" } }, ["loop-needs-limit"]],
  [{ a: { attach: ["../.hankweave/home"] } }, ["sidecar-path-unsafe"]],
  [{ a: { attach: ["../rigArchive/l-*/x"] } }, ["archive-path-unknown"]],
  [{ l: { reads: ["docs/**"] }, a: { attach: ["read_only_data_source/docs/", "notes.md"] } }, []],
  [{ l: { reads: [] }, a: { attach: ["read_only_data_source/*"] } }, ["attach-hidden"]],
])("in a loop that fills its context, %j raises %j", (steps, rules) => {
  const body = codon("a", { continuationMode: "continue-previous", onFailure: "abort" });
  expect(rulesOf(steered([loop("l", "contextExceeded", [body], { budget: { maxDollars: 1 } })], steps))).toEqual(rules);
});

test.each([
  [["docs/**"], ["attach-hidden"]],
  [["docs/**", "previous/**"], []],
])("what is carried and attached must be among the reads %j, or only the second run would fail", (reads, rules) => {
  const sidecar = { version: 1, carry: ["known.json"], steps: { a: { reads, attach: ["previous/*"] } } };
  const item = beside(hankOf(codon("a", { checkpointedFiles: ["known.json"] })), { "hank.ci.json": sidecar });
  expect(rulesOf(item)).toEqual(rules);
});
