import { isWritten, LAYERS, requireComplete } from "./layers.mjs";

requireComplete("sections");
if (!isWritten("executive-summary.md")) {
  console.error("executive-summary.md was not written. Run again with --start-new.");
  process.exit(1);
}
console.log(`The summary rests on ${LAYERS.files.length} files in ${LAYERS.sections.length} sections.`);
