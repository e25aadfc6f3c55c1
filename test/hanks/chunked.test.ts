import { expect, test } from "vitest";
import { copyOf, spoiled } from "./rehearse.js";

test("every ticket is triaged once, whatever its name, and the report counts them", async () => {
  const odd = '$(touch x) "odd".txt';
  const { rehearse, edit, read, readJson } = copyOf("chunked", {
    [`data/tickets/${odd}`]: "Subject: Hello\n\nThank you.",
  });
  edit("hank/hank.json", '"limit": 3', '"limit": 9');

  const { json } = await rehearse();

  expect([json.whole, json.codons.at(-2).id]).toEqual([true, "triage#2"]);
  const findings = read("run/output/findings.jsonl").trimEnd().split("\n");
  const inventory = readJson("run/agentRoot/inventory.json");
  expect(findings.map((line) => ({ ticket: JSON.parse(line).ticket, done: true }))).toEqual(inventory);
  expect(inventory[0].ticket).toBe(odd);
  expect(read("run/output/report.md")).toContain("11 tickets, of which 4 are urgent.");
  expect(read("run/output/report.md")).toContain("| billing | 3 |");
});

test("the run fails when the loop ends before the inventory does", async () => {
  const { code, stderr } = await copyOf("chunked").rehearse("--set", "chunk-size=3");

  expect(code).toBe(1);
  expect(stderr).toContain('"1010.txt" was never triaged');
  expect(stderr).not.toContain('"1009.txt" was never');
});

test("the run fails when a ticket is ticked off without a finding", async () => {
  const script = spoiled("triage", "sed -i.bak /1003.txt/d findings.jsonl");
  const { rehearse } = copyOf("chunked", { "hank/rehearsal/triage.sh": script });

  const { code, stderr } = await rehearse();

  expect(code).toBe(1);
  expect(stderr).toContain('"1003.txt" is done, but has no line in findings.jsonl');
});
