// What a closed network costs: for each codon, and for each byte.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import { startScriptedModel, steps } from "../../test/support/scripted-model.mjs";
import { against, median, race } from "../timing.mjs";

const run = promisify(execFile);
const CODONS = 20;
const MEGABYTES = 200;
const ROUNDS = 5;
const CLI = resolve("dist/cli.js");
const CLAUDE = resolve(
  `.tools/claude/node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
);
/** 127.0.0.1 would not go through the forward proxy. */
const SITE = "127.0.0.2";
const PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

const codon = (id, fields) => ({
  id,
  name: id,
  model: "anthropic/claude-haiku-4-5",
  continuationMode: "fresh",
  promptText: "Work.",
  ...fields,
});

/** Returns what runs these codons in a new execution. */
function hankOf(root, codons, env) {
  const dir = mkdtempSync(join(root, "hank-"));
  writeFileSync(join(dir, "hank.json"), JSON.stringify({ hank: codons }));
  mkdirSync(join(dir, "data"));
  return async (...flags) => {
    const cwd = mkdtempSync(join(root, "run-"));
    const args = ["run", dir, "--data", join(dir, "data"), "--execution", "run", "--isolation", "required", ...flags];
    const { PATH, HOME } = process.env;
    const { stderr } = await run(process.execPath, ["--import", PEAK, CLI, ...args], {
      cwd,
      env: { PATH, HOME, ...env },
    });
    return { agentRoot: join(cwd, "run/agentRoot"), peakMb: Number(/^peak (\d+)/m.exec(stderr)[1]) / 1024 };
  };
}

async function perCodon(root) {
  const model = await startScriptedModel(steps({ bash: "echo work" }, "Done."));
  const codons = Array.from({ length: CODONS }, (_, n) => codon(`c${n}`));
  const start = hankOf(root, codons, { HANK_CLAUDE_PATH: CLAUDE, ...model.env });
  const contender = (network) => async () => {
    model.requests.length = 0;
    await start("--network", network);
    if (model.requests.length !== 2 * CODONS) throw new Error(`the run with ${network} made the wrong calls`);
  };
  const { none, open } = await race(ROUNDS, { none: contender("none"), open: contender("open") }).finally(model.close);
  const what = `${CODONS} two-turn codons with \`network: none\`, against \`open\``;
  return [{ what, measured: none / open, atMost: 1.1, detail: against(none, open) }];
}

async function perByte(root) {
  const [key, cert] = [join(root, "key.pem"), join(root, "cert.pem")];
  await run("openssl", [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    "-subj",
    "/CN=bench",
    "-keyout",
    key,
    "-out",
    cert,
  ]);
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) =>
    Readable.from(Array(MEGABYTES).fill(Buffer.alloc(1e6))).pipe(response),
  );
  await once(server.listen(0, SITE), "listening");
  const site = `${SITE}:${server.address().port}`;
  const download = `curl -sSfk -o /tmp/download -w '%{size_download} %{time_total}' https://${site}/ > timing`;
  const start = hankOf(root, [codon("get", { rigSetup: [{ type: "command", command: { run: download } }] })]);

  const times = { [site]: [], open: [] };
  let peak = 0;
  try {
    for (let round = 0; round < ROUNDS; round++) {
      for (const network of [site, "open"]) {
        const { agentRoot, peakMb } = await start("--rehearse", "--network", network);
        const [bytes, seconds] = readFileSync(join(agentRoot, "timing"), "utf8").split(" ").map(Number);
        if (bytes !== MEGABYTES * 1e6) throw new Error(`the download with ${network} had ${bytes} bytes`);
        times[network].push(seconds * 1000);
        if (network === site) peak = Math.max(peak, peakMb);
      }
    }
  } finally {
    server.close();
  }
  const [listed, direct] = [median(times[site]), median(times.open)];
  const what = `A ${MEGABYTES} MB download over HTTPS through the allow-list`;
  return [
    { what: `${what}, against a direct one`, measured: listed / direct, atMost: 1.5, detail: against(listed, direct) },
    { what: `${what}: our peak memory`, measured: peak, unit: " MB", atMost: 200, detail: `most of ${ROUNDS} runs` },
  ];
}

export default async function measure() {
  const root = mkdtempSync(join(tmpdir(), "hank-bench-"));
  try {
    return [...(await perCodon(root)), ...(await perByte(root))];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
