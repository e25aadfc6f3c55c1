import { posix } from "node:path";
import type { Finding } from "../diagnostic.js";
import type { Text } from "../document.js";
import type { Draft } from "../draft.js";
import { holdsHank, type Target } from "../files.js";
import type { Flow } from "../flow/flow.js";
import { quote } from "../wording.js";

const RESERVED_TOP = /^(read_only_data_source|rigArchive)$/i;
const RESERVED_ANYWHERE = /^\.(git|hankweave(\.backup-.*|checkpoints(-quarantine-.*)?)?)$/i;

/** Hankweave's list, except that `format` counts only as a command on a drive, so `--format json` passes. */
const DANGEROUS =
  /\brm\s+-(rf|fr)\s+["']?[/~]|>\s*\/dev\/sda|(?<![\w-])format\s+([a-z]:|\/dev\/)|\bdel\s+\/s\s+\/q\s+c:/i;

export function* checkRigs(draft: Draft, { carried }: Flow): Generator<Finding> {
  for (const { field, copySources } of draft.codons) {
    for (const source of copySources.values()) yield* checkSource(source, draft, carried.get(source)?.label);
    for (const operation of field.get("rigSetup").items()) {
      const { type } = operation.valid;
      if (type === "copy") for (const to of operation.get("copy").get("to").strings()) yield* checkTarget(to);
      if (type === "command") for (const run of operation.get("command").get("run").strings()) yield* checkCommand(run);
    }
  }
}

function* checkSource(source: Target, { files }: Draft, maker: string | undefined): Generator<Finding> {
  const { ref: at } = source;
  if (holdsHank(source)) {
    const hint = "put what the agent needs in a subdirectory, and copy that";
    yield {
      rule: "copy-source-is-hank-dir",
      at,
      message: `${quote(at.value)} ${source.relative === "." ? "is" : "holds"} the hank's own directory`,
      hint,
    };
  } else if (!source.stats) {
    const bridge =
      `a copy rig reads from the hank's directory, so it cannot carry the output of ${maker}. Remove the rig: ` +
      'all codons share one workspace, so list the file in "checkpointedFiles" there, and read it directly here';
    const message = `the copy source ${quote(at.value)} ${source.problem}`;
    yield { rule: "copy-source-missing", at, message, hint: maker ? bridge : files.hintForMissing(source) };
  }
}

function* checkTarget(at: Text): Generator<Finding> {
  const problem = targetProblem(at.value);
  if (!problem) return;
  const hint = 'write the whole destination, its last name included, as a path inside the workspace, such as "project"';
  yield { rule: "copy-target-invalid", at, message: `the copy target ${quote(at.value)} ${problem}`, hint };
}

function targetProblem(to: string): string | undefined {
  if (/^([/\\]|[a-z]:[/\\])/i.test(to)) return "is absolute";
  if (to.includes("\0")) return "holds a NUL character";
  const parts = posix.normalize(to).split("/").filter(Boolean);
  if (parts[0] === "..") return "is outside the workspace";
  if (parts[0] === ".") return "is the workspace itself";
  const reserved = parts.find(
    (part, index) => RESERVED_ANYWHERE.test(part) || (index === 0 && RESERVED_TOP.test(part)),
  );
  return reserved && `uses the reserved name ${quote(reserved)}`;
}

function* checkCommand(run: Text): Generator<Finding> {
  if (run.value.trim() === "") {
    const message = `the rig command ${quote(run.value)} is blank`;
    yield { rule: "rig-command-blank", at: run, message, hint: "write a command, or remove the operation" };
  }
  const danger = DANGEROUS.exec(run.value);
  if (!danger) return;
  yield {
    rule: "rig-command-dangerous",
    at: run.part(danger.index, danger[0].length),
    message: `${quote(danger[0])} can destroy files outside the workspace`,
    hint: "keep to relative paths: a rig starts in the workspace",
  };
}
