import { existsSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { git, scratch, writeTree } from "../../support/files.js";
import { codon, command, copy } from "../../support/hanks.js";
import { lacks } from "../../support/tools.js";
import { caseOf, project } from "./eval-project.js";

const reasonsOf = ({ json }) => json.cases.map(({ samples }) => samples.flat().flatMap(({ reasons }) => reasons));

test("a reviewer of known precision and recall gets exactly those, from the diff of each case's pull request", async () => {
  // It reports each added line that says BUG or LOOKS, so it misses QUIET ones.
  const reviewer = `cp pull-request/* .; awk '
    /^\\+\\+\\+/ { path = substr($2, 3); next }
    /^@@/ { split($3, at, /[+,]/); line = at[2]; next }
    /^\\+.*(BUG|LOOKS)/ { printf "%s{\\"path\\":\\"%s\\",\\"line\\":%d,\\"message\\":\\"Look\\"}", n++ ? "," : "", path, line }
    /^[+ ]/ { line++ } BEGIN { printf "[" } END { print "]" }' diff.patch > findings.json`;
  const at = (path: string, ...lines: number[]) => lines.map((line) => ({ path, line }));
  const { eval: evaluate } = project(
    { review: reviewer },
    {
      "h/hank.ci.json": { version: 1, steps: { review: { findings: "findings.json" } } },
      ...caseOf(
        "found",
        {
          findings: [...at("a.js", 2), ...at("new.js", 1)],
          pullRequest: { title: "Two", added: ["new.js"] },
          check: "grep -q Two meta.json && grep -qx -- -old diff.patch",
        },
        {
          "data/a.js": "ok\nBUG\n",
          "before/a.js": "ok\n",
          "data/new.js": "BUG\n",
          "data/same.js": "BUG\n",
          "before/gone.js": "old\n",
        },
      ),
      ...caseOf("half", { findings: at("a.js", 1, 2, 3) }, { "data/a.js": "QUIET\nBUG\nQUIET\n", "before/a.js": "" }),
      ...caseOf("clean", { findings: [] }, { "data/a.js": "LOOKS\n", "before/a.js": "ok\n" }),
    },
  );
  const result = await evaluate("--min-pass-rate", "0.5");
  expect(reasonsOf(result), result.stderr).toEqual([
    ["false alarm at a.js:1: Look"],
    [],
    ["missed a.js:1", "missed a.js:3"],
  ]);
  expect(result.json.variants).toMatchObject([
    { precision: { value: 3 / 4 }, recall: { value: 3 / 5 }, passed: 1, failed: 2 },
  ]);
  expect([result.code, result.json.reason]).toEqual([1, "pass-rate"]);
});

test("repeats are separate samples, which a changed check scores again without a run, and --start-new draws anew", async () => {
  const draw = "od -An -N8 -tx8 /dev/urandom > draw.txt";
  const { cwd, eval: evaluate } = project({ a: draw }, caseOf("one", { check: "cat draw.txt; touch litter; false" }));
  const first = await evaluate("--repeat", "2");
  expect([first.code, first.calls, new Set(reasonsOf(first)[0]).size], first.stderr).toEqual([0, ["a", "a"], 2]);
  const again = await evaluate("--repeat", "2");
  expect([again.calls, again.json.cases]).toEqual([[], first.json.cases]);

  writeTree(
    cwd,
    caseOf("one", { check: "test ! -e litter && sh hidden.sh" }, { "check/hidden.sh": "test -s draw.txt" }),
  );
  expect(await evaluate()).toMatchObject({ calls: [], json: { passRate: 1 } });
  writeTree(cwd, caseOf("one", { check: "cat draw.txt; touch litter; false" }));
  const anew = await evaluate("--start-new");
  expect(anew.calls).toEqual(["a"]);
  expect(reasonsOf(first)[0]).not.toContain(reasonsOf(anew)[0][0]);
});

test("a codon that failed or left work undone gets no second try, in the next eval or in the other variant", async () => {
  const { edit, eval: evaluate } = project(
    { a: "! grep -q hard read_only_data_source/*", b: "! grep -q soft read_only_data_source/*", c: "" },
    { ...caseOf("hard", { check: "true" }), ...caseOf("soft", { check: "true" }) },
    { b: { onFailure: "ignore" } },
  );
  expect((await evaluate()).calls).toEqual(["a", "a", "b", "c"]);
  edit("c", "echo edited");
  const compared = await evaluate("--against", "HEAD");
  expect([compared.calls, compared.json.passRate], compared.stderr).toEqual([["c"], 0]);
  expect(reasonsOf(compared)).toEqual([
    Array(2).fill(expect.stringMatching(/^Failed at a: /)),
    Array(2).fill(expect.stringMatching(/^unfinished at b: /)),
  ]);
  for (const { report } of compared.json.cases.flatMap(({ samples }) => samples.flat()))
    expect(existsSync(join(dirname(compared.json.report), report))).toBe(true);
});

test.each(["abort", "ignore"])(
  "a rig that fails under onFailure: %s keeps every gate shut, and only it is tried again",
  async (onFailure) => {
    const outside = scratch();
    const { edit, eval: evaluate } = project(
      { flawed: "false", b: "echo good > out.txt" },
      caseOf("one", { check: "grep good out.txt" }),
      { flawed: { onFailure: "ignore" }, b: { onFailure, rigSetup: [command(`test -e ${outside}/up`)] } },
    );
    edit("b", "echo bad > out.txt");
    const compare = () => evaluate("--against", "HEAD", "--fail-on-regression", "--writable", outside);
    const counts = ({ code, calls, json }) => [code, calls, json.reason, json.variants.map(({ notRun }) => notRun)];

    const down = await compare();
    expect(counts(down), down.stderr).toEqual([1, ["flawed"], "not-run", [1, 1]]);
    expect(down.json.message).toContain("In one: setting up b, the command `test -e");
    writeTree(outside, { up: "" });
    const up = await compare();
    expect([up.calls, up.json.status]).toEqual([["b", "b"], "completed"]);
  },
);

test("a case's parameters come before --set, and the baseline need not know them", async () => {
  const {
    cwd,
    edit,
    eval: evaluate,
  } = project(
    { a: "echo en > out.txt" },
    {
      ...caseOf("own", { params: { language: "fr" }, check: "grep fr out.txt" }),
      ...caseOf("set", { check: "grep de out.txt" }),
    },
  );
  expect((await evaluate()).stderr).toContain('in the case own (current), the hank has no parameter "language"');
  writeTree(cwd, { "h/hank.ci.json": { version: 1, params: { language: { default: "en" } } } });
  edit("a", "echo $HANK_PARAM_LANGUAGE > out.txt");
  const { json, stderr } = await evaluate("--against", "HEAD", "--set", "language=de");
  expect(json.comparison, stderr).toMatchObject({ fixed: ["own", "set"], verdict: "noise" });
});

test('a score does not outlive a parameter that only a rig gets, even one called "name"', async () => {
  const { eval: evaluate } = project(
    { a: "" },
    {
      "h/hank.ci.json": { version: 1, params: { name: { default: "right" } } },
      ...caseOf("one", { check: "grep right out.txt" }, { "data/make.sh": "echo $HANK_PARAM_NAME > out.txt" }),
    },
    { a: { rigSetup: [command("sh read_only_data_source/make.sh")] } },
  );
  expect([(await evaluate()).json.passRate, (await evaluate("--set", "name=wrong")).json.passRate]).toEqual([1, 0]);
});

test.each([
  ["-m b=opus", ["current", "b=opus"], ["a", "b", "b"]],
  ["-m sonnet -m b=haiku -m opus", ["sonnet", "b=haiku, opus"], ["a", "a", "b", "b"]],
])("%s compares %j, and runs %j", async (flags, names, ran) => {
  const { eval: evaluate } = project({ a: "", b: "" }, caseOf("one", { check: "true" }));
  const { json, calls } = await evaluate(...flags.split(" "));
  expect([json.variants.map(({ name }) => name), calls]).toEqual([names, ran]);
});

test("a check that hangs fails, and one that lacks its program, or a judge that a rehearsal cannot ask, is no pass", async () => {
  const { eval: evaluate } = project(
    { a: "" },
    {
      "h/hank.ci.json": { version: 1, steps: { a: { approval: true } } },
      ...caseOf("hangs", { check: "sleep 600", checkSeconds: 1, approve: true }),
      ...caseOf("judged", { judge: { model: "haiku", rubric: "It is kind." }, approve: true }),
      ...caseOf("lacks", { check: "! no-such-linter", approve: true }),
      ...caseOf("unwritten", { check: "./solution", approve: true }),
    },
  );
  const result = await evaluate();
  expect(reasonsOf(result)).toEqual([
    ["the check took over 1 s"],
    ["a judge needs a model, and a rehearsal has none"],
    ['the check needs "no-such-linter", which was not found'],
    [expect.stringContaining("exited with code 127")],
  ]);
  expect([result.code, result.json.variants[0]]).toMatchObject([1, { passed: 0, failed: 2, notRun: 2 }]);
});

describe.skipIf(lacks("bubblewrap"))(
  "no agent finds a case's answers or its name, and the check is in the sandbox,",
  () => {
    test.each([
      ["empty", "h", "cases"],
      ["repo", "link", "moved"],
    ])("with workspace %s, the hank named as %s, and the cases in its extra/%s", async (workspace, named, now) => {
      const file = {
        check: "grep -q ANSWER key.txt && test -f seen.txt && ! grep . seen.txt && ! touch $(cat root.txt)/h/x",
      };
      const files = { "data/input.txt": "x", "check/key.txt": "ANSWER" };
      const {
        cwd,
        edit,
        eval: evaluate,
      } = project(
        { a: "" },
        { "h/extra/note.md": "", ...caseOf("telling", file, files, "h/extra/cases") },
        { a: { rigSetup: [copy("extra", "copied"), command("true")] } },
      );
      const spy = `echo ${cwd} > root.txt; test -f copied/note.md || exit 1
      places="${cwd} ${cwd}/link/ . .. $(dirname $0)/.."
      { grep -rls 'ANSWE[R]' $places; find $places -name 'tellin[g]' -o -name 'case.jso[n]'; grep 'tellin[g]' /proc/self/mountinfo
        git -C ${cwd} log -p | grep 'ANSWE[R]'; } > /tmp/seen 2> /dev/null; cp /tmp/seen seen.txt`;
      edit("a", spy);
      git(cwd, "commit", "-am", "Spy");
      renameSync(join(cwd, "h/extra/cases"), join(cwd, "h/extra", now));
      git(cwd, "add", "h");
      symlinkSync("h", join(cwd, "link"));
      edit("a", `${spy}\necho again`);
      const result = await evaluate(named, "--cases", `h/extra/${now}`, "--against", "HEAD", "--workspace", workspace);
      expect([result.calls, reasonsOf(result)], result.stderr).toEqual([["a", "a"], [[]]]);
    });
  },
);

test.skipIf(lacks("bubblewrap"))("nor does an agent find a check that a case links to", async () => {
  const elsewhere = scratch({ "check/key.txt": "ANSWER" });
  const { cwd, eval: evaluate } = project(
    { a: `cat ${elsewhere}/check/key.txt > seen.txt || true` },
    caseOf("one", { check: "grep -q ANSWER key.txt && test -f seen.txt && ! grep . seen.txt" }),
  );
  symlinkSync(join(elsewhere, "check"), join(cwd, "cases/one/check"));
  const result = await evaluate("--writable", elsewhere);
  expect([result.calls, reasonsOf(result)], result.stderr).toEqual([["a"], [[]]]);
});

test("a check may link to scripts that the hank copies for its agents", async () => {
  const files = { ...caseOf("one", { check: "sh test.sh" }), "h/scripts/test.sh": "true" };
  const { cwd, eval: evaluate } = project({ a: "sh copied/test.sh" }, files, {
    a: { rigSetup: [copy("scripts", "copied")] },
  });
  symlinkSync("../../h/scripts", join(cwd, "cases/one/check"));
  expect((await evaluate()).json.passRate).toBe(1);
});

test("what is wrong is said before anything runs", async () => {
  const { cwd, eval: evaluate } = project(
    { a: "" },
    {
      ...caseOf("fine", { check: "true" }),
      ...caseOf("x", { check: 1 }, undefined, "bad"),
      ...caseOf("x", { findings: [] }, undefined, "review"),
      ...caseOf("x", { judge: { model: "sonet", rubric: "Kind." } }, undefined, "judged"),
      ...caseOf("x", { check: "true" }, { "data/a": "1", "before/a": "1" }, "same"),
      "empty/.keep": "",
    },
  );
  writeTree(cwd, {
    "new/hank.json": { hank: [codon("a")] },
    "new/hank.ci.json": { version: 1, steps: { a: { approval: true } } },
  });
  for (const [args, cause] of [
    ["--cases bad", "bad/x/case.json:2:12"],
    ["--cases empty", 'there is no case in "empty"'],
    ["--cases review", "expects findings, but the hank (current) reports none"],
    ["--cases judged", "the judge of the case x cannot run"],
    ["--cases same", "changes nothing"],
    ["--against nowhere", '--against cannot be "nowhere"'],
    ["new --against HEAD", "HEAD has no new/hank.json"],
    ["new", '"a" would wait for a person\'s approval'],
    ["builtin:task --against HEAD", "is in no commit of yours"],
    ["--min-pass-rate 90", "from 0 to 1"],
    ["--fail-on-regression", "needs something to compare with"],
    ["-m c=opus", "the hank has no such codon"],
    ["-m haiku -m sonnet -m opus", "two variants"],
  ])
    expect(await evaluate(...args.split(" ")), args).toMatchObject({
      code: 2,
      calls: [],
      stderr: expect.stringContaining(cause),
    });
});
