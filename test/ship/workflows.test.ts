import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { recipe, runAct } from "../support/act.js";
import { hank } from "../support/cli.js";
import { readTree, scratch } from "../support/files.js";
import { shippedHank, startProject } from "../support/project.js";
import { lacks, tools } from "../support/tools.js";
import { filesLike, markdownNodes, read } from "./repository.js";

type Workflow = [origin: string, text: string];

const isWorkflow = ([, text]: Workflow) => /^jobs:/m.test(text);
const blocksOf = (path: string) =>
  markdownNodes(read(path))
    .flatMap((node): Workflow[] =>
      node.type === "code" ? [[`${path}:${node.position?.start.line}`, `${node.value}\n`]] : [],
    )
    .filter(isWorkflow);

const files = filesLike("**/*.{yml,yaml}")
  .map((path): Workflow => [path, read(path)])
  .filter(isWorkflow);
const documented = filesLike("*.md", "docs/**/*.md", "hanks/*/README.md").flatMap(blocksOf);
const recipes = blocksOf("docs/recipes.md");

/** As a local action, ours has its inputs and outputs checked too. */
function actionlint(workflows: Workflow[]) {
  const placed = workflows.map(([origin, text]) => [
    origin.startsWith(".github/workflows/") ? origin : `.github/workflows/${origin.replace(/\W/g, "-")}.yml`,
    text.replaceAll("OWNER/hank-action@v2", "./"),
  ]);
  const cwd = scratch({ ...Object.fromEntries(placed), "action.yml": read("action.yml"), ".git/HEAD": "" });
  // Its optional helpers would make the result depend on the machine.
  const { status, stdout, stderr } = spawnSync(tools.actionlint, ["-shellcheck=", "-pyflakes="], {
    cwd,
    encoding: "utf8",
  });
  return { status, output: stdout + stderr };
}

describe.skipIf(lacks("actionlint"))("actionlint", () => {
  test("passes every workflow in the repository and the docs", () => {
    expect(files.map(([path]) => path)).toContain(".github/workflows/ci.yml");
    expect(actionlint([...files, ...documented])).toEqual({ status: 0, output: "" });
  });

  test("passes the workflow that hank init writes", async () => {
    const cwd = scratch();
    await hank(["init"], { cwd });
    const written = Object.entries(readTree(cwd)).filter(isWorkflow);

    expect(written).toHaveLength(1);
    expect(actionlint(written)).toEqual({ status: 0, output: "" });
  });

  test("refuses an input or an output that action.yml lacks", () => {
    const text = read("hanks/pr-review/matrix.yml")
      .replace("mode:", "mde:")
      .replace("hank.outputs.matrix", "hank.outputs.mtrix");

    const { output } = actionlint([["typos", text]]);

    expect(output).toContain('input "mde" is not defined');
    expect(output).toContain('property "mtrix" is not defined');
  });
});

test("CI runs on the oldest Node that we support, and on the image that the recipes use", () => {
  const { include } = parse(read(".github/workflows/ci.yml")).jobs.ci.strategy.matrix;
  expect(include).toMatchObject([{ node: 20 }, { os: "ubuntu-latest" }]);
});

test("the recipes and hank init are safe by default, and set nothing for it", async () => {
  const cwd = scratch();
  await hank(["init"], { cwd });
  for (const [origin, text] of [...documented, ...Object.entries(readTree(cwd)).filter(isWorkflow)]) {
    const inputs = Object.values<{ steps: { uses?: string; with?: Record<string, unknown> }[] }>(parse(text).jobs)
      .flatMap(({ steps }) => steps)
      .flatMap((step) => (step.uses?.startsWith("OWNER/") ? Object.keys(step.with ?? {}) : []));
    expect(
      inputs.filter((name) => /^(checkpoint-prefix|isolation|network)$/.test(name)),
      origin,
    ).toEqual([]);
  }
});

test("the clean-up recipe needs no pull_request_target, which GitHub may block, and sweeps up on a schedule", () => {
  const closed = { types: ["closed"] };
  const { on } = parse(recipe("Clean up checkpoints"));
  expect(on).toEqual({ pull_request: closed, issues: closed, schedule: [expect.anything()] });
});

test("each workflow that ships with a hank is a recipe, to the letter", () => {
  const shipped = files.filter(([path]) => path.startsWith("hanks/"));

  expect(shipped).not.toEqual([]);
  for (const [path, text] of shipped) {
    expect(recipes.find(([, recipe]) => parse(recipe).name === parse(text).name)?.[1], path).toBe(text);
  }
});

test("but for the README's example, complete workflows stand only in the recipes, and none twice", () => {
  const jobs = documented.map(([, text]) => JSON.stringify(parse(text).jobs));

  expect(documented.map(([origin]) => origin).filter((origin) => !/^(README|docs\/recipes)\.md/.test(origin))).toEqual(
    [],
  );
  expect(new Set(jobs).size).toBe(jobs.length);
});

test.for([...files.filter(([path]) => path.startsWith(".github/")), ...recipes])(
  "%s states its permissions and concurrency, and pins other actions by commit",
  ([, text]) => {
    const { permissions, concurrency, jobs } = parse(text);
    const actions = [...text.matchAll(/\buses: (\S+)/g)].map(([, action]) => action);

    expect(permissions).toHaveProperty("contents");
    expect(Object.values<{ concurrency?: unknown }>(jobs).every((job) => concurrency ?? job.concurrency)).toBe(true);
    expect(actions.filter((action) => !/^OWNER\/hank-action@v2$|^\.\/|@[0-9a-f]{40}$/.test(action))).toEqual([]);
  },
);

describe.skipIf(lacks("act"))("under act, the recipe", () => {
  /** Where the recipe would call a model, this rehearses. */
  function rehearsed(name: string) {
    const text = recipe(name);
    return text.includes("ANTHROPIC_API_KEY") ? text.replace(/( +)hank: .*/, "$&\n$1rehearse: true") : text;
  }

  test("for validation annotates a broken hank, and fails", async () => {
    const project = await startProject({ base: shippedHank("revise-loop"), change: { "hanks/new/hank.json": "{" } });

    const { code, log } = await runAct(project, { workflow: rehearsed("Validate hanks") });

    expect(log).toMatch(/::error \S*file=hanks\/new\/hank.json,/);
    expect(code).toBe(1);
  });

  test("for a rehearsal uploads the results, and writes nothing to the repository", async () => {
    const project = await startProject({ base: shippedHank("supplier-eval") });

    const { code, log, artifacts } = await runAct(project, { workflow: rehearsed("Rehearse") });

    expect(code, log).toBe(0);
    expect(Object.values(artifacts).flatMap(Object.keys)).toContainEqual(expect.stringMatching(/award-brief\.md$/));
    expect([...project.checkpointRefs(), ...project.github.comments]).toEqual([]);
  });

  test("for a nightly run saves its checkpoints under the branch's name", async () => {
    const project = await startProject({ base: shippedHank("supplier-eval") });

    const { code, log } = await runAct(project, {
      workflow: rehearsed("Nightly"),
      on: project.onDefaultBranch("schedule"),
    });

    expect(code, log).toBe(0);
    expect(project.checkpointRefs()).toEqual([expect.stringContaining("refs/hank/ref/")]);
  });

  test.skipIf(lacks("bubblewrap"))(
    "for a review comments, and the one for cleaning up deletes its branch",
    async () => {
      const project = await startProject({ base: { "README.md": "" } });

      const review = await runAct(project, { workflow: rehearsed("Review") });
      expect(review.code, review.log).toBe(0);
      expect([project.github.comments.length, project.checkpointRefs().length]).toEqual([1, 1]);

      project.pullRequest.state = "closed";
      const on = project.onPullRequest("pull_request", "closed");
      const cleanup = await runAct(project, { workflow: rehearsed("Clean up checkpoints"), on });
      expect(cleanup.code, cleanup.log).toBe(0);
      expect(project.checkpointRefs()).toEqual([]);
    },
  );
});
