import { type Static, Type } from "@sinclair/typebox";
import { closed, flag, integer, list, mapOf, optional, string, text } from "./parts.js";

const expectedFinding = closed("an expected finding", {
  path: text("The file, from the top of data/."),
  line: integer(1, undefined, "The first line of the fault."),
  endLine: optional(integer(1, undefined, "Its last line.")),
  message: optional(string("What is wrong there, for whoever reads the results. It is not compared.")),
});

export const evalCase = closed("a case", {
  $schema: optional(string()),
  description: optional(string("What the case is for.")),
  params: optional(
    mapOf(
      Type.Unsafe<string | number | boolean>({ type: ["string", "number", "boolean"] }),
      "Values for the hank's parameters.",
    ),
  ),
  pullRequest: optional(
    closed(
      "pullRequest",
      {
        title: optional(string("Its title.")),
        body: optional(string("Its description.")),
        added: optional(list(text(), "The files of data/ that the change adds.")),
      },
      { description: "Makes the case a pull request that leads to data/. So does a directory before/." },
    ),
  ),
  approve: optional(flag("Go on wherever the hank would wait for a person's approval.")),
  check: optional(text("A shell command that must pass in the final workspace.")),
  checkSeconds: optional(integer(1, 86_400, "How long the check may take. The default is 600.")),
  findings: optional(list(expectedFinding, "All that the hank should find. An empty list means no fault.")),
  judge: optional(
    closed(
      "judge",
      {
        model: text("The model that applies the rubric."),
        rubric: text("What a passing result is like."),
      },
      { description: "Has a model read the final workspace." },
    ),
  ),
});

export type CaseFile = Static<typeof evalCase>;
export type ExpectedFinding = Static<typeof expectedFinding>;
