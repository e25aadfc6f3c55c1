import { expect, test } from "vitest";
import { filesLike, read } from "./repository.js";

test("the lock file names no registry", () => {
  expect(read("package-lock.json")).not.toContain('"resolved"');
});

test("every dependency is used", () => {
  const runByScripts = ["@biomejs/biome", "@vercel/ncc", "typescript"];
  const code = filesLike("{src,test,scripts,bench}/**/*.{ts,mjs,cjs}").map(read).join("\n");

  const unused = Object.keys(JSON.parse(read("package.json")).devDependencies)
    .filter((name) => !name.startsWith("@types/") && !runByScripts.includes(name))
    .filter((name) => !new RegExp(`("|node_modules/)${name}["/]`).test(code));

  expect(unused).toEqual([]);
});

test("dist/licenses.txt names what the sources import, in the worker and the report's page too", () => {
  const imports = /(?:^import (?!type )[^;]*? from |\bimport\()"((?:@[^/]+\/)?\w[^/":]*)["/]/gm;
  // The schemas are compiled before bundling.
  const sources = filesLike("src/**/*.ts").filter((path) => !path.startsWith("src/hank/schema/"));
  const imported = new Set(sources.flatMap((path) => [...read(path).matchAll(imports)].map(([, name]) => name)));
  const copiedIn = ["@pydantic/genai-prices", "minipass"];
  const lines = read("dist/licenses.txt").split("\n");

  expect([...imported]).toEqual(expect.arrayContaining(["diff", "eta", "@actions/github"]));
  expect([...imported, ...copiedIn].filter((name) => !lines.includes(name))).toEqual([]);
});
