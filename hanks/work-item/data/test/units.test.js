import assert from "node:assert/strict";
import { test } from "node:test";
import * as units from "../src/index.js";

test("every conversion refuses anything but a finite number", () => {
  for (const convert of Object.values(units)) assert.throws(() => convert("1"), TypeError);
});

test("inchesToCentimetres", () => assert.equal(units.inchesToCentimetres(1), 2.54));
