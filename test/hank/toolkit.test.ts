import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/files.js";
import { codon } from "../support/hanks.js";
import { load } from "./fixtures/fixture.js";

const SKILL = "---\nname: a\ndescription: Does a.\n---\n";
const loaded = (options, files = {}) =>
  load({
    files: { "hank.json": { hank: [codon("a")] }, "hank.ci.json": { version: 1, steps: { a: options } }, ...files },
  });

test("only the words that name the hank's files become paths", () => {
  const args = ["--root", ".", "mcp/docs.mjs", "notes.md"];
  const { cwd, hank } = loaded({ mcpServers: { docs: { command: "node", args } } }, { "mcp/docs.mjs": "" });
  expect(hank.steps[0].toolkit).toEqual({
    servers: [{ name: "docs", command: "node", args: ["--root", ".", join(cwd, "mcp/docs.mjs"), "notes.md"], env: {} }],
    skills: [],
    sources: [join(cwd, "mcp")],
  });
});

test("a server's argument cannot bring a folder from outside the hank into the sandbox", () => {
  const outside = scratch({ "secrets/key.json": "" });
  const args = [`${"../".repeat(20)}${outside}/secrets/key.json`];
  const { hank } = loaded({ mcpServers: { docs: { command: "node", args } } });
  expect(hank.steps[0].toolkit).toMatchObject({ servers: [{ args }], sources: [] });
});

test.each([
  [{ mcpServers: { docs: { command: "x" } }, tools: ["mcp__doc__find"] }, {}, 'has no MCP server "doc"'],
  [{ mcpServers: { "a-b": { command: "x" }, a_b: { command: "x" } } }, {}, "differs from another server's name"],
  [{ skills: ["s"] }, { "s/SKILL.md": "---\nname: a\ndescription:\n---\n" }, 'no "description"'],
  [{ skills: ["s"], tools: ["Write"] }, { "s/SKILL.md": SKILL }, "no tool to read them with"],
  [{ skills: ["../s"] }, {}, "leaves the hank's directory"],
])("%j is refused", (options, files, message) => {
  expect(loaded(options, files).result.diagnostics).toMatchObject([
    { severity: "error", message: expect.stringContaining(message) },
  ]);
});
