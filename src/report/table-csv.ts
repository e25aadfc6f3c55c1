import { dsvFormat } from "d3-dsv";
import type { Table } from "./table.js";

const SEPARATORS = [",", ";", "\t", "|"];

/** The table, if exactly one separator both splits the header and fits the rows. */
export function csvTable(file: string, isCut: boolean, maxColumns: number): Table | undefined {
  // Excel's way to name the separator.
  const [hint = "", named] = /^sep=([,;\t|])[\r\n]/i.exec(file) ?? [];
  const text = file.slice(hint.length);
  const unquoted = text.replace(/"[^"]*"/g, "_");
  const header = unquoted.split(/[\r\n]/).find((line) => line.trim()) ?? "";
  const inHeader = SEPARATORS.filter((separator) => header.includes(separator));
  // A header without a separator, above rows that have one, may be a title.
  const isOneColumn = !SEPARATORS.some((separator) => unquoted.includes(separator));
  const candidates = named ? [named] : isOneColumn ? [","] : inHeader;
  const readings = candidates.map((separator) => rowsOf(text, separator, isCut)).filter((rows) => rows !== undefined);
  const [columns, ...rows] = readings[0] ?? [];
  if (!columns || readings.length > 1 || columns.length > maxColumns) return undefined;
  // A spreadsheet pads its title with separators. Only a first column, of row labels, usually goes without a name.
  const isNameless = (name: string, at: number): boolean =>
    at > 0 && !name.trim() && rows.some((row) => row[at]?.trim());
  if (columns.some(isNameless)) return undefined;
  return { columns, rows: rows.map((row) => columns.map((_, index) => row[index] ?? "")) };
}

/** Nothing if a quote is left open, a row is wider than the header, or most rows are narrower. */
function rowsOf(text: string, separator: string, isCut: boolean): string[][] | undefined {
  // The parser takes any quoting, and drops characters where it is wrong.
  const edge = `[${separator}\\r\\n]`;
  const quoted = new RegExp(`(?<=^|${edge})"[^"]*(?:""[^"]*)*(?:"(?=${edge}|$)${isCut ? "|$" : ""})`, "g");
  if (new RegExp(`(?:^|${edge}) *"`).test(text.replace(quoted, ""))) return undefined;

  const all = dsvFormat(separator).parseRows(text);
  const rows = all.slice(0, isCut ? -1 : undefined).filter((row) => row.some((cell) => cell.trim()));
  const width = rows[0]?.length ?? 0;
  const isWider = rows.some((row) => row.slice(width).some((cell) => cell.trim()));
  const narrower = rows.filter((row) => row.length < width);
  return isWider || narrower.length >= rows.length / 2 ? undefined : rows;
}
