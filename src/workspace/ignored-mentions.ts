import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { statInside } from "../base/files/confined-files.js";
import { findRepository, realPathOf } from "../base/files/locations.js";
import { compilePatterns } from "../base/files/patterns.js";
import { repositoryGit } from "../base/files/repository.js";
import { gitSucceeds } from "../base/git/git.js";
import type { Host } from "../base/host.js";
import { DATA_DIR_NAME, type Layout } from "../base/layout.js";
import { isNegated, mentionsInProse } from "../hank/flow/prose.js";
import { codonsOf, type Hank } from "../hank/hank.js";
import { Source } from "../hank/source.js";

const DATA_PREFIX = new RegExp(`(<%DATA_DIR%>|(<%\\w+%>/|\\./)?\\b${DATA_DIR_NAME})/`, "g");
/** A longer text is material, not instructions. */
const LONGEST_PROMPT = 200_000;

/** Warnings about files that a prompt names, and that the data lacks only because git ignores them. The data must be laid. */
export async function ignoredMentions(
  { hank, data }: { hank: Hank; data: string | object },
  { layout, host }: { layout: Layout; host: Host },
): Promise<string[]> {
  if (typeof data !== "string") return [];
  const source = realPathOf(data);
  const repository = findRepository(source);
  if (!repository) return [];
  const inSource = repositoryGit(repository, source, host.env);
  const codons = codonsOf(hank);
  const made = compilePatterns(codons.map(({ checkpointedFiles }) => checkpointedFiles));
  const warnings: string[] = [];
  const seen = new Set<string>();
  for (const { id, prompt, systemPrompt = "" } of codons) {
    for (const { path, verb } of [prompt, systemPrompt].flatMap(pathsIn)) {
      if (seen.has(path)) continue;
      seen.add(path);
      const isThere = [layout.dataDir, layout.agentRoot].some((dir) => existsSync(join(dir, path)));
      if (verb === "writes" || made.matches(path) || isThere || !statInside(source, path)?.isFile()) continue;
      if (!(await gitSucceeds(["check-ignore", "--quiet", "--", `./${path}`], inSource))) continue;
      const remedy = "take it out of .gitignore, or pass it as the data";
      warnings.push(`the prompt of "${id}" names ${path}, which is not in the data because git ignores it; ${remedy}`);
    }
  }
  return warnings;
}

function pathsIn(prompt: string): { path: string; verb: string }[] {
  const source = new Source("", prompt.length > LONGEST_PROMPT ? "" : prompt.replace(DATA_PREFIX, ""));
  return mentionsInProse({ text: source.text, placeOf: (offset, length) => source.at(offset, length) })
    .filter(({ at }) => !isNegated(source.text, at.span().start))
    .map(({ path, verb }) => ({ path: posix.normalize(path), verb }));
}
