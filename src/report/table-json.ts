import type { Cell, Table } from "./table.js";

/** JSON in which every scalar is its text, and every key is numbered. */
type Written = string | Written[] | { [numberedKey: string]: Written };

const MAX_DEPTH = 20;
const STRING_OR_SCALAR = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[^\s"{}[\],]+/g;

/** A list of objects is one table. An object gives one of its plain fields, and one for each table in it. */
export function jsonTables(text: string, maxColumns: number): Table[] {
  function cellOf(value: Written, depth: number): Cell {
    if (depth > MAX_DEPTH) throw new RangeError("too deep to draw");
    if (typeof value === "string") return value;
    if (Array.isArray(value)) {
      const items = value.map((item) => cellOf(item, depth + 1));
      return items.length === 0 ? "[]" : (sideBySide(items, maxColumns) ?? items);
    }
    const rows = Object.entries(value).map(([key, field]) => [key.replace(/^\d+ /, ""), cellOf(field, depth + 1)]);
    return rows.length === 0 ? "{}" : { rows };
  }

  let whole: Cell;
  try {
    whole = cellOf(parseAsWritten(text), 0);
  } catch {
    return [];
  }
  if (!isTable(whole)) return [];
  if (whole.columns) return [whole];
  const plain = whole.rows.filter(([, value]) => !isTable(value));
  const inner = whole.rows.flatMap(([key, value]) => (isTable(value) ? { ...value, title: String(key) } : []));
  return plain.length > 0 ? [{ rows: plain }, ...inner] : inner;
}

/** `JSON.parse` alone would round numbers, sort keys that are numbers, and drop a key that is repeated. */
function parseAsWritten(text: string): Written {
  JSON.parse(text);
  let keys = 0;
  const kept = text.replace(STRING_OR_SCALAR, (token, string?: string, colon?: string) =>
    colon ? `"${keys++} ${token.slice(1)}` : (string ?? `"${token}"`),
  );
  return JSON.parse(kept);
}

/** Objects as the rows of one table, unless they have too little in common or one repeats a key. */
function sideBySide(items: Cell[], maxColumns: number): Table | undefined {
  const records: Map<string, Cell>[] = [];
  for (const item of items) {
    if (!isTable(item) || item.columns) return undefined;
    const record = new Map(item.rows.map(([key, value = ""]) => [String(key), value]));
    if (record.size < item.rows.length) return undefined;
    records.push(record);
  }
  const columns = [...new Set(records.flatMap((record) => [...record.keys()]))];
  if (columns.length > maxColumns) return undefined;
  return { columns, rows: records.map((record) => columns.map((key) => record.get(key) ?? "")) };
}

function isTable(cell: Cell | undefined): cell is Table {
  return typeof cell === "object" && !Array.isArray(cell);
}
