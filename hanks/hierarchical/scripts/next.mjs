// Writes job.json: the first job of a layer that is not done, or null.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { isWritten, LAYERS, requireComplete } from "./layers.mjs";

const layer = process.argv[2];
if (LAYERS.files.length === 0) {
  console.error("The data has no files in reports/. Pass this hank's data directory, or one like it, as --data.");
  process.exit(1);
}
if (layer === "sections") requireComplete("files");

const job = LAYERS[layer].find(({ write }) => !isWritten(write)) ?? null;
if (job) mkdirSync(dirname(job.write), { recursive: true });
writeFileSync("job.json", `${JSON.stringify(job, null, 2)}\n`);
