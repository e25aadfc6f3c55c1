// Each iteration writes a file of another name, so a command checks it.
import { readFileSync } from "node:fs";
import { isWritten } from "./layers.mjs";

const job = JSON.parse(readFileSync("job.json", "utf8"));
if (job && !isWritten(job.write)) {
  console.error(`${JSON.stringify(job.write)} is missing or empty.`);
  process.exitCode = 1;
}
