import { codeBlock, inlineText } from "../../base/gate/markdown.js";
import type { Secrets } from "../../base/gate/secrets.js";
import type { Host } from "../../base/host.js";
import type { Problem } from "../../base/user-error.js";
import { UserError } from "../../base/user-error.js";
import type { WorkflowEvent } from "../../github/event.js";
import type { Outsider } from "../../github/trust.js";
import type { ActionInputs } from "./inputs.js";
import { type Runner, withRemedy } from "./runner.js";

/** One use of the Action in a job. `host.cwd` is the checkout. */
export interface ActionStep {
  host: Host;
  inputs: ActionInputs;
  /** For an eval, which has a comment to put it in. The bad inputs then have their defaults. */
  inputFault?: UserError;
  event: WorkflowEvent;
  runner: Runner;
  secrets: Secrets;
  /** Ours until the job ends, and hidden from isolated processes. */
  scratchDir: string;
}

/** The `status` and `reason` outputs, and whether the step fails. */
export interface Conclusion {
  status: "completed" | "failed" | "paused" | "cancelled" | "skipped" | "valid" | "invalid";
  reason?: string;
  fails?: boolean;
}

export interface Skip extends Problem {
  reason: Outsider | "superseded" | "no-command" | "label" | "delivered" | "closed" | "open" | "edited";
}

export function skip({ runner, secrets }: ActionStep, { reason, ...problem }: Skip): Conclusion {
  runner.annotate("notice", problem);
  runner.summarise(problemMarkdown("Skipped", problem, secrets));
  return { status: "skipped", reason };
}

export function problemMarkdown(title: string, problem: Problem, secrets: Secrets): string {
  return `### ${inlineText(title)}\n\n${codeBlock(secrets.redact(withRemedy(problem)))}`;
}

export function tokenOf({ inputs }: ActionStep): string {
  const token = inputs["github-token"];
  if (token) return token;
  throw new UserError(
    'input "github-token" is empty',
    "leave it out to use the job's token, or check the secret's name",
  );
}

/** Whether we comment as `github-actions[bot]`. */
export function usesJobToken({ host }: ActionStep): boolean {
  return host.env.HANK_USES_JOB_TOKEN === "true";
}
