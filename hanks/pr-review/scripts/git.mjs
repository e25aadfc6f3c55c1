// Two things that git does better than a script could. It works on scratch files, and reads no settings.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";

function withGit(files, work) {
  const cwd = mkdtempSync(join(tmpdir(), "review-"));
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  try {
    for (const [name, lines] of Object.entries(files)) writeFileSync(join(cwd, name), `${lines.join("\n")}\n`);
    return work((args, input) => {
      const { status, stdout, stderr, error } = spawnSync("git", args, { cwd, env, input, maxBuffer: 2 ** 30 });
      // 1 means that files differ, or that none is ignored.
      if (status !== 0 && status !== 1) throw error ?? new Error(`git ${args[0]} failed: ${stderr}`);
      return stdout.toString();
    });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** For each line of `before`, its index in `after`, or -1 if it is gone. */
export function align(before, after) {
  if (before.length === after.length && before.every((line, index) => line === after[index])) return [...before.keys()];
  if (before.length === 0 || after.length === 0) return before.map(() => -1);
  const args = ["diff", "--no-index", "--text", "--unified=0", "before", "after"];
  const diff = withGit({ before, after }, (git) => git(args));
  const places = [];
  let next = 0;
  for (const [, start, removed = 1, added = 1] of diff.matchAll(/\n@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/g)) {
    const first = Number(removed) === 0 ? Number(start) : start - 1;
    while (places.length < first) places.push(next++);
    while (places.length < first + Number(removed)) places.push(-1);
    next += Number(added);
  }
  while (places.length < before.length) places.push(next++);
  return places;
}

/** Those of the paths that the patterns match, read as the lines of a `.gitignore`. */
export function matching(patterns, paths) {
  if (patterns.length === 0) return new Set();
  // The prefix keeps a name such as ":(glob)x" from being read as a pattern. A saved diff may name a path that leads out.
  const inside = paths.filter((path) => !/(^|\/)\.\.(\/|$)/.test(path));
  const input = inside.map((path) => `./${path}\0`).join("");
  const matched = withGit({ ".gitignore": patterns }, (git) => {
    git(["init", "--quiet", "--template="]);
    return git(["check-ignore", "--no-index", "-z", "--stdin"], input);
  });
  return new Set(matched.split("\0").map((path) => path.slice(2)));
}
