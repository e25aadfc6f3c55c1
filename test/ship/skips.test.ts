import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repoRoot, scratch } from "../support/files.js";

/** Runs one test file as `npm test` would, on a machine that has no Chromium. */
function runSuite(body: string, env: Record<string, string> = {}) {
  const imports = `import { describe, test } from "vitest";
    import { lacks } from ${JSON.stringify(join(repoRoot, "test/support/tools.ts"))};`;
  const cwd = scratch({ "a.test.ts": `${imports}\ntest("passes", () => {});\n${body}` });
  symlinkSync(join(repoRoot, "node_modules"), join(cwd, "node_modules"));
  const reporters = ["--reporter=default", `--reporter=${join(repoRoot, "scripts/skip-reporter.mjs")}`];
  return spawnSync(join(cwd, "node_modules/.bin/vitest"), ["run", "--no-cache", ...reporters], {
    cwd,
    env: { PATH: process.env.PATH, CHROMIUM_PATH: join(cwd, "none"), ...env },
    encoding: "utf8",
  });
}

const IN_CI = { HANK_TEST_REQUIRE_TOOLS: "1" };
const NEEDS_CHROMIUM = 'test.skipIf(lacks("chromium"))("a", () => {});';

test("a missing program skips its tests loudly, with the command to get it", () => {
  const { status, stderr } = runSuite(NEEDS_CHROMIUM);

  expect(status).toBe(0);
  expect(stderr).toMatch(/SKIPPING TESTS: .*apt-get install chromium.*SKIPPED TESTS:\n {2}1 in a\.test\.ts/s);
});

test("in CI, a missing program fails the run", () => {
  expect(runSuite(NEEDS_CHROMIUM, IN_CI)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("apt-get install"),
  });
});

test("in CI, so does every other kind of skip", () => {
  const body = `test.skip("a", () => {});
    test.todo("b");
    test.runIf(false)("c", () => {});
    test("d", ({ skip }) => skip());
    describe.skip("e", () => test("f", () => {}));`;

  expect(runSuite(body, IN_CI)).toMatchObject({ status: 1, stderr: expect.stringContaining("5 in a.test.ts") });
  expect(runSuite("", IN_CI).status).toBe(0);
});
