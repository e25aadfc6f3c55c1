// How much less the model is sent when the conversation is compacted between tasks. It counts bytes, not dollars.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { startScriptedModel } from "../../test/support/scripted-model.mjs";

const run = promisify(execFile);
const TASKS = 15;
/** 40 KB a task, in pieces that Claude Code passes on whole. */
const READS = 4;
const READ_BYTES = 10_000;
const SUMMARY = "What was decided, and what is left to do. ".repeat(50);
const CLI = resolve("dist/cli.js");
const CLAUDE = resolve(
  `.tools/claude/node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
);

const work = { id: "work", name: "Work", model: "anthropic/claude-haiku-4-5", promptText: "Do the next task." };
const checklist = Array.from({ length: TASKS }, (_, n) => `- [ ] ${n + 1}. Task ${n + 1}\n`).join("");

const WITH_RESETS = {
  "hank.json": {
    hank: [
      {
        ...work,
        continuationMode: "fresh",
        rigSetup: [{ type: "command", command: { run: 'printf %s "$LIST" > tasks.md' } }],
        env: { LIST: checklist },
      },
    ],
  },
  "hank.ci.json": { version: 1, steps: { work: { tasks: { file: "tasks.md" } } } },
};

const IN_ONE_CONVERSATION = {
  "hank.json": {
    hank: [
      {
        type: "loop",
        id: "all",
        name: "All tasks",
        terminateOn: { type: "iterationLimit", limit: TASKS },
        codons: [{ ...work, continuationMode: "continue-previous" }],
      },
    ],
  },
};

function reply({ isCompaction, step }) {
  if (isCompaction) return SUMMARY;
  return step < READS ? { bash: `seq 100000 200000 | tr '\\n' ' ' | head -c ${READ_BYTES}` } : "Done.";
}

async function bytesSent(files, compactions) {
  const cwd = mkdtempSync(join(tmpdir(), "hank-bench-"));
  const model = await startScriptedModel(reply);
  try {
    for (const [name, body] of Object.entries(files)) writeFileSync(join(cwd, name), JSON.stringify(body));
    mkdirSync(join(cwd, "data"));
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, HANK_CLAUDE_PATH: CLAUDE, ...model.env };
    await run(process.execPath, [CLI, "run", ".", "--data", "data"], { cwd, env });

    const { requests } = model;
    const readAll = requests.filter(({ toolResults }) => toolResults.join("").length >= READS * READ_BYTES);
    const summaries = requests.filter(({ isCompaction }) => isCompaction);
    if (readAll.length !== TASKS || summaries.length !== compactions) {
      throw new Error(`${readAll.length} tasks got all of their output, and there were ${summaries.length} summaries`);
    }
    return requests.reduce((sum, { bytes }) => sum + bytes, 0);
  } finally {
    await model.close();
    rmSync(cwd, { recursive: true, force: true });
  }
}

export default async function measure() {
  const [reset, unbroken] = await Promise.all([bytesSent(WITH_RESETS, TASKS - 1), bytesSent(IN_ONE_CONVERSATION, 0)]);
  const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
  return [
    {
      what: `Bytes sent for ${TASKS} tasks of ${(READS * READ_BYTES) / 1000} KB of tool output, against no resets`,
      measured: reset / unbroken,
      atMost: 0.333,
      detail: `${megabytes(reset)}, summaries included, against ${megabytes(unbroken)}`,
    },
  ];
}
