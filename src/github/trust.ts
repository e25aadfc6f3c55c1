import type { PullRequest, WorkflowEvent } from "./event.js";

const DEPENDABOT = "dependabot[bot]";

const SOURCES = { fork: "a fork", dependabot: "Dependabot", stranger: "someone who cannot write to the repository" };

export type Outsider = keyof typeof SOURCES;

interface TrustQuestion {
  event: Pick<WorkflowEvent, "name" | "sender" | "followsFork" | "mergeGroup">;
  pullRequest?: Pick<PullRequest, "author" | "fromFork" | "headSha">;
  /** Anyone who can read a repository can open a pull request between two of its branches. */
  openedByStranger?: boolean;
  rehearse: boolean;
  /** The commits that people with write permission have named with `/hank run SHA`. */
  namedCommits?: string[];
  outsiders?: "ask" | "run";
}

export type Trust =
  /** Everything in the run comes from people who can push to the repository. */
  | { level: "own" }
  /** An outsider's commit that a writer named. The run needs isolation, and uses the checkout's hank. */
  | { level: "named" }
  /** A fork's commit that nobody has read, under `outsiders: run`. The same holds, and its agents are confined. */
  | { level: "unasked" }
  /** An outsider's rehearsal, in a job with no secrets and a token that cannot write. */
  | { level: "read-only"; message: string; remedy: string }
  | { level: "refused"; reason: Outsider; message: string; remedy: string };

/** Who may start a run. Validation runs nothing, so it is open to everyone. */
export function decideTrust(question: TrustQuestion): Trust {
  const { event, pullRequest, rehearse, namedCommits = [] } = question;
  const reason = outsider(question);
  if (!reason) return { level: "own" };
  if (rehearse && event.name === "pull_request") {
    return {
      level: "read-only",
      message: `this change comes from ${SOURCES[reason]}, so its rehearsal gets no checkpoint branch, comment, label or status`,
      remedy: "read the result in the job summary and the artifact",
    };
  }
  if (pullRequest && carriesCommands(event, pullRequest) && namedCommits.includes(pullRequest.headSha)) {
    return { level: "named" };
  }
  const mayRunUnasked = question.outsiders === "run" && pullRequest?.fromFork;
  // A comment's job goes on with that run, and obeys only writers.
  if (mayRunUnasked && ["pull_request_target", "issue_comment"].includes(event.name)) return { level: "unasked" };

  const risk = rehearse
    ? `a rehearsal runs scripts on it, and a job under ${event.name} can hold secrets`
    : "an agent may do whatever its text says";
  return {
    level: "refused",
    reason,
    message: `the hank was not run: this change comes from ${SOURCES[reason]}, and ${risk}`,
    remedy:
      (mayRunUnasked ? `"outsiders: run" needs the event pull_request_target, not ${event.name}; or ` : "") +
      `someone with write permission can read the change, then comment "/hank run ${pullRequest?.headSha ?? "SHA"}" ` +
      "on the pull request; the workflow must also run on issue_comment",
  };
}

/** Whether a comment's job has the secrets, and a token that can write. A review's has neither on a fork's pull request. */
export function carriesCommands(
  { name }: Pick<WorkflowEvent, "name">,
  pullRequest: TrustQuestion["pullRequest"],
): boolean {
  return name === "issue_comment" || (name.startsWith("pull_request_review") && !pullRequest?.fromFork);
}

function outsider({ event, ...change }: TrustQuestion): Outsider | undefined {
  // Only a writer can queue a pull request, and the workflow itself is then read from its commit.
  if (event.mergeGroup) return undefined;
  if (event.followsFork) return "fork";
  return outsiderOf(change) ?? (event.sender === DEPENDABOT ? "dependabot" : undefined);
}

/** Who a pull request comes from, if they cannot write. */
export function outsiderOf({
  pullRequest,
  openedByStranger,
}: Pick<TrustQuestion, "pullRequest" | "openedByStranger">): Outsider | undefined {
  if (pullRequest?.fromFork) return "fork";
  if (pullRequest?.author === DEPENDABOT) return "dependabot";
  return openedByStranger ? "stranger" : undefined;
}
