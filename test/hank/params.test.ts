// biome-ignore-all lint/suspicious/noTemplateCurlyInString: authors write these by mistake
import { describe, expect, test } from "vitest";
import { codon, command, loop } from "../support/hanks.js";
import { beside, diagnosticsOf, hankOf, load, under, withTop } from "./fixtures/fixture.js";

const params = { language: { default: "en", choices: ["en", "fr"] }, "spec-dir": { default: "specs" } };
const sidecar = (steps = {}, declared: object = params) => ({
  "hank.ci.json": { version: 1, params: declared, steps },
});
const inLoop = (fields: object, options = {}) =>
  beside(
    hankOf(loop("all", 5, [codon("one", { onFailure: "abort", checkpointedFiles: ["**"], ...fields })])),
    sidecar({ all: { each: "items/*" }, one: options }),
  );
const found = (item) => diagnosticsOf(item).map(({ severity, excerpt, hint }) => [severity, excerpt.marked, hint]);
const rig = (run: string) => ({ rigSetup: [command(run, { allowFailure: false })] });

describe("in a prompt", () => {
  test.each([
    ["<%HANK_ITEM%>", "error", "<%ITEM%>"],
    ["<% ITEM %>", "error", "<%ITEM%>"],
    ["<%item%>", "error", "<%ITEM%>"],
    ["<%HANK_ITERATION%>", "error", "<%ITERATION%>"],
    ["<%LANGUAGE%>", "error", "<%params.language%>"],
    ["<%param.language%>", "error", "<%params.language%>"],
    ["<%HANK_PARAM_SPEC_DIR%>", "error", "<%params.spec-dir%>"],
    ["<%params.langauge%>", "error", '"language"'],
    ["<%params.tone%>", "error", "language, spec-dir"],
    ["<%TONE%>", "warning", "<%params.tone%>"],
    ["<%= params.language %>", "warning", "<%params.language%>"],
    ["${{ inputs.language }}", "warning", "<%params.language%>"],
    ["{{ITEM}}", "warning", "<%ITEM%>"],
  ])("%s gets its right spelling", (written, severity, hint) => {
    expect(found(inLoop({ promptText: `Use ${written}.` }))).toEqual([
      [severity, written, expect.stringContaining(hint)],
    ]);
  });

  test("the templates that it quotes, comments, and variables that its agent can look up are left alone", () => {
    const promptText =
      "<%= item %> <% end %> <% items %> {{ item }} ${language} ${HOME} $HANK_ITEM <!-- <%params.old%> -->";
    expect(found(inLoop({ promptText }))).toEqual([]);
    expect(found(inLoop({ promptText }, { tools: ["Read"] }))).toEqual([
      ["warning", "$HANK_ITEM", "did you mean <%ITEM%>?"],
    ]);
  });

  test("a loop's placeholder needs that loop, in the global prompt too", () => {
    const messages = (item) => diagnosticsOf(item).map(({ message }) => message);
    const body = [codon("one", { onFailure: "abort", promptText: "<%ITEM%>" })];
    expect(messages(withTop({ globalSystemPromptText: "<%ITERATION%>" }, loop("all", 2, body), codon("last")))).toEqual(
      ['"last" is in no loop, so it has no <%ITERATION%>', 'the loop "all" has no items'],
    );
  });
});

test.each([
  [{}, { expects: { files: ["out/${HANK_ITEM}"] } }, "error", "<%ITEM%>"],
  [{}, { handoff: "out/$HANK_ITERATION.md" }, "error", "<%ITERATION%>"],
  [{}, { reads: ["{{language}}/**"] }, "error", "<%params.language%>"],
  [{}, { findings: "<%ITEM%>.json" }, "error", "in a pattern"],
  [{ archiveOnSuccess: ["out/<%ITEM%>"] }, {}, "error", "in a pattern"],
  [{ outputFiles: [{ copy: ["out/${HANK_ITEM}"] }] }, {}, "warning", "in a pattern"],
  [
    {},
    { mcpServers: { docs: { command: "serve", args: ["<%params.language%>"] } } },
    "error",
    "${HANK_PARAM_LANGUAGE}",
  ],
  [rig("mkdir <%params.spec-dir%>"), {}, "error", '"$HANK_PARAM_SPEC_DIR"'],
  [{}, { expects: { verify: "test -s <%ITEM%>" } }, "error", '"$HANK_ITEM"'],
  [rig('echo "$HANK_PARAM_LANGAUGE"'), {}, "error", "$HANK_PARAM_LANGUAGE"],
])("%j with %j is told what to write", (fields, options, severity, hint) => {
  expect(found(inLoop(fields, options))).toEqual([[severity, expect.any(String), expect.stringContaining(hint)]]);
});

test("a command may use another language's params, unless they name a parameter of the hank", () => {
  expect(found(inLoop(rig("node -e 'params = {}; console.log(`${params.id}`)'; echo '{{ params.table }}'")))).toEqual(
    [],
  );
  expect(found(inLoop({}, { reads: ["template/${artifactId}/**"] }))).toEqual([]);
  expect(found(inLoop(rig('echo "${params.language}"')))).toEqual([
    ["error", "${params.language}", 'write "$HANK_PARAM_LANGUAGE"'],
  ]);
});

test.each([
  [{ "a b": {} }, "cannot be the name"],
  [{ "a-b": {}, A_B: {} }, "as HANK_PARAM_A_B"],
  [{ dir: { default: "../x" } }, "would not be a path inside the workspace"],
  [{ dir: { default: 3.1 } }, "must be a string"],
])("the parameters %j are refused", (declared, message) => {
  const steps = "dir" in declared ? { one: { handoff: "<%params.dir%>/a.md" } } : {};
  expect(diagnosticsOf(beside(hankOf(codon("one")), sidecar(steps, declared)))).toMatchObject([
    { severity: "error", message: expect.stringContaining(message) },
  ]);
});

describe("values", () => {
  const hank = beside(
    hankOf(codon("one")),
    sidecar({ one: { reads: ["<%params.dir%>/**"] } }, { ...params, dir: { description: "What to read." } }),
  );
  const given = (values) => load(under({ params: values, mayLackParams: false }, hank)).hank;

  test.each([
    [{}, 'the parameter "dir" needs a value: What to read'],
    [{ dir: "" }, "needs a value"],
    [{ dir: "a", langauge: "fr" }, 'no parameter "langauge"'],
    [{ dir: "a", constructor: "x" }, 'no parameter "constructor"'],
    [{ dir: "a", language: "de" }, 'cannot be "de"'],
    [{ dir: "a, language=fr" }, 'seems to set "language" too'],
    [{ dir: "a".repeat(10_001) }, "more than 10,000"],
    ...["..", "a/../..", "/etc", "C:/x", "a\\b", ".git"].map((dir) => [{ dir }, "not be a path inside the workspace"]),
    [{ dir: "!a" }, "excludes files"],
    [{ dir: "<%ITEM%>" }, 'would hold "<"'],
  ])("the values of case %# are refused", (values, message) => {
    expect(() => given(values)).toThrow(message);
  });

  test("one that equals the default is the default", () => {
    expect(given({ dir: "docs", language: "en" })).toMatchObject({
      steps: [{ ci: { reads: ["docs/**"] } }],
      params: [{ isDefault: true }, { value: "specs" }, { name: "dir", value: "docs", isDefault: false }],
    });
  });
});

test("the validator says what Hankweave does in place of each option", () => {
  const { result } = load(inLoop({ promptText: "<%ITERATION%>" }, { approval: false, reads: [], phase: "one" }));
  expect(result.hankweave.map(({ option, steps }) => `${option} ${steps}`)).toEqual([
    "params ",
    "each all",
    "reads one",
    "<%ITERATION%> one",
  ]);
});
