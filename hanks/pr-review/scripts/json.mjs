import { readFileSync, writeFileSync } from "node:fs";

/** The decoder drops a byte order mark, which JSON.parse would refuse. */
export const readJson = (path) => JSON.parse(new TextDecoder().decode(readFileSync(path)));

export const writeJson = (path, value) => writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);
