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

test("dist/licenses.txt names every package in the bundle, the worker and the report's page", () => {
  const namesIn = (pattern: RegExp, files: string) =>
    filesLike(files).flatMap((path) => [...read(path).matchAll(pattern)].map(([, name]) => name));
  const bundled = new Set([
    ...namesIn(/ MODULE: \S*node_modules\/((?:@[^/]+\/)?[^/]+)/g, "dist/**/*.js"),
    ...namesIn(/ from "((?:@[^/]+\/)?\w[^/":]*)["/]/g, "src/{report/html/browser/**/*,sentinel/worker}.ts"),
    "@pydantic/genai-prices",
    "minipass",
  ]);
  const lines = read("dist/licenses.txt").split("\n");

  expect([...bundled]).toEqual(expect.arrayContaining(["diff", "eta", "zod"]));
  expect([...bundled].filter((name) => !lines.includes(name))).toEqual([]);
});
