import assert from "node:assert/strict";
import { test } from "node:test";
import { createConverter } from "../src/rates.mjs";

const fetchRates = async () => new Map([["USD", 1.1]]);

test("converts to the nearest cent", async () => {
  assert.equal(await createConverter({ fetchRates })(999, "USD"), 1099);
});
