import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { repoRoot, scratch } from "../support/files.js";
import { filesLike, flatten, markdownNodes } from "./repository.js";

/** A page's links, and the anchors that GitHub gives its headings. */
function readPage(file: string) {
  const links: string[] = [];
  const anchors = new Set<string>();
  for (const node of markdownNodes(readFileSync(file, "utf8"))) {
    if ("url" in node) links.push(node.url);
    if (node.type === "html")
      links.push(...[...node.value.matchAll(/\b(?:href|src)="([^"]*)"/g)].map(([, url]) => url));
    if (node.type !== "heading") continue;
    const title = flatten(node).map((part) => (part.type === "text" || part.type === "inlineCode" ? part.value : ""));
    const slug = title
      .join("")
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N} _-]/gu, "")
      .replaceAll(" ", "-");
    let anchor = slug;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${slug}-${repeat}`;
    anchors.add(anchor);
  }
  return { links, anchors };
}

function brokenLinks(root: string, paths: string[]): string[] {
  const pages = new Map(paths.map((path) => [path, readPage(join(root, path))]));
  const resolves = (from: string, link: string) => {
    const [file, anchor] = link.split("#").map(decodeURIComponent);
    const target = file ? join(file.startsWith("/") ? "." : dirname(from), file) : from;
    if (target.startsWith("..") || !existsSync(join(root, target))) return false;
    return !anchor || (pages.get(target)?.anchors.has(anchor) ?? true);
  };
  return [...pages].flatMap(([path, { links }]) =>
    links.filter((link) => !/^[a-z]+:/i.test(link) && !resolves(path, link)).map((link) => `${path}: ${link}`),
  );
}

test("every relative link and anchor in the Markdown files resolves", () => {
  const paths = filesLike("**/*.md");

  expect(paths).toContain("docs/recipes.md");
  expect(brokenLinks(repoRoot, paths)).toEqual([]);
});

test("the check finds missing files and anchors, and passes over code and other sites", () => {
  const root = scratch({
    "docs/a b.md": "# The `x_y` flag, again\n\n# Twice\n\n# Twice\n\n```\n# Code\n```\n",
    "README.md": [
      "[ok](docs/a%20b.md#the-x_y-flag-again) [ok](/docs/a%20b.md#twice-1) [ok](https://example.invalid) `[ok](no.md)`",
      '[bad](docs/a%20b.md#code) [bad](#twice) ![bad](gone.png) [bad](..) <img src="gone.svg">',
    ].join("\n"),
  });

  expect(brokenLinks(root, ["README.md", "docs/a b.md"])).toEqual(
    ["docs/a%20b.md#code", "#twice", "gone.png", "..", "gone.svg"].map((link) => `README.md: ${link}`),
  );
});
