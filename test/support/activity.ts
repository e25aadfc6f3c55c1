/** What people do around a project's issues and branches, and the events that it causes. */
import { git, scratch, type Tree, writeTree } from "./files.js";
import { REPOSITORY } from "./github-server.js";
import type { Project, Trigger } from "./project.js";

export const ISSUE_NUMBER = 12;

export function activityOn(project: Project) {
  const { github, origin, pullRequest } = project;
  const look = (...args: string[]) => git(origin.dir, ...args);
  const headOf = (branch: string) =>
    look("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`) || undefined;
  github.settings.headOf = headOf;

  /** A person's commit, on top of whatever the branch has. */
  function commitTo(branch: string, tree: Tree, subject = "By a person"): string {
    const work = scratch();
    git(work, "clone", "--quiet", "--branch", branch, origin.dir, ".");
    writeTree(work, tree);
    git(work, "add", "--all");
    git(work, "commit", "--quiet", "--message", subject);
    git(work, "push", "--quiet");
    followBranch();
    return headOf(branch);
  }

  /** GitHub moves a pull request's head with its branch. */
  function followBranch() {
    pullRequest.head.sha = headOf(pullRequest.head.ref) ?? pullRequest.head.sha;
  }

  const onMain = (name: string, payload: object = {}): Trigger => ({
    ...project.onDefaultBranch(name, { repository: { ...REPOSITORY, default_branch: "main" }, ...payload }),
    commit: headOf("main"),
  });

  function described(number: number) {
    const { title, body, state } = github.issues.get(number) ?? github.pulls.get(number);
    const labels = [...github.labelsOn(number)].map((name) => ({ name }));
    return { number, title, body, state, labels, ...(github.pulls.has(number) && { pull_request: { url: "" } }) };
  }

  function onIssue(action: string, login: string, number = ISSUE_NUMBER, more = {}): Trigger {
    return onMain("issues", { action, issue: described(number), sender: { login, type: "User" }, ...more });
  }

  return {
    look,
    commitTo,
    followBranch,
    onMain,
    onIssue,
    onLabel(login: string, name = "hank", number = ISSUE_NUMBER): Trigger {
      github.issues.get(number).label(login, name);
      github.labelsOn(number).add(name);
      return onIssue("labeled", login, number, { label: { name } });
    },
    onComment(login: string, body: string, number = ISSUE_NUMBER): Trigger {
      const comment = github.addComment(login, body, number);
      return onMain("issue_comment", { action: "created", issue: described(number), comment, sender: comment.user });
    },
    /** The event for a review, or for a comment in a thread. Its commit is the merge, for which the head stands here. */
    onReview(written: { pull_request_review_id?: number; user: object }, number = pullRequest.number): Trigger {
      const pull = JSON.parse(JSON.stringify(github.pulls.get(number)));
      const [name, payload] = written.pull_request_review_id
        ? ["pull_request_review_comment", { action: "created", comment: written }]
        : ["pull_request_review", { action: "submitted", review: written }];
      const trigger = onMain(name, { ...payload, pull_request: pull, sender: written.user });
      return { ...trigger, ref: `refs/pull/${number}/merge`, commit: pull.head.sha };
    },
    /** The pull request enters the merge queue, behind one that changes these files. */
    onQueue(ahead: Tree): Trigger {
      const work = scratch();
      git(work, "clone", origin.dir, ".");
      writeTree(work, ahead);
      git(work, "add", "--all");
      git(work, "commit", "--allow-empty", "-m", "Ahead in the queue");
      const base_sha = git(work, "rev-parse", "HEAD");
      git(work, "pull", "--no-rebase", "--no-edit", "origin", "refs/pull/7/head");
      const [commit, ref] = [git(work, "rev-parse", "HEAD"), `refs/heads/gh-readonly-queue/main/pr-7-${base_sha}`];
      git(work, "push", "origin", `HEAD:${ref}`);
      const merge_group = { head_sha: commit, head_ref: ref, base_sha, base_ref: "refs/heads/main" };
      return { ...project.onDefaultBranch("merge_group", { action: "checks_requested", merge_group }), ref, commit };
    },
    /** The pull requests that the Action opened. */
    opened: () => [...github.pulls.values()].filter((pull) => pull !== pullRequest),
  };
}
