import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { repoRoot } from "../support/files.js";

const sources = readdirSync(join(repoRoot, "src"), { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".ts") && !path.startsWith("generated"))
  .map((path) => ({ path, text: readFileSync(join(repoRoot, "src", path), "utf8") }));

test("no two folders import each other, not even for types", () => {
  const folderOf = (path: string) => (path.includes("/") ? path.split("/")[0] : undefined);
  const imports = new Map<string, string>();
  for (const { path, text } of sources) {
    for (const [, target] of text.matchAll(/(?:from |import\()"(\.[^"]+)"/g)) {
      const [from, to] = [folderOf(path), folderOf(join(dirname(path), target))];
      if (from && to && from !== to) imports.set(`${from} ${to}`, `${path} imports ${target}`);
    }
  }
  expect(imports.size).toBeGreaterThan(50);
  const isMutual = (pair: string) => imports.has(pair.split(" ").reverse().join(" "));
  expect([...imports].flatMap(([pair, example]) => (isMutual(pair) ? example : []))).toEqual([]);
});

test("no two types have one name", () => {
  const names = sources.flatMap(({ text }) => text.match(/(?<=^(export )?(class|interface|type) )\w+/gm) ?? []);
  expect(names.length).toBeGreaterThan(300);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});
