import type { PullRequest, WorkflowEvent } from "./event.js";

const DEPENDABOT = "dependabot[bot]";

export interface TrustQuestion {
  event: Pick<WorkflowEvent, "name" | "sender" | "followsFork">;
  pullRequest?: Pick<PullRequest, "author" | "fromFork" | "headSha">;
  rehearse: boolean;
  /** The commits that people with write permission have named with `/hank run SHA`. */
  namedCommits?: string[];
}

export type Trust =
  /** Everything in the run comes from people who can push to the repository. */
  | { level: "own" }
  /** An outsider's commit that a writer named. The run needs isolation, and uses the checkout's hank. */
  | { level: "named" }
  /** An outsider's rehearsal, in a job with no secrets and a token that cannot write. */
  | { level: "read-only" }
  | { level: "refused"; reason: "fork" | "dependabot"; message: string; remedy: string };

/** Who may start a run. Validation runs nothing, so it is open to everyone. */
export function decideTrust({ event, pullRequest, rehearse, namedCommits = [] }: TrustQuestion): Trust {
  const reason = outsider(event, pullRequest);
  if (!reason) return { level: "own" };
  if (rehearse && event.name === "pull_request") return { level: "read-only" };
  if (pullRequest && event.name === "issue_comment" && namedCommits.includes(pullRequest.headSha)) {
    return { level: "named" };
  }

  const source = reason === "fork" ? "a fork" : "Dependabot";
  const risk = rehearse
    ? `a rehearsal runs scripts on it, and a job under ${event.name} can hold secrets`
    : "an agent may do whatever its text says";
  return {
    level: "refused",
    reason,
    message: `the hank was not run: this change comes from ${source}, and ${risk}`,
    remedy:
      `someone with write permission can read the change, then comment "/hank run ${pullRequest?.headSha ?? "SHA"}" ` +
      "on the pull request; the workflow must also run on issue_comment",
  };
}

function outsider(
  event: TrustQuestion["event"],
  pullRequest: TrustQuestion["pullRequest"],
): "fork" | "dependabot" | undefined {
  if (event.followsFork || pullRequest?.fromFork) return "fork";
  if (event.sender === DEPENDABOT || pullRequest?.author === DEPENDABOT) return "dependabot";
  return undefined;
}
