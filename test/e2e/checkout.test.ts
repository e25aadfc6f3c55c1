import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startProject } from "../support/project.js";
import { rehearsedHank, rehearseStep } from "../support/step.js";

const read = (...path: string[]) => readFileSync(join(...path), "latin1");

describe("on a pull request, agents get files as a checkout converts them", () => {
  const ATTRIBUTES = "*.bat text eol=crlf\n*.ps1 text working-tree-encoding=UTF-16LE\n";

  test("so that their edits apply", async () => {
    const hank = rehearsedHank({ edit: "printf 'more\\r\\n' >> win/run.bat; echo more >> a.txt" });
    const project = await startProject({
      base: { ...hank, ".gitattributes": ATTRIBUTES, "win/run.bat": "echo\r\n", "a.txt": "a\n" },
    });
    const { checkout, annotations } = await rehearseStep(project, { with: { workspace: "repo" } });

    expect([read(checkout, "win/run.bat"), read(checkout, "a.txt")]).toEqual(["echo\r\nmore\r\n", "a\nmore\n"]);
    expect(annotations("warning")).toEqual([]);
  });

  test.each([
    ["win", "echo\r\na\0\n\0"],
    ["win/run.bat", "echo\r\n"],
  ])("with data: %s, and run again when only the attributes change", async (data, expected) => {
    const hank = rehearsedHank({ look: "cat read_only_data_source/* > seen" });
    const project = await startProject({ base: { ...hank, "win/run.bat": "echo\n" } });
    await rehearseStep(project, { with: { data } });
    project.push({ ".gitattributes": ATTRIBUTES, "win/z.ps1": Buffer.from("a\n", "utf16le") });
    const { outputs } = await rehearseStep(project, { with: { data } });

    expect(read(outputs["execution-path"], "agentRoot/seen")).toBe(expected);
  });
});
