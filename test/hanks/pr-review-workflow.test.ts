import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ACTION, runAct } from "../support/act.js";
import { repoRoot } from "../support/files.js";
import { JOB_BOT } from "../support/github-server.js";
import { startModelServer } from "../support/model-server.js";
import { startProject } from "../support/project.js";
import { scriptedReviewer } from "../support/scripted-reviewer.mjs";
import { lacks, tools } from "../support/tools.js";

const [, pasted] = /^```yaml\n(.*?)^```$/ms.exec(readFileSync(join(repoRoot, "README.md"), "utf8"));
const workflow = pasted.replace("OWNER/hank-action@v1", ACTION);

test.skipIf(lacks("act", "claude"))(
  "under act, the README's workflow posts a thread once, follows it, resolves it when mended, and heeds a dismissal",
  { timeout: 600_000 },
  async () => {
    const paid: string[] = [];
    const model = await startModelServer(scriptedReviewer(paid));
    const source = (...lines: string[]) => ({ "sum.js": `${lines.join("\n")}\n` });
    const [sum, log] = ["export const sum = (a, b) => a - b; // BUG", "console.log(sum); // BUG"];
    const project = await startProject({ base: { "README.md": "# Demo\n" }, change: source(sum, log) });
    const { github } = project;

    /** The comment's heading, then each thread's line and who has resolved it. */
    async function review() {
      const env = { ANTHROPIC_BASE_URL: model.env.ANTHROPIC_BASE_URL, HANK_CLAUDE_PATH: tools.claude };
      const run = await runAct(project, { workflow, env, secrets: { ANTHROPIC_API_KEY: model.key } });
      expect(run.code, run.log).toBe(0);
      const threads = github.threads.map((thread) => [github.lineNow(thread), thread.resolvedBy]);
      return [github.comments[0].body.split("\n")[1], ...threads];
    }

    expect(await review()).toEqual(["## ❌ pr-review: 2 errors", [1, undefined], [2, undefined]]);
    expect(github.threads[1].comments[0].body).toContain("```suggestion\nconsole.log(sum);\n```");

    project.push(source("// Adds.", "", sum, log));
    expect(await review()).toEqual(["## ❌ pr-review: 2 errors", [3, undefined], [4, undefined]]);
    expect(github.comments[0].body).toContain(`/blob/${project.pullRequest.head.sha}/sum.js#L3)`);

    project.push(source("// Adds.", "", "export const sum = (a, b) => a + b;", log));
    expect(await review()).toEqual(["## ❌ pr-review: 1 error", [null, JOB_BOT.login], [4, undefined]]);

    github.threads[1].resolvedBy = "maintainer";
    paid.length = 0;
    expect((await review())[0]).toBe("## ✅ pr-review: No findings");
    expect(paid).toEqual(["synthesise"]);
    expect(model.requests.at(-1)?.toolResults.join()).toMatch(/# Dismissed findings.*console\.log\(sum\)/s);

    project.push(source("export const sum = (a, b) => a + b;", log));
    expect(await review()).toEqual(["## ✅ pr-review: No findings", [null, JOB_BOT.login], [2, "maintainer"]]);

    expect(github.comments[0].body).toContain("1 dismissed finding");
    expect([github.reviews.length, github.comments.length, github.forbidden]).toEqual([1, 1, []]);
    expect(github.statuses.at(-1)).toMatchObject({ state: "success", description: "No findings" });
  },
);
