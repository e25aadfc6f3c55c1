import { oneLine } from "../../base/gate/log.js";
import { ClientError } from "../../base/git/clone.js";
import { UserError } from "../../base/user-error.js";
import { isApiError } from "../faults.js";

/** As git says it, and as the API does. */
const MOVED =
  /\((fetch first|non-fast-forward|stale info|failed to update ref|incorrect old value provided)\)|cannot lock ref|not a fast forward|Reference (already exists|does not exist)|Expected branch to point to/;
const RULED = /GH013|GH006|protected branch|rule violations|must be made through a pull request/i;

/** The first that fits git's complaint applies. */
const CAUSES: [sign: RegExp, cause: string, remedy: string][] = [
  [/push cannot contain secrets|GH009/i, "push protection found a secret in it", "have the change revised without it"],
  [
    /to create or update workflow/,
    "the token may not write workflow files",
    "give github-token an app's or a person's token with the workflows permission",
  ],
  [
    RULED,
    "the branch is protected",
    'exempt it from the rule, or use "deliver: pull-request" if the rule is for existing branches only',
  ],
  [
    /(error:|HTTP) 40[13]|Permission to .* denied|access .*not granted|Authentication failed|could not read Username/,
    "the token may not write to the repository",
    `add "contents: write" to the workflow's permissions`,
  ],
  [MOVED, "the branch kept moving", "wait until the pushes to it have ended"],
];

export function hasMoved(error: unknown): boolean {
  return (error instanceof ClientError || isApiError(error)) && MOVED.test(error.message);
}

/** Whether the API refused for one of the reasons that a push can be refused for. */
export function isRefusal(error: unknown): boolean {
  return hasMoved(error) || (isApiError(error) && RULED.test(error.message));
}

export function needsSignature(complaint: string): boolean {
  return /must have (verified|valid) signatures/i.test(complaint);
}

export function explainGitFault(branch: string, complaint: string): UserError {
  const [, cause = "git failed", remedy] = CAUSES.find(([sign]) => sign.test(complaint)) ?? [];
  const said = oneLine(complaint.replace(/^(hint:|To |Done|error: failed to push).*$/gm, ""), 300);
  return new UserError(`could not commit the change to ${branch}: ${cause} (${said})`, remedy);
}
