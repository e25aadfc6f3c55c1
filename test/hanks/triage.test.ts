import { expect, test } from "vitest";
import { copyOf } from "./rehearse.js";

test("triage rehearses on its sample issue, and says which label it would set", async () => {
  const { code, json } = await copyOf("triage").rehearse();
  expect([code, json.whole, json.posts]).toEqual([0, true, [{ label: "bug" }]]);
});
