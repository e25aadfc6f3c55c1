// A process that makes checkpoints until it is killed or fails, and prints the id of each one that `save` returned.
import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { openStore } from "../../src/checkpoint/open.js";
import { createSecrets } from "../../src/gate/secrets.js";
import { layoutAt } from "../../src/layout.js";

const { root, remote, state, eventBytes = 10 } = JSON.parse(process.argv[2] ?? "");
const layout = layoutAt(root);
writeSync(1, "opening\n");
const store = await openStore({ layout, host: { cwd: root, env: process.env }, secrets: createSecrets(), remote });
if (store.line.length === 0) await store.note({ kind: "start", title: "", state });
mkdirSync(layout.agentRoot, { recursive: true });

for (;;) {
  const step = store.line.length;
  for (const name of ["a", "b", "c"]) writeFileSync(join(layout.agentRoot, name), `${step}`);
  store.append({
    id: `${step}`,
    timestamp: "",
    type: "info",
    data: { message: randomBytes(eventBytes).toString("hex") },
  });
  const request = { codonId: "c", title: "", patterns: [["*"]], always: [], state: { ...state, attempts: step } };
  writeSync(1, `${(await store.save({ kind: "completed", ...request })).sha}\n`);
  store.push();
}
