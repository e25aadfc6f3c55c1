// The workspace and the data. A fork decides what the data holds, so no link in it is ever followed.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const DATA = "read_only_data_source";

export const digest = (text) => createHash("sha256").update(text).digest("hex");

/** The decoder drops a byte order mark, which JSON.parse would refuse. */
export const readText = (path) => (existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : undefined);

/** Nothing, where the file is missing or is not JSON. */
export function readJson(path) {
  try {
    return JSON.parse(readText(path) ?? "");
  } catch (error) {
    if (error instanceof SyntaxError || error.code === "EISDIR") return undefined;
    throw error;
  }
}

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export const asJson = (value) => `${JSON.stringify(value, null, 1)}\n`;

/** The regular files of the data. `read` gives nothing for any other path, or for a file over `maxBytes`. */
export function openData(root) {
  const paths = new Set();
  const pending = existsSync(join(root, DATA)) ? [""] : [];
  for (const dir of pending) {
    for (const entry of readdirSync(join(root, DATA, dir), { withFileTypes: true })) {
      if (entry.isFile()) paths.add(dir + entry.name);
      else if (entry.isDirectory() && entry.name !== ".git") pending.push(`${dir}${entry.name}/`);
    }
  }
  function read(path, maxBytes) {
    const file = join(root, DATA, path);
    return paths.has(path) && statSync(file).size <= maxBytes ? readFileSync(file) : undefined;
  }
  return { paths, read };
}

export function splitLines(text) {
  const lines = text.split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}
