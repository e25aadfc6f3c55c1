// An eval that has nothing to do, after one with the real Claude Code program and a scripted model.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { startScriptedModel } from "../../test/support/scripted-model.mjs";
import { codon, writeHank } from "../rehearsal.mjs";
import { against, race } from "../timing.mjs";

const CLI = resolve("dist/cli.js");
const CLAUDE = resolve(
  `.tools/claude/node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
);

export default async function measure() {
  const cwd = mkdtempSync(join(tmpdir(), "hank-bench-"));
  const model = await startScriptedModel(() => "Done.");
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, HANK_CLAUDE_PATH: CLAUDE, ...model.env };
  const evaluate = (cases) =>
    promisify(execFile)(process.execPath, [CLI, "eval", "hank", "--cases", cases], { cwd, env });
  try {
    writeHank(cwd, [codon("only")]);
    for (let n = 0; n < 100; n++) {
      const dir = join(cwd, "cases", n < 10 ? "few" : "rest", String(n));
      mkdirSync(join(dir, "data"), { recursive: true });
      writeFileSync(join(dir, "data/input.txt"), String(n));
      writeFileSync(join(dir, "case.json"), JSON.stringify({ check: n % 4 ? "true" : "false" }));
    }
    await evaluate("cases");
    const made = model.requests.length;
    const { few, many } = await race(3, { few: () => evaluate("cases/few"), many: () => evaluate("cases") });
    const paid = model.requests.length - made;
    return [
      { what: "An unchanged eval of 100 cases", measured: paid, atMost: 0, unit: " paid", detail: `of ${made} calls` },
      { what: "Its time, against one of 10 cases", measured: many / few, atMost: 12, detail: against(many, few) },
    ];
  } finally {
    await model.close();
    rmSync(cwd, { recursive: true, force: true });
  }
}
