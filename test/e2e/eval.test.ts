import { execFile } from "node:child_process";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PHONE, shown, useChromium } from "../report/browser.js";
import { markdownNodes, read } from "../ship/repository.js";
import { bundle, hank, startHank } from "../support/cli.js";
import { git, scratch } from "../support/files.js";
import { codon } from "../support/hanks.js";
import { startModelServer } from "../support/model-server.js";
import { startProject } from "../support/project.js";
import { rehearsedHank, runStep } from "../support/step.js";
import { lacks, tools } from "../support/tools.js";

const casesOf = (checks: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(checks).flatMap(([name, check]) => [
      [`cases/${name}/case.json`, { check }],
      [`cases/${name}/data/input.txt`, name],
    ]),
  );

describe.skipIf(lacks("claude", "chromium"))("with the real Claude Code program,", { timeout: 300_000 }, () => {
  const open = useChromium();

  test("the guide's commands score a hank, then name the case that an edit broke, and pay only for the edited codon", async () => {
    const roleOf = ({ prompt }) =>
      prompt.includes("Judge the work") ? "judge" : prompt.includes("advice.md") ? "advise" : "survey";
    const model = await startModelServer((request) => {
      const { prompt, step, toolResults } = request;
      const write = (path, content) => ({ write: { path, content } });
      const advice = `Beware of SQL injection.${prompt.includes("only security") ? "" : " Add a test."}`;
      const verdict = JSON.stringify({ reason: "So it reads.", pass: toolResults[0]?.includes("SQL injection") });
      const readAdvice = {
        tools: [{ name: "Read", input: { file_path: "read_only_data_source/workspace/advice.md" } }],
      };
      const replies = {
        survey: [write("survey.md", "One file.")],
        advise: [write("advice.md", advice)],
        judge: [readAdvice, write("verdict.json", verdict)],
      };
      return replies[roleOf(request)][step] ?? "Done.";
    });
    const [cwd, bin] = [scratch(), scratch({ hank: `#!/bin/sh\nexec "${process.execPath}" "${bundle}" "$@"\n` })];
    chmodSync(join(bin, "hank"), 0o755);
    for (const args of [
      ["init"],
      ["config", "user.name", "Author"],
      ["config", "user.email", "author@example.invalid"],
    ])
      git(cwd, ...args);
    const env = {
      ...model.env,
      HANK_CLAUDE_PATH: tools.claude,
      PATH: `${bin}:${process.env.PATH}`,
      HOME: process.env.HOME,
    };
    async function sh(script: string) {
      const before = model.requests.length;
      const [code, log] = await new Promise<[unknown, string]>((resolve) =>
        execFile("sh", ["-ec", script], { cwd, env }, (error, stdout, stderr) =>
          resolve([error?.code ?? 0, stdout + stderr]),
        ),
      );
      return {
        code,
        log,
        paid: model.requests
          .slice(before)
          .filter(({ step }) => step === 0)
          .map(roleOf)
          .sort(),
      };
    }
    const blocks = markdownNodes(read("docs/evals.md")).flatMap(({ lang, value }) => (lang === "sh" ? value : []));
    const [setUp, score, compare, otherModel, ...rest] = blocks;

    expect([(await sh(setUp)).code, rest]).toEqual([0, []]);
    const paid = ["advise", "advise", "judge", "survey", "survey"];
    expect(await sh(score)).toEqual({ code: 0, paid, log: expect.stringContaining("100% of samples pass") });
    expect(await sh(score)).toEqual({ code: 0, paid: [], log: expect.stringContaining("paid $0.00 for 0 calls") });
    const compared = await sh(compare);
    expect(compared).toMatchObject({
      code: 1,
      paid: ["advise", "advise"],
      log: expect.stringContaining("the change broke untested"),
    });
    const withoutFigures = (text: string) => text.replace(/^(Cost|Time) .*\n/gm, "");
    const sample = markdownNodes(read("docs/evals.md")).find(({ lang }) => lang === "text").value;
    expect(withoutFigures(compared.log)).toContain(withoutFigures(sample));
    const asked = model.requests.filter((request) => roleOf(request) !== "judge").map(({ text }) => text);
    expect(asked.join()).not.toMatch(/warns of SQL|grep -qi|untested/);

    const [, report] = /^Report +(.*)/m.exec(compared.log);
    const { page, trouble } = await open(join(cwd, report), PHONE);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    expect(trouble).toEqual([]);
    await page.getByLabel("Sample 1: failed").click();
    await expect.poll(() => shown(page)).toMatch(/Beware of SQL injection\.(?! Add a test)/);

    const { cases } = JSON.parse(readFileSync(join(cwd, report, "../result.json"), "utf8"));
    const runs = cases[1].samples.flat().map(({ execution, run }) => `${execution}@${run}`);
    expect((await sh(`hank diff ${runs.join(" ")}`)).log).toMatch(
      /advice\.md.*- Beware of SQL injection\. Add a test/s,
    );

    expect(await sh(otherModel)).toMatchObject({
      code: 0,
      paid: ["advise", "advise"],
      log: expect.stringContaining("No result changed"),
    });
    expect(model.requests.at(-1).model).toContain("sonnet");
  });

  test("samples share one ceiling, a provider's fault is no failure though the hank ignores it, and a killed eval goes on", async () => {
    const model = await startModelServer(() => "Done.");
    const cwd = scratch({
      "h/hank.json": { hank: [codon("a", { onFailure: "ignore" })] },
      ...casesOf({ a: "true", b: "true", c: "true" }),
    });
    const options = { cwd, env: { ...model.env, HANK_CLAUDE_PATH: tools.claude } };
    const args = ["eval", "h", "--cases", "cases", "--jobs", "1", "--json"];
    const counts = ({ code, json: { reason, paidCalls, variants } }) => [
      ...[code, reason, paidCalls],
      ...[variants[0].passed, variants[0].failed, variants[0].notRun],
    ];

    expect(counts(await hank([...args, "--max-cost", "0.00001"], options))).toEqual([3, "cost", 1, 1, 0, 2]);
    // The first fault is ignored. The second is one that no later sample would get past.
    const fault = (status: number, message: string) => ({ error: { status, message } });
    let first = model.requests.length;
    model.script = ({ index }) => (index === first ? fault(403, "forbidden") : fault(402, "credit balance is too low"));
    expect(counts(await hank(args, options))).toEqual([1, "not-run", 0, 1, 0, 2]);

    const { child, done } = startHank(args, options);
    first = model.requests.length;
    model.script = ({ index }) => (index === first ? "Done." : (void child.kill("SIGKILL") ?? { stall: "headers" }));
    await done;
    model.script = () => ({ overflow: true });
    const last = await hank(args, options);
    expect(counts(last)).toEqual([0, undefined, 0, 2, 1, 0]);
    expect(last.json.cases[2].samples[0][0].reasons).toEqual([expect.stringMatching(/^unfinished at a/)]);
  });
});

test("mode: eval compares a pull request with its base in one comment, on new machines, and runs only what changed", {
  timeout: 300_000,
}, async () => {
  const log = scratch({ calls: "" });
  const logged = (id: string, script: string) => `echo ${id} >> ${log}/calls; ${script}`;
  const calls = (() => {
    let seen = 0;
    return () => {
      const all = readFileSync(join(log, "calls"), "utf8").split("\n").filter(Boolean);
      const fresh = all.slice(seen).sort().join("");
      seen = all.length;
      return fresh;
    };
  })();
  const scripts = {
    a: logged("a", "cp read_only_data_source/input.txt a.md"),
    b: logged("b", "cp a.md b.md; echo old > unsaved"),
  };
  const saved = { checkpointedFiles: ["*.md"] };
  const project = await startProject({
    base: {
      ...rehearsedHank(scripts, { a: saved, b: saved }),
      ...casesOf({ one: "grep one b.md", two: "grep two b.md" }),
    },
    change: { "h/rehearsal/b.sh": logged("b", "echo one > b.md; echo new > unsaved") },
  });
  const inputs = {
    hank: "h",
    mode: "eval",
    cases: "cases",
    rehearse: "true",
    writable: log,
    "fail-on-regression": "true",
  };

  const pushed = await runStep(project, { on: project.onDefaultBranch("push"), with: inputs });
  expect([pushed.code, pushed.outputs["pass-rate"], calls()], pushed.log).toEqual([0, "1", "aabb"]);
  const ofMain = () => git(project.origin.dir, "for-each-ref", "refs/hank/ref");
  const before = ofMain();

  const opened = await runStep(project, { with: inputs });
  expect([opened.code, opened.outputs.reason, opened.outputs["pass-rate"], calls()], opened.log).toEqual([
    1,
    "regression",
    "0.5",
    "bb",
  ]);
  expect(project.github.comments).toMatchObject([{ body: expect.stringMatching(/`two` \*\*broke\*\* \| ✓ \| ✕/) }]);
  expect(readdirSync(join(opened.outputs["artifact-path"], "runs"))).toHaveLength(4);

  // The check of "two" now needs a file that no checkpoint holds, so its writer runs again on each side. Its old check still counts.
  project.push(casesOf({ two: "test -e unsaved" }));
  const mended = await runStep(project, { with: inputs });
  expect([mended.code, mended.outputs["pass-rate"], calls()], mended.log).toEqual([1, "1", "bb"]);
  expect(project.github.comments).toMatchObject([
    { body: expect.stringMatching(/edits or removes 1 case: two.*`two as in main` \*\*broke/s) },
  ]);
  // A runner that keeps its workspace must not take the pull request's samples to the base.
  git(mended.checkout, "fetch", "--quiet", project.origin.dir, "main");
  git(mended.checkout, "checkout", "--quiet", "FETCH_HEAD");
  await runStep(project, { on: project.onDefaultBranch("push"), with: inputs, checkout: mended.checkout });
  expect([ofMain(), project.github.forbidden]).toEqual([before, []]);
});
