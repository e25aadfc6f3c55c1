// The rehearsal understands one kind of request: conversions for the sample project.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

export const read = (path) => new TextDecoder().decode(readFileSync(path));

export function writeSpec(name, lines) {
  mkdirSync("spec", { recursive: true });
  writeFileSync(`spec/${name}`, `${lines.join("\n")}\n`);
}

/** Each step's file has a line in this form for every conversion, which the next step reads back. */
export const describe = ({ id, name, factor }) => `${id}: \`${name}\` multiplies by ${factor}.`;

export function conversionsIn(text) {
  const lines = [...text.matchAll(/(R\d+): `(\w+)` multiplies by (\d+(?:\.\d+)?)\./g)];
  return lines.map(([, id, name, factor]) => ({ id, name, factor }));
}
