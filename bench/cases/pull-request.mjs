// What builtin:pr-review sends to the model over a pull request's life, against one session that reviews the whole diff
// each time. Both run the real Claude Code program. The bytes of the requests stand for tokens.
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { startScriptedModel } from "../../test/support/scripted-model.mjs";
import { scriptedReviewer } from "../../test/support/scripted-reviewer.mjs";

const CLI = resolve("dist/cli.js");
const CLAUDE = resolve(
  `.tools/claude/node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
);
const KB = (bytes) => `${Math.round(bytes / 1024)} KiB`;

const ONE_SESSION = {
  "hank.json": {
    hank: [
      {
        id: "whole",
        name: "Review",
        model: "sonnet",
        continuationMode: "fresh",
        promptText: "Review pull-request/diff.patch against the repository in <%DATA_DIR%>. Write findings.json.",
      },
    ],
  },
  "hank.ci.json": {
    version: 1,
    steps: { whole: { findings: "findings.json", tools: ["Read", "Grep", "Glob", "Write"] } },
  },
};

/** Ten lines of ordinary length. */
const routine = (name) => `/** Adds up the items of an order that are still to be paid for. */
export function ${name}(order, options = {}) {
  const open = order.items.filter((item) => !item.isPaid);
  if (open.length === 0) return options.fallback ?? 0;
  let sum = 0;
  for (const { cents, quantity } of open) sum += cents * quantity;
  return options.round ? Math.round(sum / 100) * 100 : sum;
}

// The end of ${name}.
`;
const routines = (stem, count) => Array.from({ length: count }, (_, n) => routine(`${stem}_${n}`)).join("");

function repository(root, env) {
  const cwd = mkdtempSync(join(root, "project-"));
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd, env, encoding: "utf8" });
  function write(path, text) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  function commit() {
    git("add", "-A");
    git("commit", "-qm", "Change");
  }
  git("init", "-q", "-b", "main");
  const edit = (path, change) => write(path, change(readFileSync(join(cwd, path), "utf8")));
  const run = (...args) => promisify(execFile)(process.execPath, [CLI, "run", ...args, "--base", "main"], { cwd, env });
  return { cwd, git, write, edit, commit, run };
}

async function life(root) {
  const sessions = [];
  const model = await startScriptedModel(scriptedReviewer(sessions));
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, HANK_CLAUDE_PATH: CLAUDE, ...model.env };
  const { git, write, edit, commit, run } = repository(root, env);
  const baseline = mkdtempSync(join(root, "one-session-"));
  for (const [name, value] of Object.entries(ONE_SESSION)) writeFileSync(join(baseline, name), JSON.stringify(value));

  /** A review that finds too little is cheap, which no figure excuses. */
  async function review(errors, ...args) {
    const { findings } = JSON.parse((await run(...args, "--json")).stdout);
    if (findings.error !== errors) throw new Error(`${args[0]} found ${findings.error} errors, and not ${errors}`);
    const requests = model.requests.splice(0);
    const bytes = requests.reduce((sum, request) => sum + request.bytes, 0);
    return { sessions: sessions.splice(0).length, calls: requests.length, bytes };
  }

  async function compared(what, errors, atMost, mostSessions) {
    const [ours, theirs] = [await review(errors, "builtin:pr-review"), await review(errors, baseline, "--start-new")];
    const detail = `${KB(ours.bytes)} in ${ours.calls} calls, against ${KB(theirs.bytes)} in ${theirs.calls}`;
    return [
      { what: `${what}: bytes sent`, measured: ours.bytes / theirs.bytes, atMost, detail },
      ...(mostSessions
        ? [{ what: `${what}: sessions`, measured: ours.sessions, unit: "", atMost: mostSessions, detail: "" }]
        : []),
    ];
  }

  async function free(what) {
    const { calls } = await review(0, "builtin:pr-review");
    return { what: `${what}: calls`, measured: calls, unit: "", atMost: 0, detail: "" };
  }

  function onMain(path, change) {
    git("checkout", "-q", "main");
    edit(path, change);
    commit();
    git("checkout", "-q", "-");
  }

  try {
    const paths = Array.from({ length: 30 }, (_, n) => `src/part${n % 3}/module${n}.js`);
    for (const [n, path] of paths.entries()) write(path, routines(`total${n}`, 15));
    write(".gitattributes", "dist/** linguist-generated\n");
    commit();

    git("checkout", "-qb", "one-line");
    edit(paths[0], (text) => text.replace("let sum = 0;", "let sum = 1; // BUG"));
    commit();
    const rows = await compared("A one-line pull request", 1, 1.25, 1);

    git("checkout", "-qb", "fifteen", "main");
    for (const [n, path] of paths.slice(0, 15).entries())
      edit(path, (text) => text.replace("options = {}", "options") + routines(`extra${n}`, 5));
    edit(paths[4], (text) => text.replace("let sum = 0;", "let sum = 1; // BUG"));
    commit();
    rows.push(...(await compared("15 files", 1, 1.5)));

    edit(paths[4], (text) => text.replace("let sum = 1; // BUG", "let sum = 0 * 1;"));
    commit();
    rows.push(...(await compared("A one-line fix to those", 0, 0.35, 1)));

    onMain(paths[20], (text) => text + routine("unrelated"));
    git("rebase", "-q", "main");
    rows.push(await free("A rebase"));
    onMain(paths[21], (text) => text.replace("sum += ", "sum -= "));
    git("merge", "-q", "--no-edit", "main");
    rows.push(await free("A merge of the base that no reviewer would notice"));

    git("checkout", "-qb", "generated", "main");
    write("package-lock.json", "{}\n");
    write("dist/index.js", routines("bundled", 400));
    commit();
    return [...rows, await free("Only lock and generated files")];
  } finally {
    await model.close();
  }
}

/** What the run after a one-line push adds to the branch. Each file fills a batch. */
async function growth(root, batches) {
  const { git, write, edit, commit, run, cwd } = repository(root, { PATH: process.env.PATH, HOME: process.env.HOME });
  write("README.md", "# Demo\n");
  commit();
  git("checkout", "-qb", "topic");
  for (let n = 0; n < batches; n++) write(`module${n}.js`, routines(`total${n}`, 55));
  const origin = ["-C", `${cwd}.git`];
  git("init", "-q", "--bare", origin[1]);
  const remote = ["--remote", `file://${origin[1]}`, "--branch", "bench"];
  const review = (machine) => run("builtin:pr-review", "--rehearse", "--execution", `${cwd}-${machine}`, ...remote);
  await review("first");
  const before = git(...origin, "rev-parse", "bench").trim();
  edit("module7.js", (text) => text.replace("let sum = 0;", "let sum = 1;"));
  await review("second");
  const input = `bench\n^${before}\n`;
  return execFileSync("git", [...origin, "pack-objects", "-q", "--revs", "--thin", "--stdout"], { input }).length;
}

export default async function measure() {
  const root = mkdtempSync(join(tmpdir(), "hank-bench-"));
  try {
    const rows = await life(root);
    const [few, many] = [await growth(root, 20), await growth(root, 200)];
    const what = "One line changes in a review of 200 batches, against one of 20: bytes pushed";
    return [...rows, { what, measured: many / few, atMost: 2, detail: `${KB(many)} against ${KB(few)}` }];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
