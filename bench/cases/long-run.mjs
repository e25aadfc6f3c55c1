// Whether a run slows down or swells as its history, archive, outputs and events grow.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { against, median, timed } from "../timing.mjs";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const SCRIPT = `mkdir -p work && echo "$HANK_ITERATION" | tee notes.md work/draft.txt > "work/out-$HANK_ITERATION.txt"`;

async function rehearse(root, limit) {
  const cwd = mkdtempSync(join(root, "run-"));
  const edit = {
    id: "edit",
    name: "Edit",
    model: "haiku",
    continuationMode: "fresh",
    promptText: "Edit.",
    checkpointedFiles: ["*.md"],
    outputFiles: [{ copy: ["work/out-*.txt"] }],
    archiveOnSuccess: ["work/**"],
  };
  const loop = {
    type: "loop",
    id: "revise",
    name: "Revise",
    terminateOn: { type: "iterationLimit", limit },
    codons: [edit],
  };
  mkdirSync(join(cwd, "rehearsal"));
  writeFileSync(join(cwd, "hank.json"), JSON.stringify({ hank: [loop] }));
  writeFileSync(join(cwd, "rehearsal/edit.sh"), SCRIPT);
  const record = 'require("fs").writeFileSync("peak", String(process.resourceUsage().maxRSS))';
  writeFileSync(join(cwd, "probe.cjs"), `process.on("exit", () => ${record});`);

  const args = ["--require", "./probe.cjs", CLI, "run", ".", "--rehearse"];
  const ms = await timed(() => execFileSync(process.execPath, args, { cwd, stdio: "ignore" }));
  return { ms, megabytes: (Number(readFileSync(join(cwd, "peak"), "utf8")) * 1024) / 1e6 };
}

export default async function measure() {
  const root = mkdtempSync(join(tmpdir(), "hank-bench-"));
  try {
    const runs = [];
    for (const limit of [100, 1000, 100, 100]) runs.push(await rehearse(root, limit));
    const [long] = runs.splice(1, 1);
    const short = median(runs.map(({ ms }) => ms));
    return [
      {
        what: "A rehearsal of 1,000 iterations, against 100",
        measured: long.ms / short,
        atMost: 11,
        detail: against(long.ms, short),
      },
      {
        what: "Memory over 1,000 iterations",
        measured: long.megabytes,
        unit: " MB",
        atMost: 200,
        detail: "peak resident size",
      },
    ];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
