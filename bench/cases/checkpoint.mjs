// The store alone, compiled from src/: a whole `hank run` would measure its processes instead.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { against, median, race, timed } from "../timing.mjs";

const ENTRY = `export { openStore } from "./checkpoint/open.js";
export { createSecrets } from "./gate/secrets.js";
export { layoutAt } from "./layout.js";`;

const state = {
  version: 1,
  slug: "bench",
  rehearsal: false,
  run: { number: 1, order: [1, 1] },
  totalCostUsd: 0,
  status: "running",
  attempts: 0,
  skips: [],
  answers: [],
  patterns: [["**/*"]],
  always: [],
  fingerprints: {},
};

function write(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}

const kilobyte = (seed) => `${seed} lorem ipsum dolor sit amet\n`.repeat(32);

export default async function measure() {
  const dir = mkdtempSync(join(tmpdir(), "hank-bench-"));
  try {
    const outfile = join(dir, "store.cjs");
    const resolveDir = fileURLToPath(new URL("../../src", import.meta.url));
    buildSync({ stdin: { contents: ENTRY, resolveDir }, outfile, bundle: true, platform: "node" });
    const { openStore, createSecrets, layoutAt } = createRequire(import.meta.url)(outfile);

    const start = async (name) => {
      const layout = layoutAt(join(dir, name));
      const secrets = createSecrets(["made-up-key-0123456789abcdef", "made-up-token-0123456789abcdef"]);
      const store = await openStore({ layout, host: { cwd: dir, env: process.env }, secrets });
      await store.note({ kind: "start", title: name, state });
      const save = (kind, codonId, rest) => store.save({ kind, codonId, title: name, ...state, state, ...rest });
      return { layout, store, save };
    };
    return [await againstGit(start, join(dir, "git")), ...(await overALongRun(start))];
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

async function againstGit(start, repository) {
  const { layout, store, save } = await start("wide");
  const git = (command) => execFileSync("sh", ["-c", command], { cwd: repository });
  const commit = () => git("git add -A && git -c user.name=b -c user.email=b@localhost -c gc.auto=0 commit -qm x");
  const edit = (root, files, round) => {
    for (const file of files) write(join(root, `d${file % 200}/f${file}.txt`), kilobyte(`${file}.${round}`));
  };
  const all = Array.from({ length: 20_000 }, (_, index) => index);
  for (const root of [layout.agentRoot, repository]) edit(root, all, "first");
  // Git reads a file again for as long as it is as new as the index.
  await sleep(1100);
  git("git init -q");
  commit();
  await save("completed", "first");

  const { ours, theirs } = await race(15, {
    async ours(round) {
      const writtenSince = Date.now();
      edit(layout.agentRoot, [1, 2, 3], round);
      if ((await save("completed", "edit", { writtenSince })).changed.length !== 3)
        throw new Error("an edit was missed");
    },
    theirs(round) {
      edit(repository, [1, 2, 3], round);
      commit();
    },
  });
  await store.close();
  const what = "A checkpoint of 3 changed files among 20,000, against `git add -A && git commit`";
  return { what, measured: ours / theirs, atMost: 1, detail: against(ours, theirs) };
}

/** Each codon changes 3 files, sends 10 events, delivers an output and archives a file. It makes two checkpoints. */
async function openLoop(start, name) {
  const { layout, store, save } = await start(name);
  const entries = [];
  return {
    store,
    async codon() {
      const index = entries.length;
      const codonId = `edit#${index}`;
      for (const file of ["a.md", "b.md", "c.md"]) write(join(layout.agentRoot, file), kilobyte(file + index));
      for (let count = 0; count < 10; count++) {
        const data = { message: `${codonId} ${kilobyte(count).slice(0, 150)}` };
        store.append({ id: crypto.randomUUID(), timestamp: new Date().toISOString(), type: "info", data });
      }
      let checkpointSha;
      const completing = await timed(async () => {
        checkpointSha = (await save("completed", codonId, { touched: [], writtenSince: 0 })).sha;
      });

      const touched = [`rigArchive/loop-${index}/edit-${index}/a.md`, `output/a-${index}.md`];
      for (const path of touched) write(join(layout.root, path), kilobyte(path));
      entries.push({ sourcePath: "a.md", archivePath: touched[0], codonId, checkpointSha, timestamp: new Date() });
      write(layout.manifestFile, JSON.stringify({ version: "1.0.0", entries }, null, 2));
      return completing + (await timed(() => save("archive", codonId, { touched })));
    },
  };
}

async function overALongRun(start) {
  const ROUNDS = 21;
  const advance = async (loop, checkpoints) => {
    while (loop.store.line.length < checkpoints) await loop.codon();
    return loop;
  };
  const long = await advance(await openLoop(start, "long"), 1000 - ROUNDS);
  const [early, late] = [[], []];
  // Each early figure comes from a new execution, with the code as warm as it is for the late one.
  for (let round = 0; round < ROUNDS; round++) {
    const short = await advance(await openLoop(start, `short-${round}`), 9);
    early.push((await short.codon()) / 2);
    late.push((await long.codon()) / 2);
    await short.store.close();
  }
  await long.store.close();
  const what = "The 1,000th checkpoint against the 10th, with the archive, outputs and events growing";
  const detail = `${median(late).toFixed(1)} ms against ${median(early).toFixed(1)} ms`;
  return [{ what, measured: median(late) / median(early), atMost: 1.5, detail }];
}
