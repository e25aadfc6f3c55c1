// The rehearsal understands one kind of request: conversions for the sample project.
import { readFileSync, writeFileSync } from "node:fs";

export const read = (path) => new TextDecoder().decode(readFileSync(path));

export function writeNote(name, lines) {
  writeFileSync(`.hank/notes/${name}`, `${lines.join("\n")}\n`);
}

/** Each step's file has a line in this form for every conversion, which the next step reads back. */
export const describe = ({ id, name, factor }) => `${id}: \`${name}\` multiplies by ${factor}.`;

export function conversionsIn(text) {
  const lines = [...text.matchAll(/(R\d+): `(\w+)` multiplies by (\d+(?:\.\d+)?)\./g)];
  return lines.map(([, id, name, factor]) => ({ id, name, factor }));
}

/** The factor of each conversion that a person's text asks for, by its name. A factor that is not given is undefined. */
export function requestedIn(text) {
  const factors = new Map();
  for (const [, from, to, factor] of text.matchAll(
    /Convert ([a-z]+) to ([a-z]+)(?:, by the factor (\d+(?:\.\d+)?))?/g,
  )) {
    const name = `${from}To${to[0].toUpperCase()}${to.slice(1)}`;
    factors.set(name, factor ?? factors.get(name));
  }
  return factors;
}
