// Stops a run on the wrong data before any model is paid.
import { existsSync } from "node:fs";
import { DATA } from "./inputs.mjs";

const missing = ["bom.csv", "suppliers.csv", "policy.json", "quotes"].filter((name) => !existsSync(`${DATA}/${name}`));
if (missing.length > 0) {
  console.error(`The data has no ${missing.join(", ")}. Pass this hank's data directory, or one like it, as --data.`);
  process.exitCode = 1;
}
