import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { EVAL_OPTIONS } from "../../../src/entry/cli/eval.js";
import { RUN_OPTIONS } from "../../../src/entry/cli/run-flags.js";
import { EVAL_USAGE, RUN_USAGE } from "../../../src/entry/cli/usage.js";
import { repoRoot } from "../../support/files.js";

const page = readFileSync(join(repoRoot, "docs/reference/cli.md"), "utf8");
const flagsIn = (text: string) => [...text.matchAll(/--([a-z-]+)/g)].map(([, name]) => name).sort();
const flagsUnder = (heading: string) => {
  const section = page.split("\n## ").find((text) => text.startsWith(heading)) ?? "";
  return flagsIn(section.match(/^\| `-[^|]*/gm)?.join("") ?? "");
};

test("the manual lists exactly the flags that run takes", () => {
  const documented = [...flagsUnder("Flags of `run`"), ...flagsUnder("Hankweave's"), "help"];
  expect(documented.sort()).toEqual(Object.keys(RUN_OPTIONS).sort());
});

test("--help lists the same flags as the manual", () => {
  expect(flagsIn(RUN_USAGE)).toEqual(flagsUnder("Flags of `run`"));
});

test("the manual and --help list exactly the flags that eval takes", () => {
  const flags = Object.keys(EVAL_OPTIONS).filter((name) => name !== "help");
  for (const listed of [flagsUnder("Flags of `eval`"), flagsIn(EVAL_USAGE)])
    expect(new Set(listed)).toEqual(new Set(flags));
});
