import { expect, test } from "vitest";
import { claimAllowance } from "../../src/github/outsiders/spending.js";
import { git, scratch } from "../support/files.js";

const HOUR = 3_600_000;

test("runs on many pull requests share one limit for a day, at once too, and give back what they did not spend", async () => {
  const url = scratch();
  git(url, "init", "--bare");
  const claim = (pullRequest, hours = 0, wantedUsd = 20) =>
    claimAllowance(
      { env: { PATH: process.env.PATH }, remote: { url }, dir: scratch() },
      { pullRequest, wantedUsd, limitUsd: 8, now: hours * HOUR },
    );

  const together = await Promise.all([1, 2, 3, 4, 5].map((number) => claim(number)));
  const granted = together.filter(Boolean);
  expect(granted.map(({ usd }) => usd)).toEqual([2, 2, 2, 2]);

  await granted[0].settle(0.5);
  expect((await claim(6, 1, 1)).usd).toBe(1);
  expect((await claim(7, 2)).usd).toBe(0.5);
  expect(await claim(8, 23)).toBeUndefined();
  expect((await claim(8, 24)).usd).toBe(2);
});
