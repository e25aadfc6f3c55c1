import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ACTION, runAct } from "../support/act.js";
import { activityOn } from "../support/activity.js";
import { repoRoot } from "../support/files.js";
import { JOB_BOT } from "../support/github-server.js";
import { startModelServer } from "../support/model-server.js";
import { startProject, type Trigger } from "../support/project.js";
import { scriptedReviewer } from "../support/scripted-reviewer.mjs";
import { lacks, tools } from "../support/tools.js";

const [, pasted] = /^```yaml\n(.*?)^```$/ms.exec(readFileSync(join(repoRoot, "README.md"), "utf8"));
const workflow = pasted.replace("OWNER/hank-action@v2", ACTION);

test.skipIf(lacks("act", "claude"))(
  "under act, the README's workflow takes a review through a lapse, an answer, a withdrawal, a fix and a lesson",
  { timeout: 900_000 },
  async () => {
    const sessions: string[] = [];
    const reviewer = scriptedReviewer(sessions);
    const model = await startModelServer(reviewer);
    const source = (...lines: string[]) => ({ "sum.js": `${lines.join("\n")}\n` });
    const [sum, log] = ["export const sum = (a, b) => a - b; // BUG", "console.log(sum); // BUG"];
    const project = await startProject({
      base: { ".gitattributes": "dist/** linguist-generated\n" },
      change: { ...source(sum, log), "dist/sum.js": `${sum}\n` },
    });
    const { github } = project;
    const { onReview, look, commitTo } = activityOn(project);
    const reply = (thread: number, text: string) => onReview(github.reply(github.threads[thread], "maintainer", text));
    const saidIn = (thread: number) => github.threads[thread].comments.map(({ body }) => body);

    /** The status, who has resolved each thread, and the sessions that were paid for. */
    async function job(on?: Trigger) {
      const env = { ANTHROPIC_BASE_URL: model.env.ANTHROPIC_BASE_URL, HANK_CLAUDE_PATH: tools.claude };
      const run = await runAct(project, { on, workflow, env, secrets: { ANTHROPIC_API_KEY: model.key } });
      expect(run.code, run.log).toBe(0);
      const resolvers = github.threads.map(({ resolvedBy }) => resolvedBy ?? "open");
      return [github.statuses.at(-1).description, resolvers.join(), sessions.splice(0).join()];
    }

    expect(await job()).toEqual(["2 errors", "open,open", "review"]);
    expect(github.posted()[0].body).toMatch(/The change adds sums.*Left out: `dist\/sum\.js` \(generated\)/s);
    expect(saidIn(1)[0]).toContain("```suggestion\nconsole.log(sum);\n```");

    // The reviewer finds nothing and gives no status, and the second opinion settles nothing either.
    model.script = (request) => {
      const { write, ...rest } = reviewer(request);
      if (!write) return rest.tools ? rest : "Done.";
      const lapse = write.path === "opinion.json" ? [{ id: "none", message: "Hm." }] : { findings: [] };
      return { write: { ...write, content: JSON.stringify(lapse) } };
    };
    project.push(source("// Adds.", sum, log));
    expect(await job()).toEqual(["2 errors", "open,open", "review,second-opinion"]);
    model.script = reviewer;

    expect((await job(reply(0, "Why is this wrong?"))).slice(0, 2)).toEqual(["2 errors", "open,open"]);
    expect(saidIn(0).at(-1)).toContain("Here is why");

    const withdrawn = await job(reply(1, "We log this on purpose."));
    expect(withdrawn).toEqual(["1 error", `open,${JOB_BOT.login}`, "second-opinion"]);
    expect(saidIn(1).join()).toContain("You are right");

    project.push(source("// Adds.", "export const sum = (a, b) => a + b;", log));
    expect(await job()).toEqual(["No findings", `${JOB_BOT.login},${JOB_BOT.login}`, "review"]);
    expect(saidIn(0).join()).toContain("It is mended");

    expect((await job(project.onComment("maintainer", "/hank remember Logging a function is fine here.")))[2]).toBe("");
    expect([github.reviews.length, github.posted().length, github.forbidden]).toEqual([1, 1, []]);
    expect(model.requests.at(-1).system).not.toContain("Logging a function");

    // A person merges the lesson, and opens another pull request.
    look("update-ref", "refs/heads/main", "hank-change/lessons");
    look("branch", "another", "main");
    const sha = commitTo("another", { "more.js": "more();\n" });
    look("update-ref", "refs/pull/99/head", sha);
    const { head, base } = project.pullRequest;
    const refs = { head: { ...head, ref: "another", sha }, base: { ...base, sha: look("rev-parse", "main") } };
    github.pulls.set(99, { ...project.pullRequest, number: 99, ...refs });
    const payload = {
      action: "opened",
      number: 99,
      pull_request: github.pulls.get(99),
      sender: project.pullRequest.user,
    };

    const next = await job({
      ...project.onDefaultBranch("pull_request", payload),
      ref: "refs/pull/99/merge",
      commit: sha,
    });

    expect([next[0], next[2]]).toEqual(["No findings", "review"]);
    expect(model.requests.at(-1).system).toMatch(/Follow REVIEW\.md.*Logging a function is fine here\./s);
  },
);
