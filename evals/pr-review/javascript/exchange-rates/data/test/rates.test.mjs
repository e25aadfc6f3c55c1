import assert from "node:assert/strict";
import { test } from "node:test";
import { createConverter } from "../src/rates.mjs";

const fetchRates = async () => new Map([["USD", 1.1]]);

test("converts to the nearest cent", async () => {
  assert.equal(await createConverter({ fetchRates })(999, "USD"), 1099);
});

test("asks once a day", async (t) => {
  const provider = { fetchRates: t.mock.fn(fetchRates) };
  let time = "2024-05-01T10:00Z";
  const convert = createConverter(provider, () => new Date(time));
  await Promise.all([convert(100, "USD"), convert(200, "USD")]);
  time = "2024-05-02T10:00Z";
  await convert(100, "USD");
  assert.equal(provider.fetchRates.mock.callCount(), 2);
});
