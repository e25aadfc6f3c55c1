import { csvParseRows, tsvParseRows } from "d3-dsv";

/** A CSV or JSON file as rows of text. `title` is the JSON key that held it. */
export interface Table {
  title?: string;
  columns: string[];
  rows: string[][];
}

const MAX_COLUMNS = 100;

export function isMarkdown(path: string): boolean {
  return /\.(md|markdown)$/i.test(path);
}

/** The tables in a file. There are none if it is of another kind, does not parse, or has no tabular shape. */
export function tablesIn(path: string, text: string): Table[] {
  const extension = /\.(\w+)$/.exec(path)?.[1]?.toLowerCase();
  if (extension === "csv") return fromRows(csvParseRows(text));
  if (extension === "tsv") return fromRows(tsvParseRows(text));
  try {
    if (extension === "json") return fromJson(JSON.parse(text));
    if (extension !== "jsonl") return [];
    const lines = text.split("\n").filter((line) => line.trim());
    return fromJson(lines.map((line) => JSON.parse(line)));
  } catch {
    return [];
  }
}

function fromRows(all: string[][]): Table[] {
  const [header, ...rows] = all.filter((row) => row.some((cell) => cell !== ""));
  if (!header) return [];
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), header.length);
  if (width > MAX_COLUMNS) return [];
  const padded = (row: string[]): string[] => Array.from({ length: width }, (_, index) => row[index] ?? "");
  return [{ columns: padded(header), rows: rows.map(padded) }];
}

/** A list of records is one table. An object gives a table of its plain fields, and one for each list of records. */
function fromJson(value: unknown): Table[] {
  if (isRecordList(value)) return [fromRecords(value)];
  if (!isRecord(value)) return [];
  const entries = Object.entries(value);
  const fields = entries.filter(([, field]) => !isRecordList(field)).map(([key, field]) => [key, cellText(field)]);
  const lists = entries.flatMap(([title, field]) => (isRecordList(field) ? [fromRecords(field, title)] : []));
  return [...(fields.length > 0 ? [{ columns: ["Field", "Value"], rows: fields }] : []), ...lists];
}

function fromRecords(records: Record<string, unknown>[], title?: string): Table {
  const columns = keysOf(records);
  const cell = (record: Record<string, unknown>, key: string): string =>
    Object.hasOwn(record, key) ? cellText(record[key]) : "";
  return { title, columns, rows: records.map((record) => columns.map((key) => cell(record, key))) };
}

function cellText(value: unknown): string {
  if (typeof value === "string") return value;
  const isWordList = Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === "string");
  return isWordList ? value.join(", ") : JSON.stringify(value);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isRecordList(value: unknown): value is Record<string, unknown>[] {
  if (!Array.isArray(value) || !value.every(isRecord)) return false;
  const width = keysOf(value).length;
  return width > 0 && width <= MAX_COLUMNS;
}

function keysOf(records: Record<string, unknown>[]): string[] {
  return [...new Set(records.flatMap(Object.keys))];
}
