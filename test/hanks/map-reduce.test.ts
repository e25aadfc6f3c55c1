import { expect, test } from "vitest";
import { copyOf, idsWith, spoiled } from "./rehearse.js";

test("the reducer ranks the causes from the archive alone", async () => {
  const { rehearse, read, readJson } = copyOf("map-reduce");

  expect((await rehearse()).code).toBe(0);

  expect(readJson("run/rigArchive/map-1/summarise-1/summary.json")).toMatchObject({
    source: "read_only_data_source/incidents/02-expired-certificate.md",
    minutes: 95,
    category: "expiry",
  });
  const report = read("run/output/report.md");
  expect(report).toContain("| configuration | 3 | 197 |\n| capacity | 1 | 180 |\n| expiry | 1 | 95 |");
  expect(report).toContain('[UNCERTAIN: "05-mail-backlog.md" gives no follow-up]');
});

test("after one report is edited, only its summary is made again", async () => {
  const { rehearse, read, edit } = copyOf("map-reduce");
  await rehearse();
  edit("data/incidents/03-search-disk-full.md", "180", "300");

  const { json } = await rehearse();

  expect(idsWith("completed", json)).toEqual(["scope", "summarise#2", "reduce"]);
  expect(read("run/output/report.md")).toContain("The costliest cause is capacity: 300 minutes.");
});

test.each([
  ["rm summary.json", "summary.json does not exist"],
  ["sed -i.bak s/04-wrong/wrong/ summary.json", 'must be "read_only_data_source/incidents/04-wrong-currency.md"'],
])("the run fails when a report has no summary (%s)", async (command, message) => {
  const script = spoiled("summarise", `case "$HANK_ITEM" in *currency*) ${command} ;; esac`);
  const { rehearse } = copyOf("map-reduce", { "hank/rehearsal/summarise.sh": script });

  const { code, stderr } = await rehearse();

  expect(code).toBe(1);
  expect(stderr).toContain(message);
});
