import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hank, startHank } from "../support/cli.js";
import { git, readTree, repoRoot, scratch } from "../support/files.js";
import { startGitServer } from "../support/git-server.js";

const FIXTURE = join(repoRoot, "test/fixtures/checkpoints-v1");
const REMOTE = ["--remote", "remote.git", "--branch", "v1"];

/** A machine that has the hank, its data and a remote with the stored branch, but no execution. */
function newMachine() {
  const cwd = scratch();
  for (const dir of ["hank", "data"]) cpSync(join(FIXTURE, dir), join(cwd, dir), { recursive: true });
  git(cwd, "clone", "--bare", join(FIXTURE, "branch.bundle"), "remote.git");
  return {
    cwd,
    remote: (...args: string[]) => git(join(cwd, "remote.git"), ...args),
    command: (...args: string[]) => hank([...args, ...REMOTE], { cwd }),
    run: (...args: string[]) =>
      hank(["run", "hank", "--rehearse", "--data", "data", "-e", "run", "--json", ...REMOTE, ...args], { cwd }),
  };
}

const statuses = ({ codons }: { codons: { status: string }[] }) => codons.map(({ status }) => status);
const times = (count: number, status: string): string[] => Array(count).fill(status);

test("a version 1 branch opens, and resumes without repeating a codon", async () => {
  const { cwd, command, run } = newMachine();
  expect((await command("status", "--json")).json).toMatchObject({ status: "paused", reason: "approval" });
  expect(await command("approve")).toMatchObject({ code: 0 });
  const { code, json } = await run();
  expect([code, statuses(json)]).toEqual([0, [...times(6, "reused"), "completed"]]);
  expect(readTree(join(cwd, "run/output"))).toEqual({
    "outline.md": "tides\n",
    "final.md": "tides\nfrom the rig\ndraft 1\ncheck 0\ncheck 1\nreviewed\n",
  });
});

test("rolling back a loop iteration drops what the next one archived, and the next run goes on from there", async () => {
  const { cwd, remote, command, run } = newMachine();
  const abandoned = remote("rev-parse", "v1");
  expect(await command("rollback", "edit")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("edit#0, edit#1"),
  });
  expect(await command("rollback", "edit#0")).toMatchObject({ code: 0 });

  expect(remote("log", "-1", "--format=%s", "v1^1")).toBe("archive:edit#0 Edit");
  expect(remote("rev-parse", "v1^2")).toBe(abandoned);
  expect(remote("ls-tree", "-r", "v1", "workspace/drafts")).toBe("");
  const first = "rigArchive/revise-0/edit-0/drafts/draft.txt";
  expect(remote("ls-tree", "-r", "--name-only", "v1", "rigArchive")).toBe(first);
  expect(JSON.parse(remote("show", "v1:archive-manifest.json")).entries).toMatchObject([{ archivePath: first }]);

  expect(statuses((await run()).json)).toEqual([...times(2, "reused"), ...times(4, "completed"), "pending"]);
  expect(readdirSync(join(cwd, "run/rigArchive"))).toEqual(["revise-0", "revise-1"]);
  expect(existsSync(join(cwd, "run/agentRoot/drafts"))).toBe(false);
});

test("a local rollback changes the files at once, and the earliest archived version wins", async () => {
  const { cwd, run } = newMachine();
  await run("--start-new");
  expect(await hank(["rollback", "outline", "-e", "run"], { cwd })).toMatchObject({ code: 0 });
  expect(readFileSync(join(cwd, "run/agentRoot/drafts/draft.txt"), "utf8")).toBe("draft 0\n");
  expect(existsSync(join(cwd, "run/agentRoot/review.md"))).toBe(false);
  expect(readTree(join(cwd, "run/rigArchive"))).toEqual({ "revise-1/edit-1/drafts/draft.txt": "draft 1\n" });
});

test("a branch with someone's own commit is refused, and --start-new keeps that commit", async () => {
  const { remote, run } = newMachine();
  const foreign = remote("commit-tree", "-m", "Fix a typo", "-p", "v1", "v1^{tree}");
  remote("update-ref", "refs/heads/v1", foreign);
  const refused = await run();
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/not made by hank.*--start-new/s) });
  expect(refused.stderr).not.toMatch(/^\s+at /m);
  expect(remote("rev-parse", "v1")).toBe(foreign);

  expect(statuses((await run("--start-new")).json)).toEqual([...times(6, "completed"), "pending"]);
  expect(remote("rev-list", "v1")).toContain(foreign);
  expect(statuses((await run()).json)).toEqual([...times(6, "reused"), "pending"]);
});

test("a cancelled run does not wait for a remote that has stalled, and the next run pushes its commits", async () => {
  const { cwd } = newMachine();
  const server = await startGitServer();
  const args = ["run", "hank", "--rehearse", "--data", "data", "--remote", server.url, "--branch", "v1"];
  server.refuse("stall", { only: "push" });
  const { child, done } = startHank(args, { cwd });
  await expect.poll(() => server.requests.at(-1)?.service, { timeout: 60_000 }).toBe("push");
  child.kill("SIGTERM");
  expect(await done).toMatchObject({ code: 143 });
  // Left to itself, git would have given up and been started again.
  expect(server.requests.filter(({ service }) => service === "push")).toHaveLength(1);

  server.refuse();
  expect(await hank(args, { cwd })).toMatchObject({ code: 3 });
  expect(git(server.dir, "log", "--format=%s", "v1")).toContain("end: cancelled");
});
