import { expect, test } from "vitest";
import { updateList } from "../../src/github/shared-list.js";
import { assignSuffix, hankUse } from "../../src/github/uses/assign.js";
import { git, scratch } from "../support/files.js";

const LIST = { ref: "refs/hank-uses/s", file: "uses.json", entry: hankUse, subject: "Record" };

/** Each line is `WORKFLOW:JOB EVENT TASK`, and may end in a role or a run's number. Returns a letter for each slug. */
function namesOf(lines: string[], { gone = "", isSlugTaken = false } = {}): string {
  let uses = [];
  const suffixes = [""];
  const letters = lines.map((line, index) => {
    const [place, event, task, more] = line.split(" ");
    const [workflow, job] = place.split(":");
    const scope = /pull_request|command/.test(event) ? "pr" : "ref";
    const [run, role] = Number(more) ? [Number(more)] : [100 + index, more];
    const use = { id: place.replace(/\W/g, ""), scope, event, workflow, job, isListed: true, task, run, role };
    const isGone = (other) => other.workflow === gone && workflow !== gone;
    const assigned = assignSuffix(uses, use, { isGone, isSlugTaken });
    uses = assigned.uses;
    if (!suffixes.includes(assigned.suffix)) suffixes.push(assigned.suffix);
    return "ABCD"[suffixes.indexOf(assigned.suffix)];
  });
  return letters.join("");
}

const [PR, COMMAND, DISPATCH] = ["pull_request", "command", "workflow_dispatch"];

test.each([
  ["two workflows on one event, in either order", "ABBA", ["a:j push x", "b:j push x", "b:j push x", "a:j push x"]],
  ["two jobs of a workflow", "AB", [`a:one ${PR} x`, `a:two ${PR} y`]],
  ["instructions that are edited", "AA", ["a:j push x", "a:j push y"]],
  ["two steps of a job", "ABAB", ["a:j push x 1", "a:j push y 1", "a:j push x 2", "a:j push y 2"]],
  ["other tasks on other events of a branch", "AB", ["a:j push x", "b:j schedule y"]],
  ["a pull request and its base", "AA", ["a:j push x", `b:j ${PR} y`]],
  ["dispatches", "ABAB", [`a:j ${DISPATCH} x`, `a:j ${DISPATCH} y`, `a:j ${DISPATCH} x`, `a:j ${DISPATCH} y`]],
  [
    "a schedule that is also dispatched, and then edited",
    "AAAAB",
    [`a:j ${DISPATCH} x`, "a:j schedule x", "a:j schedule y", `a:j ${DISPATCH} y`, `a:j ${DISPATCH} z`],
  ],
  ["one task that becomes two", "AAAB", ["a:j push x", "b:j schedule x", "a:j push y", "b:j schedule x"]],
  ["each workflow's commands", "ABBA", [`a:j ${PR} x`, `b:j ${PR} x`, `b:j ${COMMAND} x`, `a:j ${COMMAND} x`]],
  ["workflows for commands alone", "ABBA", [`a:j ${PR} x`, `b:j ${PR} y`, `c:j ${COMMAND} y`, `d:j ${COMMAND} z`]],
  ["a command that comes first", "AABB", [`a:j ${COMMAND} x`, `b:j ${PR} y`, `a:j ${PR} x`, `a:j ${COMMAND} x`]],
  [
    "the parts of a matrix",
    "ABBB",
    [`a:j ${PR} x`, `b:split ${PR} x split`, `b:shard ${PR} x follower`, `b:join ${PR} x follower`],
  ],
])("%s are named %s", (_, names, lines) => {
  expect(namesOf(lines)).toBe(names);
});

test("a renamed workflow keeps its name, and nobody inherits another task's pull request", () => {
  expect(namesOf([`old:j ${PR} x`, `new:j ${PR} y`, `old:j ${PR} x`], { gone: "old" })).toBe("AAA");
  expect(namesOf(["old:j push x", "other:j push y", "new:j push x", "other:j push y"], { gone: "old" })).toBe("ABAB");
  expect(namesOf([`a:j ${DISPATCH} x`], { isSlugTaken: true })).toBe("B");
});

test("jobs that start together are all recorded", async () => {
  const url = scratch();
  git(url, "init", "--quiet", "--bare");
  const jobs = ["a", "b", "c", "d", "e"];
  const claim = (job: string) =>
    updateList(LIST, { env: { PATH: process.env.PATH }, remote: { url }, dir: scratch() }, async (uses) => {
      const use = { id: job, scope: "pr", event: PR, workflow: "w", job, isListed: false, task: "", run: 0 };
      return assignSuffix(uses, use, { isGone: () => false }).uses;
    });

  await Promise.all(jobs.map(claim));

  const uses = JSON.parse(git(url, "show", "refs/hank-uses/s:uses.json"));
  expect(uses.map(({ job }) => job).sort()).toEqual(jobs);
  expect(new Set(uses.map(({ suffix }) => suffix)).size).toBe(jobs.length);
});
