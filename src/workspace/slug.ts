import { createHash } from "node:crypto";
import { join } from "node:path";
import { EXECUTIONS_DIR_NAME, portablePath } from "../base/files/repository.js";
import { addressOf, type HankOrigin } from "../hank/address.js";
import { isBuiltin } from "../hank/builtin.js";

interface SlugParts {
  name: string;
  /** From `hankPathOf` and `portablePath`. Literal text has no path. */
  hankPath: string;
  dataPath?: string;
  key?: string;
  rehearse: boolean;
}

const MAX_NAME_LENGTH = 40;

/** Names an execution. It is safe as a directory, a branch and an artifact, and the same on every machine. */
export function slugOf({ name, hankPath, dataPath, key, rehearse }: SlugParts): string {
  const words = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ["hank"];
  const safeName = words.join("-").slice(0, MAX_NAME_LENGTH).replace(/-$/, "");
  const identity = JSON.stringify([hankPath, key ?? "", dataPath ?? ""]);
  const digits = createHash("sha256").update(identity).digest("hex").slice(0, 8);
  return `${safeName}-${digits}${rehearse ? "-rehearsal" : ""}`;
}

/** The slug of a further use of the same hank. */
export function withSuffix(slug: string, suffix: string): string {
  return suffix ? slug.replace(/(-rehearsal)?$/, `-${suffix}$1`) : slug;
}

/** Whether `other` is this slug, with or without a suffix. */
export function isSlugOf(slug: string, other: string): boolean {
  const [stem = "", rehearsal = ""] = slug.split(/(?=-rehearsal$)/);
  return other.startsWith(stem) && other.endsWith("-rehearsal") === (rehearsal !== "");
}

export function defaultExecutionDir(cwd: string, slug: string): string {
  return join(cwd, EXECUTIONS_DIR_NAME, slug);
}

/**
 * A hank's name in a slug, the same on every machine. `file` is its file or `builtin:NAME`. One from another repository
 * is the same at every commit, so that an upgrade keeps its checkpoints, its comment and its issues.
 */
export function hankPathOf(file: string, origin: HankOrigin | undefined, cwd: string): string {
  if (origin) return addressOf({ ...origin, ref: "" });
  return isBuiltin(file) ? file : portablePath(cwd, file);
}
