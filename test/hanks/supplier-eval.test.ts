import { expect, test } from "vitest";
import { copyOf, idsWith, spoiled } from "./rehearse.js";

test("quotes in four formats become 40 comparable rows, a ledger and an award", async () => {
  const { rehearse, read, readJson } = copyOf("supplier-eval");

  const { json, stderr } = await rehearse();

  expect(idsWith("completed", json)).toHaveLength(7);
  expect(stderr).not.toMatch(/matched no/);
  const rows = read("run/output/unified-records.csv").trimEnd().split("\n");
  expect(rows).toHaveLength(41);
  expect(rows).toEqual(
    expect.arrayContaining([
      "aster,HSG-320,36.5000,250,9125.00,35,eligible,aster-rev2.json",
      "beacon,HSG-320,39.3800,250,9845.00,42,eligible,beacon.txt",
      "cedar,BRK-100,4.1000,500,2050.00,21,eligible,cedar.xml",
      "harbor,GSK-210,0.4500,5000,2250.00,12,eligible,harbor.csv",
      "iris,HSG-320,,,,,no-bid,iris.csv",
    ]),
  );
  expect(readJson("run/output/exception-ledger.json").map(({ type, source }) => `${type} ${source}`)).toEqual([
    "SUPERSEDED aster.json",
    "PART_REPAIRED cedar.xml",
    "MISSING_LEAD_TIME embar.csv",
    "NO_BID iris.csv",
    "UNKNOWN_TEMPLATE grn.dat",
    "PRICE_OUTLIER fjord.csv",
    "MINIMUM_ORDER harbor.csv",
    "LEAD_TIME_EXCEEDED iris.csv",
  ]);
  const brief = read("run/output/award-brief.md");
  expect(brief).toContain("5 of 5 parts, for **$23,334.50**");
  // This doubt has crossed three bridges.
  expect(brief).toContain('[UNCERTAIN: beacon adds "Freight may be charged separately"]');
});

test("a corrected quote changes the award, and the codons that do not read it are reused", async () => {
  const { rehearse, read, edit } = copyOf("supplier-eval");
  await rehearse();
  edit("data/quotes/fjord.csv", "3.65", "30.00");

  const { json } = await rehearse();

  expect(idsWith("reused", json)).toEqual(["normalize-aster", "normalize-beacon", "normalize-cedar"]);
  expect(read("run/output/award-brief.md")).toContain("| HSG-320 | Fjord Fictional Fittings | 250 | $8,250.00 | 42 |");
});

test.each([
  ["an offer is dropped", "reconcile", "/^dover,GSK/d", "unified-records.csv", "dover GSK-210 has no row"],
  ["a total is wrong", "reconcile", "s/6600.00/660.00/", "unified-records.csv", 'dover VLV-540 totals "660.00"'],
  ["the brief's figures are edited", "award-brief", "s/23,334/13,334/", "award-brief.md", "no longer match"],
])("the run fails when %s", async (_, codon, edit, file, message) => {
  const script = spoiled(codon, `sed -i.bak '${edit}' ${file}`);
  const { rehearse } = copyOf("supplier-eval", { [`hank/rehearsal/${codon}.sh`]: script });

  const { code, stderr } = await rehearse();

  expect(code).toBe(1);
  expect(stderr).toContain(message);
});
