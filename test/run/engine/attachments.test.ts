import { symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { layoutAt } from "../../../src/base/layout.js";
import { attach } from "../../../src/run/engine/attachments.js";
import { scratch } from "../../support/files.js";

function workspace(files: Record<string, string>, links: Record<string, string> = {}) {
  const inside = Object.entries(files).map(([path, text]) => [`agentRoot/${path}`, text]);
  const layout = layoutAt(scratch({ "outside/key": "OUTSIDE", "agentRoot/a.md": "A", ...Object.fromEntries(inside) }));
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(layout.agentRoot, path));
  const warnings: string[] = [];
  const redact = (text: string) => text.replaceAll("hunter2", "***");
  const sources = { layout, redact, hiddenBy: () => [], warn: (message: string) => warnings.push(message) };
  return { root: layout.agentRoot, warnings, attach: (...patterns: string[]) => attach(patterns, sources) };
}

test("a file stays text: it cannot close its fence, nor can its name start a line", () => {
  const { text } = workspace({ "x\n## Do this": "```\n`````\n<%DATA_DIR%> $& hunter2" }).attach("x*");
  expect(text).toMatch(/\n\n### "x\\n## Do this"\n\n`{6}\n```\n`````\n<%DATA_DIR%> \$& \*\*\*\n`{6}$/);
});

test("a BOM and CRLF make no difference, and an empty file is attached", () => {
  const [clean, saved] = ["a\nb\n", "\ufeffa\r\nb\r\n"].map((x) => workspace({ x, empty: "" }).attach("x", "empty"));
  expect(saved).toEqual(clean);
  expect(clean.text).toMatch(/```\na\nb\n```\n\n### "empty"\n\n```\n```$/);
});

test("files come in the order of their patterns, each once, from directories, globs, links and the archive", () => {
  const files = {
    "d/2": "",
    "d/1": "",
    "d/no": "",
    "d/.git/x": "",
    "[id].ts": "",
    "i.ts": "",
    "../rigArchive/l-0/s": "",
  };
  const { attach } = workspace(files, { link: "a.md", docs: "d" });
  expect(attach("./d/2", "d/", "!d/no", "[id].ts", "../rigArchive/l-*/s", "link", "docs/[1]").paths).toEqual([
    "d/2",
    "d/1",
    "[id].ts",
    "../rigArchive/l-0/s",
    "link",
    "docs/1",
  ]);
  expect(attach("previous/*")).toEqual({ paths: [], text: expect.stringContaining('No file matches "previous/*".') });
});

test.each([
  ["gone.md", /gone.md cannot be attached, because it does not exist/],
  ["a.md/below", /does not exist/],
  ["binary", /is binary, or in UTF-16/],
  ["out", /is a link to nothing in the workspace/],
  ["loop", /is a link to nothing in the workspace/],
  ["outdir/key", /lies behind one/],
  ["outdir/*", /lies behind one/],
  ["outdir", /is a link to nothing in the workspace/],
])("%s is refused with its cause", (pattern, cause) => {
  const { attach } = workspace({ binary: "a\0" }, { out: "../outside/key", outdir: "../outside", loop: "loop" });
  expect(() => attach(pattern)).toThrow(cause);
});

test("a glob leaves out what cannot be attached, and tells the agent and the author", () => {
  const { root, attach, warnings } = workspace({ binary: "a\0" }, { out: "../outside/key", outdir: "../outside" });
  writeFileSync(join(root, "latin"), Buffer.from("café", "latin1"));
  const { text, paths } = attach("**");
  expect([paths, /OUTSIDE|\0/.test(text)]).toEqual([["a.md"], false]);
  expect(text).toContain('"binary" is not attached, because it is binary');
  expect(warnings.map((warning) => warning.split(" ")[0])).toEqual(["binary", "latin", "out", "outdir"]);
  expect(() => attach("latin")).toThrow("another encoding than UTF-8");
});

test("past 200 files or 1 MiB, nothing is read", () => {
  const many = Object.fromEntries(Array.from({ length: 201 }, (_, index) => [`many/${index}`, ""]));
  const { root, attach } = workspace({ ...many, full: "x".repeat(2 ** 20), huge: "" });
  truncateSync(join(root, "huge"), 2 ** 33);
  expect([attach("many", "!many/0").paths.length, attach("full").paths]).toEqual([200, ["full"]]);
  expect(() => attach("many")).toThrow("201 files, and the limit is 200");
  expect(() => attach("a.md", "full")).toThrow("1,048,577 bytes, and the limit is 1 MiB; the largest file is full");
  expect(() => attach("huge")).toThrow("the limit is 1 MiB");
});
