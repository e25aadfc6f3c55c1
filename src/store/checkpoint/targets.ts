import { UserError } from "../../base/user-error.js";
import type { Checkpoint } from "./checkpoint.js";

const COMMIT_PREFIX = /^[0-9a-f]{4,40}$/i;
const MAX_CHOICES = 12;

/** The commit on the live line that `ID`, `ID#ITEM`, either with `:KIND`, or a commit prefix names. */
export function resolveTarget(line: readonly Checkpoint[], target: string): Checkpoint {
  const ids = [...new Set(line.flatMap(({ codonId }) => codonId ?? []))];
  const [, shortened = target, suffix] = /^(.*):([a-z-]+)$/s.exec(target) ?? [];
  const items = new Map(line.flatMap(({ codonId, record }) => (record?.item ? [[codonId, `/${record.item}`]] : [])));
  const named = (id: string): string[] =>
    ids.includes(id)
      ? [id]
      : ids.filter((known) => {
          const written = known.replace(/#\d+$/, "");
          const isByItem =
            id.startsWith(`${written}#`) && items.get(known)?.endsWith(`/${id.slice(written.length + 1)}`);
          return written === id || isByItem;
        });
  const [id, kind] = named(target).length > 0 ? [target, undefined] : [shortened, suffix];
  const matches = named(id);
  if (matches.length > 1) throw new UserError(`"${id}" ran ${matches.length} times`, `name one of ${listOf(matches)}`);
  if (matches[0]) return checkpointOf(line, matches[0], kind);

  const commits = COMMIT_PREFIX.test(target) ? line.filter(({ sha }) => sha.startsWith(target.toLowerCase())) : [];
  if (commits.length > 1) {
    const choices = listOf(commits.map(({ sha }) => sha.slice(0, target.length + 4)));
    throw new UserError(`${commits.length} checkpoints begin with "${target}"`, `name one of ${choices}`);
  }
  if (commits[0]) return commits[0];
  throw new UserError(
    `"${target}" is neither a codon nor a commit on the live line`,
    ids.length > 0
      ? `name one of ${listOf(ids)}, or a commit that "hank checkpoints" lists`
      : "no codon has a checkpoint yet",
  );
}

/** The line as far as a target. Where a `steps` commit stands for that, it comes last, with its list cut there. */
export function lineUpTo(line: readonly Checkpoint[], { sha }: Checkpoint): Checkpoint[] {
  const isTarget = (commit: Checkpoint): boolean => commit.sha === sha;
  const index = line.findLastIndex(
    (commit) => isTarget(commit) || commit.listed?.some(({ commits }) => commits.some(isTarget)),
  );
  const last = line[index];
  const count = (last?.listed?.findIndex(({ commits }) => commits.some(isTarget)) ?? -1) + 1;
  const listed = last?.listed?.slice(0, count).map(({ commits, ...codon }) => ({
    ...codon,
    commits: commits.slice(0, commits.findIndex(isTarget) + 1 || undefined),
  }));
  const isWhole = count === 0 || last?.listed?.at(-1)?.commits.at(-1)?.sha === sha;
  return isWhole || !last ? line.slice(0, index + 1) : [...line.slice(0, index), { ...last, listed }];
}

function checkpointOf(line: readonly Checkpoint[], id: string, kind = "completed"): Checkpoint {
  const own = line.filter(({ codonId }) => codonId === id);
  const isSettled = (one: Checkpoint): boolean =>
    one.kind === "completed" || one.kind === "archive" || one.record !== undefined;
  const byName: Record<string, Checkpoint | undefined> = {
    completed: own.findLast(isSettled),
    start: own[0],
    end: own.at(-1),
  };
  const found = Object.hasOwn(byName, kind) ? byName[kind] : own.findLast((one) => one.kind === kind);
  if (found) return found;
  const choices = new Set(own.map((one) => `${id}:${one.kind}`));
  throw new UserError(`"${id}" has no ${kind} checkpoint`, `name one of ${listOf([...choices])}`);
}

function listOf(choices: string[]): string {
  if (choices.length <= MAX_CHOICES) return choices.join(", ");
  return [...choices.slice(0, MAX_CHOICES / 2), "...", ...choices.slice(-MAX_CHOICES / 2)].join(", ");
}
