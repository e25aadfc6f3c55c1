import { existsSync } from "node:fs";
import { join } from "node:path";
import { branchName, deleteBranches } from "../checkpoint/branches.js";
import { inlineCode } from "../gate/markdown.js";
import { decideTrust } from "../github/trust.js";
import { UserError } from "../user-error.js";
import { originOf } from "./origin.js";
import { type Conclusion, type Step, skip, tokenOf } from "./step.js";

export async function cleanupMode(step: Step): Promise<Conclusion> {
  const { event, host, inputs, runner } = step;
  const { pullRequest } = event;
  if (!pullRequest) {
    throw new UserError(
      `mode cleanup needs a pull request, and a ${event.name} event has none`,
      'start the workflow on "pull_request_target: { types: [closed] }"',
    );
  }
  if (!pullRequest.closed) return skip(step, { reason: "open", message: "an open pull request keeps its checkpoints" });
  if (decideTrust({ event, pullRequest, rehearse: true }).level === "read-only") {
    return skip(step, {
      reason: pullRequest.fromFork ? "fork" : "dependabot",
      message: "the token of this job cannot delete branches",
      remedy: "clean up on pull_request_target, which is safe because this mode runs nothing from the pull request",
    });
  }

  // Nothing here reads the checkout, so a job may do without one.
  const hasCheckout = existsSync(join(host.cwd, ".git"));
  const remote = hasCheckout ? await originOf(step) : { url: `${event.repoUrl}.git`, token: tokenOf(step) };
  const deleted = (await deleteBranches(remote, inputs["checkpoint-prefix"], pullRequest.number, host)).map(branchName);

  const headline = deleted.length > 0 ? "Deleted checkpoints" : "No checkpoints to delete";
  runner.log([headline, ...deleted].join("\n"));
  runner.summarise(`### ${headline}\n\n${deleted.map((name) => `- ${inlineCode(name)}`).join("\n")}`);
  return { status: "completed" };
}
