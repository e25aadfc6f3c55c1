// Whether a run slows down or swells as its history, archive, outputs and events grow.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { codon, loop, memoryRow, rehearse, writeHank } from "../rehearsal.mjs";
import { against, median, timed } from "../timing.mjs";

const edit = codon("edit", {
  checkpointedFiles: ["*.md"],
  outputFiles: [{ copy: ["work/out-*.txt"] }],
  archiveOnSuccess: ["work/**"],
});
const SCRIPT = `mkdir -p work && echo "$HANK_ITERATION" | tee notes.md work/draft.txt > "work/out-$HANK_ITERATION.txt"`;
// A closed network adds a fixed time to each iteration, which would hide what grows.
const FLAGS = ["--input", "", "--network", "open"];
const REMOTE = ["--remote", "origin.git", "--branch", "bench"];

async function iterate(root, limit) {
  const cwd = mkdtempSync(join(root, "run-"));
  const run = (command, ...args) => execFileSync(command, args, { cwd, encoding: "utf8" });
  writeHank(cwd, [loop("revise", limit, [edit])], { edit: SCRIPT });
  const { ms, megabytes } = rehearse(cwd, [...FLAGS, "--execution", "run"]);
  const kilobytes = Number.parseInt(run("du", "-sk", "run"), 10);
  run("git", "init", "--quiet", "--bare", "origin.git");
  const push = ["--git-dir=run/.hankweave/checkpoints.git", "push", "--quiet", "origin.git", "HEAD:refs/heads/bench"];
  return { cwd, ms, megabytes, kilobytes, pushMs: await timed(() => run("git", ...push)) };
}

/** The resume has one more codon to run, so it must lay all the files down. */
async function resume(root) {
  const { cwd, ms } = await iterate(root, 300);
  writeHank(cwd, [loop("revise", 300, [edit]), codon("last")]);
  const resumed = rehearse(cwd, [...FLAGS, "--execution", "elsewhere", ...REMOTE]).ms;
  const what = "Resuming 300 such iterations on a new machine, against rehearsing them";
  return { what, measured: resumed / ms, atMost: 0.75, detail: against(resumed, ms) };
}

export default async function measure() {
  const root = mkdtempSync(join(tmpdir(), "hank-bench-"));
  try {
    const runs = [];
    for (const limit of [100, 1000, 100, 100]) runs.push(await iterate(root, limit));
    const [long] = runs.splice(1, 1);
    const row = (what, field, describe = against) => {
      const short = median(runs.map((run) => run[field]));
      return {
        what: `1,000 archiving iterations against 100: ${what}`,
        measured: long[field] / short,
        atMost: 13,
        detail: describe(long[field], short),
      };
    };
    return [
      row("time", "ms"),
      row(
        "local disk",
        "kilobytes",
        (ours, theirs) => `${Math.round(ours / 1024)} MiB against ${Math.round(theirs / 1024)} MiB`,
      ),
      row("first push", "pushMs"),
      memoryRow("Memory over 1,000 iterations", long, 250),
      await resume(root),
    ];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
