import { oneLine } from "../../base/gate/log.js";
import { UserError } from "../../base/user-error.js";
import type { PushFault } from "./checkpoint.js";

/** A fetch or push that failed. `raced` means that the branch moved, which is no fault in itself. */
export class RemoteError extends UserError {
  constructor(
    readonly kind: "refused" | "unreachable" | "raced",
    message: string,
    override readonly remedy: string,
  ) {
    super(message, remedy);
  }

  get fault(): PushFault {
    return { kind: this.kind === "refused" ? "refused" : "unreachable", message: this.message, remedy: this.remedy };
  }
}

type Cause = [sign: RegExp, kind: RemoteError["kind"], cause: string, remedy: string];

const OTHER_PREFIX = "choose another checkpoint-prefix, such as refs/hank/";

/** The first that fits git's complaint applies. Only `unreachable` and `raced` are worth another try. */
const CAUSES: Cause[] = [
  [
    /hash algorithm|mismatched algorithms/,
    "refused",
    "that repository uses SHA-256, and checkpoints need SHA-1",
    "give a SHA-1 repository as the remote or, in the Action, set checkpoints: false",
  ],
  // A check that ran out of time may name the rule or the permission that it was checking.
  [
    /\[remote rejected\].*due to timeout|^remote:.*timed out/im,
    "unreachable",
    "the server is failing or busy",
    "run again later",
  ],
  [
    /push cannot contain secrets|GH009/i,
    "refused",
    "push protection found a secret in a checkpointed file",
    "keep that file out of checkpointedFiles, the archive and the outputs",
  ],
  [
    /GH013|GH006|protected branch/i,
    "refused",
    "a repository rule forbids it",
    `exempt the checkpoint branches from the ruleset or branch protection, or ${OTHER_PREFIX}`,
  ],
  [
    /exists; cannot create|directory file conflict/,
    "refused",
    "another branch is in the way of its name",
    OTHER_PREFIX,
  ],
  [
    /\((fetch first|non-fast-forward|failed to update ref|incorrect old value provided)\)|cannot lock ref/,
    "raced",
    "the branch kept moving",
    "wait for the other run on this branch to end, then run again",
  ],
  [/(error:|HTTP) (408|429|5\d\d)/, "unreachable", "the server is failing or busy", "run again later"],
  [
    /(error:|HTTP) 401|Authentication failed|could not read (Username|Password)|Permission denied \(/,
    "refused",
    "the credentials are missing, wrong or expired",
    "give a valid token (in the Action, github-token) that lasts as long as the run",
  ],
  [
    /(error:|HTTP) 403|Permission to .* denied|access .*not granted/,
    "refused",
    "the token lacks permission",
    'give the job "permissions: contents: write"',
  ],
  [
    /(error:|HTTP) 404|repository .*not found|does not appear to be a git repository/i,
    "refused",
    "the repository was not found",
    "give its URL, not a remote's name, and check that the token has access to it",
  ],
  [
    /(error:|HTTP) 413|GH001|exceeds maximum allowed size/,
    "refused",
    "it is too large for the server",
    "keep large files out of checkpointedFiles, the archive and the outputs",
  ],
  [/No space left|quota exceeded/i, "refused", "a disk is full", "free some space and run again"],
  // Servers word a passing fault in many ways, and giving up on one would cost the run its later checkpoints.
  [
    /\[remote (rejected|failure)\]/,
    "unreachable",
    "the server declined it",
    `see its reason; if it lasts, ${OTHER_PREFIX}`,
  ],
];

const UNKNOWN: Cause = [
  /^/,
  "unreachable",
  "the remote cannot be reached",
  "check the URL and the network, then run again",
];

/** `action` reads like "push checkpoints to main". */
export function explainFailure(action: string, complaint: string): RemoteError {
  const [, kind, cause, remedy] = CAUSES.find(([sign]) => sign.test(complaint)) ?? UNKNOWN;
  const said = complaint.replace(/^(hint:|To |error: failed to push).*$/gm, "").replace(/(?<=:\/\/)[^\s/]*@/g, "");
  return new RemoteError(kind, `could not ${action}: ${cause} (${oneLine(said, 300)})`, remedy);
}
