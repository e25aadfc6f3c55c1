import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bundle } from "../../support/cli.js";
import { scratch } from "../../support/files.js";
import { codon, command } from "../../support/hanks.js";
import { lacks, tools } from "../../support/tools.js";
import { cargo, go, gradle, maven } from "./compiled.js";
import { HOST, installed, LOGIN, oldBubblewrap, stampsIn, startJob, type ToolchainProject } from "./job.js";
import { npm, playwright, pnpm10, pnpm12, yarn } from "./node.js";
import { pip, poetry, pytest, uv } from "./python.js";

/** `npm run toolchains` installs the programs for all of them, and a bubblewrap that is sure to have overlays. */
const isAll = process.env.HANK_TEST_MODE === "toolchains";
const others = { pnpm10, pnpm12, yarn, playwright, pytest, uv, poetry, cargo, go, maven, gradle };
const projects = Object.entries({ npm, pip, ...(isAll && others) });
const programs = isAll ? [installed("toolchains/bin")] : [];

/** Only `add` has a network. The last codon's agent breaks the code. */
function hankFor({ test: verify, add, use, code }: ToolchainProject, home: string): string {
  // The brackets keep the search from finding itself.
  const login = `'${LOGIN.replace("4", "[4]")}'`;
  const hank = [
    codon("logins", {
      rigSetup: [command(`! { env | grep ${login}; grep -rls ${login} ${home} /run/hank; } | grep .`)],
    }),
    codon("test"),
    codon("add", { rigSetup: [command(add)] }),
    codon("use", { rigSetup: [command(use)] }),
    codon("break"),
  ];
  const expects = { verify, maxAttempts: 1 };
  return scratch({
    "hank.json": { hank },
    "hank.ci.json": { version: 1, steps: { test: { expects }, add: { network: [HOST] }, break: { expects } } },
    "rehearsal/break.sh": `sed -i 's/a + b/a - b/' ${code}`,
  });
}

describe.skipIf(lacks("bubblewrap"))("what an earlier step installed", { timeout: 900_000 }, () => {
  test.each(projects)("with %s is found, can be added to, and tests the agent's copy", async (name, project) => {
    const { home, env, run } = await startJob(project, programs);
    const before = stampsIn(home);
    const withoutOverlays = { PATH: `${oldBubblewrap(tools.bubblewrap)}:${env.PATH}` };
    for (const path of isAll ? [{}, withoutOverlays] : [name === "npm" ? withoutOverlays : {}]) {
      const flags = ["--rehearse", "--workspace", "repo", "--json", "--execution", join(scratch(), "run")];
      const { stdout, stderr } = await run([process.execPath, bundle, "run", hankFor(project, home), ...flags], path);

      const { codons, message, isolation } = JSON.parse(stdout || "{}");
      expect(
        codons?.map(({ status }) => status),
        stderr,
      ).toEqual([...Array(4).fill("completed"), "failed"]);
      expect([isolation, message]).toEqual(["bubblewrap", expect.stringContaining("WRONG SUM")]);
      expect(stderr).not.toContain("network refused");
      expect(stampsIn(home)).toEqual(before);
    }
  });

  test.each([
    ["-e .", ["--isolation", "off"], /checks would test the checkout .*app\.pth is an editable install/],
    [".", [], /checks would test the code that was installed as .*app-1\.0\.dist-info/],
  ])("by pip install %s is refused with %j, and the rig in the remedy mends that", async (what, more, message) => {
    const { run } = await startJob({ ...pip, install: pip.install.replace("-e .", what) }, programs);
    const flags = ["--rehearse", "--workspace", "repo", "--json", "-e", scratch(), ...more];
    const expects = { verify: `TMPDIR=~ ${pip.test}`, maxAttempts: 1 };
    const runWith = async (...rigSetup) => {
      const hank = scratch({
        "hank.json": { hank: [codon("break", { rigSetup })] },
        "hank.ci.json": { version: 1, network: [HOST], steps: { break: { expects } } },
        "rehearsal/break.sh": `sed -i 's/a + b/a - b/' ${pip.code}`,
      });
      return JSON.parse((await run([process.execPath, bundle, "run", hank, ...flags])).stdout);
    };

    const refused = await runWith();

    expect(refused.message).toMatch(message);
    const [, rig] = /such as `(.+)`/.exec(refused.remedy) ?? [];
    expect((await runWith(command(rig))).message).toContain("WRONG SUM");
  });
});
