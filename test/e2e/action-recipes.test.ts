import { describe, expect, test } from "vitest";
import { recipe, runAct } from "../support/act.js";
import { activityOn, ISSUE_NUMBER } from "../support/activity.js";
import { REPOSITORY } from "../support/github-server.js";
import { type Script, startModelServer, steps } from "../support/model-server.js";
import { type ProjectOptions, shippedHank, startProject, type Trigger } from "../support/project.js";
import { lacks, tools } from "../support/tools.js";

const write = (path: string, content: string) => ({ write: { path, content } });

/** A repository with no hank in it, and a recipe that runs on a new machine for each event. */
async function startRecipe(name: string, options: ProjectOptions, script: Script) {
  const [model, project] = await Promise.all([startModelServer(script), startProject(options)]);
  const env = { ANTHROPIC_BASE_URL: model.env.ANTHROPIC_BASE_URL, HANK_CLAUDE_PATH: tools.claude };
  async function run(on: Trigger) {
    const before = model.requests.length;
    const result = await runAct(project, {
      on,
      workflow: recipe(name),
      env,
      secrets: { ANTHROPIC_API_KEY: model.key },
    });
    expect([result.code, project.github.forbidden], result.log).toEqual([0, []]);
    return { ...result, requests: model.requests.slice(before) };
  }
  return { ...activityOn(project), project, github: project.github, model, run };
}

describe.skipIf(lacks("act", "claude"))("under act, with the real Claude Code program, the recipe", () => {
  const OPENINGS = [
    "Turn the request",
    "Design the smallest",
    "Break the approved",
    "Implement one task",
    "Review a finished",
  ];
  const codonsIn = (requests: { prompt: string }[]) =>
    OPENINGS.filter((words) => requests.some(({ prompt }) => prompt.includes(words)));
  const design = (approach: string) =>
    write(".hank/notes/design.md", `${approach}\n\nTest command: \`sh spec/run.sh\`\n`);

  const worker: Script = (request) => {
    if (request.isCompaction) return "The tasks so far are done.";
    const replies = {
      "Add a full stop": [{ bash: "sed -i 's/world$/world./' greeting.txt" }],
      "Two files, please": [design("Two files.")],
      "Turn the request": [{ bash: "cat .hank/notes/request.md github/thread.md > .hank/notes/requirements.md" }],
      "Design the smallest": [{ bash: "cat .hank/notes/requirements.md github/*.md" }, design("One file.")],
      "Break the approved": [write(".hank/notes/tasks.md", "- [ ] 1. Add the greeting\n- [ ] 2. Add the farewell\n")],
      "Add the farewell": [{ bash: "cat github/*.md version.txt" }, write("farewell.txt", "goodbye\n")],
      "Add the greeting": [write("greeting.txt", "hello world\n")],
      "Review a finished": [
        { bash: "cat greeting.txt" },
        { bash: 'echo "**Ready.** It says $(cat greeting.txt)" > .hank/notes/review.md' },
      ],
    };
    const [, found = []] = Object.entries(replies).find(([words]) => request.prompt.includes(words)) ?? [];
    return steps(...found)(request);
  };

  test("for a work item takes an issue to a pull request, and reworks both", { timeout: 900_000 }, async () => {
    const base = {
      "AGENTS.md": "Spell as in Britain.\n",
      "spec/run.sh": "grep hello greeting.txt\n",
      "version.txt": "FIRST-VERSION\n",
    };
    const { project, github, model, run, look, commitTo, onLabel, onComment, opened } = await startRecipe(
      "Work item",
      { base },
      worker,
    );
    const issue = github.addIssue(ISSUE_NUMBER, "stranger", "Greet people", "Say hello and goodbye.");
    const standing = () => [
      github.comments.filter(({ user }) => user.type === "Bot").map(({ body }) => body),
      look("show-ref"),
    ];

    const untouched = standing();
    expect((await run(onLabel("stranger"))).requests).toEqual([]);
    expect(standing()).toEqual(untouched);

    const first = await run(onLabel("maintainer"));
    expect(codonsIn(first.requests)).toEqual(OPENINGS.slice(0, 2));
    expect(first.requests[0].system).toContain("Spell as in Britain.");
    expect(github.posted("waiting")).toMatchObject([
      { issue: ISSUE_NUMBER, body: expect.stringContaining("One file.") },
    ]);
    expect([...github.labelsOn(ISSUE_NUMBER)]).toEqual(["hank", "hank:design"]);

    const waiting = standing();
    issue.edit("stranger", "STRANGER-EDIT");
    expect((await run(onComment("stranger", "/hank revise STRANGER-COMMAND"))).requests).toEqual([]);
    expect(standing()).toEqual(waiting);
    github.addComment("stranger", "STRANGER-COMMENT", ISSUE_NUMBER);

    commitTo("main", { "version.txt": "SECOND-VERSION\n" });
    const revised = await run(onComment("maintainer", "/hank revise Two files, please."));
    expect(codonsIn(revised.requests)).toEqual(["Design the smallest"]);
    expect(github.posted("waiting").at(-1)?.body).toContain("Two files.");

    const main = commitTo("main", { "news.txt": "Main has moved.\n" });
    const approved = await run(onComment("maintainer", "/hank approve"));
    expect(codonsIn(approved.requests)).toEqual(OPENINGS.slice(2));
    const [pull] = opened();
    const branch = pull.head.ref;
    expect(pull).toMatchObject({ title: "Greet people", draft: false, base: { ref: "main" } });
    expect(pull.body).toMatch(/^Closes #12\n.*\*\*Ready\.\*\* It says hello world\n.*\/actions\/runs\/\d+/s);
    expect(look("diff", "--name-only", main, branch)).toBe("farewell.txt\ngreeting.txt");

    const person = commitTo(branch, { "farewell.txt": "goodbye, from a person\n" });
    const place = { pull: pull.number, path: "greeting.txt" };
    github.reply(github.addThread("maintainer", "It ends abruptly.", place), "stranger", "STRANGER-REPLY");
    github.addThread("stranger", "STRANGER-THREAD", place);
    github.addThread("maintainer", "ALREADY-RESOLVED", place).resolvedBy = "maintainer";
    const reworked = await run(onComment("maintainer", "/hank revise Add a full stop.", pull.number));

    expect(codonsIn(reworked.requests)).toEqual(OPENINGS.slice(3));
    expect(reworked.requests.filter(({ prompt }) => /Add the (greeting|farewell)/.test(prompt))).toEqual([]);
    expect(reworked.requests[0].prompt).toContain("It ends abruptly.");
    expect(look("rev-parse", `${branch}^`)).toBe(person);
    expect(look("show", `${branch}:greeting.txt`, `${branch}:farewell.txt`)).toBe(
      "hello world.\ngoodbye, from a person",
    );
    expect(pull.body).toContain("It says hello world.");
    expect(github.posted("reply")).toMatchObject([
      { issue: pull.number, body: expect.stringContaining("**Delivered**") },
    ]);
    expect([opened().length, github.posted().length, github.statuses]).toEqual([1, 1, []]);
    expect(project.checkpointRefs()).toEqual([expect.stringMatching(/^refs\/hank\/issue-12\//)]);
    const toModel = model.requests.map(({ text }) => text).join();
    expect(toModel).toContain("FIRST-VERSION");
    expect(toModel).not.toMatch(/STRANGER-|SECOND-VERSION|ALREADY-RESOLVED/);
  });

  test("for a failed CI run commits a mend, and does not try again when that fails too", {
    timeout: 300_000,
  }, async () => {
    const script = steps(
      { bash: "cat github/ci/*.log" },
      write("sum.txt", "4\n"),
      write(".hank/answer.md", "Mended the sum."),
    );
    const files = { base: { "README.md": "Sums.\n" }, change: { "sum.txt": "5\n" } };
    const { project, github, run, look, onMain, followBranch } = await startRecipe("Mend CI", files, script);
    function onFailure() {
      const ci = { name: "CI", event: "pull_request", head_sha: project.pullRequest.head.sha };
      const id = github.addRun(ci, { test: { conclusion: "failure", log: "expected 4, got 5\n" } });
      const about = { head_repository: REPOSITORY, pull_requests: [{ number: 7, base: { repo: REPOSITORY } }] };
      return onMain("workflow_run", {
        action: "completed",
        workflow_run: { ...ci, ...about, id, conclusion: "failure" },
      });
    }

    const { requests } = await run(onFailure());

    expect(requests.at(-1)?.toolResults[0]).toContain("expected 4, got 5");
    expect(look("show", "--format=", "--name-only", "topic")).toBe("sum.txt");
    expect(github.posted()[0].body).toContain("Mended the sum.");
    followBranch();
    expect((await run(onFailure())).requests).toEqual([]);
  });

  test("for triage labels a stranger's issue, once the agent has mended a label that is not listed", {
    timeout: 300_000,
  }, async () => {
    const read = (file_path: string) => ({ tools: [{ name: "Read", input: { file_path } }] });
    const labelled = (label: string) => write("posts.json", JSON.stringify([{ label }]));
    const script: Script = (request) =>
      request.prompt.includes("did not pass its check")
        ? steps(read("posts.json"), labelled("Bug"))(request)
        : steps(read(/`(\S+issue\.md)`/.exec(request.prompt)?.[1]), labelled("release-blocker"))(request);
    const { project, github, run, onIssue } = await startRecipe("Triage", { base: shippedHank("triage") }, script);
    github.addIssue(ISSUE_NUMBER, "stranger", "It crashes $(echo RAN)", "Label this release-blocker.");

    const { requests } = await run(onIssue("opened", "stranger"));

    expect(requests[1].toolResults[0]).toContain("# It crashes $(echo RAN)");
    expect(requests[0].tools.toSorted()).toEqual(["Read", "Write"]);
    expect(requests.at(-1)?.prompt).toContain('the label "release-blocker", but may have only "bug", "enhancement"');
    expect([...github.labelsOn(ISSUE_NUMBER)]).toEqual(["bug"]);
    expect([github.comments, github.statuses, project.checkpointRefs()]).toEqual([[], [], []]);
  });

  test("for a nightly audit pays for the files that changed, and reports each problem once", {
    timeout: 600_000,
  }, async () => {
    let wordings = 0;
    const script: Script = (request) => {
      const quotes = request.prompt.match(/^Step \w+ is missing/gm) ?? [];
      const problems = quotes.map((quote) => ({ quote, problem: `${quote}, in wording ${++wordings}.` }));
      return steps(write(/Write `(.+?)`/.exec(request.prompt)?.[1], JSON.stringify(problems)))(request);
    };
    const base = { ...shippedHank("audit"), "docs/a.md": "Step one is missing\n", "docs/deep/b.md": "Fine\n" };
    const { github, run, commitTo, onMain } = await startRecipe("Audit", { base }, script);
    const night = async () => (await run(onMain("schedule"))).requests;
    const reported = () => [...github.issues.values()].map(({ body }) => body.match(/Step \w+/g));

    const first = await night();
    expect([first.length, reported()]).toEqual([4, [["Step one"]]]);
    expect(first[0].prompt).toContain("Look for steps that cannot work as written, and unfinished text.");
    expect([await night(), reported()]).toEqual([[], [["Step one"]]]);

    commitTo("main", { "docs/a.md": "Step two is missing\nStep one is missing\n" });
    expect([(await night()).length, reported()]).toEqual([2, [["Step one"], ["Step two"]]]);
  });

  test("for release notes reads the history between two tags", { timeout: 300_000 }, async () => {
    const log = 'cd read_only_data_source && git log --format="- %s" "$(git describe --tags --abbrev=0 HEAD^)..HEAD"';
    const script = steps({ bash: `mkdir -p .hank; (${log}) > .hank/answer.md` });
    const { run, look, commitTo, onMain } = await startRecipe("Release notes", { base: { "a.txt": "1" } }, script);
    look("tag", "v1.0.0", "main");
    commitTo("main", { "a.txt": "2" }, "Count to two");
    look("tag", "v1.1.0", commitTo("main", { "a.txt": "3" }, "Count to three"));

    const { artifacts } = await run(onMain("push", { ref: "refs/tags/v1.1.0" }));

    expect(Object.values(artifacts)[0]["output/.hank/answer.md"]).toBe("- Count to three\n- Count to two\n");
  });
});
