import { readFileSync } from "node:fs";

export const readText = (path) => new TextDecoder().decode(readFileSync(path));

/** The rows below the header, as objects. Blank lines are passed over. */
export function readCsv(path) {
  const rows = [[]];
  for (const [, quoted, bare, end] of readText(path).matchAll(/(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n|$)/g)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? bare.trim());
    if (end !== ",") rows.push([]);
  }
  const [header, ...body] = rows.filter((row) => row.some(Boolean));
  return body.map((row) => Object.fromEntries(header.map((name, column) => [name, row[column] ?? ""])));
}

export function toCsv(header, records) {
  const cell = (value) => (/[",\r\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);
  const rows = [header, ...records.map((record) => header.map((name) => String(record[name] ?? "")))];
  return rows.map((row) => `${row.map(cell).join(",")}\n`).join("");
}
