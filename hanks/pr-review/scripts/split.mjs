// Writes batches/ for the loop, changed-files.txt for the survey, and inventory.json for gather.mjs.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { digest, omission, toBatches } from "./batches.mjs";
import { parseDiff } from "./diff.mjs";

/** The limit of the loop in hank.json. */
const MOST_BATCHES = 200;

function fail(message) {
  console.error(message);
  process.exit(1);
}

const source = ["pull-request/diff.patch", "read_only_data_source/diff.patch"].find((path) => existsSync(path));
if (!source) {
  fail(
    "There is no diff to review: this run has no pull request, and its data has no diff.patch.\n" +
      "Run on a pull_request event, or give the branch to compare with (--base main), " +
      "or pass this hank's data directory as --data to try the sample.",
  );
}

const text = new TextDecoder().decode(readFileSync(source));
const files = parseDiff(text);
if (files.length === 0 && text.trim() !== "") {
  fail(`${source} has no "diff --git" line. Make it with git diff --no-color, and save it as UTF-8.`);
}

const all = toBatches(files);
const batches = all.slice(0, MOST_BATCHES);
const leftOut = [...new Set(all.slice(MOST_BATCHES).flatMap((batch) => batch.paths))];
rmSync("batches", { recursive: true, force: true });
mkdirSync("batches");
for (const batch of batches) writeFileSync(`batches/${batch.name}`, batch.text);

const count = (file, sign) => file.lines.filter((line) => line.text.startsWith(sign)).length;
const rows = files.map(
  (file) => `${JSON.stringify(file.path)} ${file.status} +${count(file, "+")} -${count(file, "-")}`,
);
const summary = `Changed files: ${new Set(files.map((file) => file.path)).size}. Batches: ${batches.length}.`;
writeFileSync("changed-files.txt", `${[summary, ...rows].join("\n")}\n`);

const inventory = {
  batches: batches.map(({ text, paths, numbers }) => ({ digest: digest(text), paths, numbers })),
  leftOut,
  unread: files.filter(omission).map((file) => ({ path: file.path, reason: omission(file) })),
};
writeFileSync("inventory.json", `${JSON.stringify(inventory)}\n`);
console.log(summary);
if (leftOut.length > 0) {
  console.log(`The change needs ${all.length} batches, so these ${leftOut.length} files will not be reviewed in full:`);
  console.log(leftOut.map((path) => JSON.stringify(path)).join("\n"));
}
