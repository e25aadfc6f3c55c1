import assert from "node:assert";
import { test } from "node:test";
import { total } from "../src/cart.js";

test("adds up the items", () => {
  assert.equal(total([{ cents: 250, quantity: 2 }]), 500);
});

test.only("applies a coupon", () => {
  assert.equal(total([{ cents: 1000, quantity: 1 }], "cents * 0.1"), 900);
});
