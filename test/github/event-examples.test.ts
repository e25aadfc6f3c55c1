import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fastGlob from "fast-glob";
import { expect, test } from "vitest";
import { readEvent } from "../../src/github/event.js";
import { repoRoot, scratch } from "../support/files.js";

const FILES = fastGlob.sync("node_modules/@octokit/webhooks-examples/*/index.json", { cwd: repoRoot });

/** What the payload says to a person, who goes by addresses where the code goes by ids. */
function meaningOf(name, { repository, pull_request: pull, issue, comment, workflow_run: run, merge_group: group }) {
  const followed = run?.pull_requests?.find(({ base }) => base.repo.url === repository.url);
  return {
    pullNumber:
      pull?.number ??
      (issue?.pull_request && issue.number) ??
      followed?.number ??
      (group && Number(group.head_ref.split("/").at(-1).split("-")[1])),
    commentId: name === "issue_comment" ? comment.id : undefined,
    followsFork: Boolean(run?.head_repository) && run.head_repository.html_url !== repository.html_url,
    pullRequest: pull && {
      headSha: pull.head.sha,
      fromFork: pull.head.repo.html_url !== pull.base.repo.html_url,
      closed: pull.state === "closed",
    },
  };
}

test("every example event that GitHub publishes is read rightly, for Enterprise Server too", async () => {
  const webhooks = FILES.flatMap((file) => JSON.parse(readFileSync(join(repoRoot, file), "utf8")));
  const GITHUB_EVENT_PATH = join(scratch(), "event.json");
  expect(webhooks.map(({ name }) => name)).toContain("deployment");

  for (const { name, examples } of webhooks) {
    for (const [index, payload] of examples.entries()) {
      writeFileSync(GITHUB_EVENT_PATH, JSON.stringify(payload));
      const event = await readEvent({ GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH, GITHUB_REPOSITORY: "acme/demo" });
      expect.soft(event, `${name}, example ${index}`).toMatchObject(meaningOf(name, payload));
    }
  }
});
