// A whole run whose agents change 3 files of 20,000. Each checkpoint is timed between two of the run's own events.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codon, loop, rehearse, writeHank } from "../rehearsal.mjs";
import { against, median, race } from "../timing.mjs";

const ROUNDS = 15;
const EDIT = 'for file in d1/f1 d2/f2 d3/f3; do echo "$HANK_ITERATION" >> "$file.txt"; done';

function ours(dir) {
  const rigSetup = [{ type: "command", command: { run: "cp -R read_only_data_source/. ." } }];
  const hank = [codon("fill", { rigSetup, checkpointedFiles: ["**/*"] }), loop("again", ROUNDS, [codon("edit")])];
  // The script's last word is the last event before the checkpoint.
  writeHank(dir, hank, { edit: `${EDIT}; echo done` });
  const secrets = { NPM_TOKEN: "made-up-token-0123456789abcdef" };
  rehearse(dir, ["--data", "files", "--execution", "run", "--pass-env", "NPM_TOKEN"], secrets);

  const lines = readFileSync(join(dir, "run/.hankweave/events/events.jsonl"), "utf8").trim().split("\n");
  const events = lines.map((line) => JSON.parse(line)).filter(({ data }) => data.codonId?.startsWith("edit"));
  const timesOf = (wanted) => events.flatMap(({ type, timestamp }) => (type === wanted ? Date.parse(timestamp) : []));
  const [began, ended] = [timesOf("assistant.action"), timesOf("checkpoint.created")];
  if (began.length !== ROUNDS || ended.length !== ROUNDS) throw new Error("a checkpoint is missing");
  return median(ended.map((time, index) => time - began[index]));
}

async function theirs(repository) {
  const sh = (command, env) =>
    execFileSync("sh", ["-c", command], { cwd: repository, env: { ...process.env, ...env } });
  const commit = () => sh("git add -A && git -c user.name=b -c user.email=b@localhost -c gc.auto=0 commit -qm x");
  // Git reads a file again for as long as it is as new as the index.
  await sleep(1100);
  sh("git init -q");
  commit();
  const edit = (round) => sh(EDIT, { HANK_ITERATION: `${round}` });
  return (await race(ROUNDS, { edit, commit })).commit;
}

export default async function measure() {
  const dir = mkdtempSync(join(tmpdir(), "hank-bench-"));
  try {
    for (let index = 0; index < 20_000; index++) {
      const file = join(dir, `files/d${index % 200}/f${index}.txt`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `${index} lorem ipsum dolor sit amet\n`.repeat(32));
    }
    cpSync(join(dir, "files"), join(dir, "git"), { recursive: true });
    const [checkpoint, commit] = [ours(dir), await theirs(join(dir, "git"))];
    const what = "A checkpoint with its snapshot, 3 of 20,000 files changed, against `git add -A && git commit`";
    return [{ what, measured: checkpoint / commit, atMost: 1.5, detail: against(checkpoint, commit) }];
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
