import { LAYERS, requireComplete } from "./layers.mjs";

requireComplete("sections");
console.log(`The summary rests on ${LAYERS.files.length} files in ${LAYERS.sections.length} sections.`);
