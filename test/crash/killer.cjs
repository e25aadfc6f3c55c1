// Loaded into the runner with --require. It counts the runner's file writes and process starts by kind, and either
// reports the counts (KILL_REPORT) or sends SIGKILL at the one that KILL_AT names.
const childProcess = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");

const target = JSON.parse(process.env.KILL_AT ?? "{}");
const counts = {};
const { writeFileSync } = fs;

const die = () => process.kill(target.wholeGroup ? -process.pid : process.pid, "SIGKILL");

function reached(kind) {
  counts[kind] = (counts[kind] ?? 0) + 1;
  return kind === target.kind && counts[kind] === target.nth;
}

function kindOf(paths) {
  if (/rigArchive|archive-manifest/.test(paths)) return "archive";
  if (/answers\/\w+\.jsonl$/.test(paths)) return "answer";
  if (paths.includes("checkpoints.git")) return "checkpoint";
  return paths.includes("/output") ? "output" : "other";
}

for (const name of ["renameSync", "writeFileSync", "rmSync", "rmdirSync", "mkdirSync", "copyFileSync", "linkSync"]) {
  const original = fs[name];
  fs[name] = (...args) => {
    const paths = name === "writeFileSync" ? String(args[0]) : args.join(" ");
    if (!reached(kindOf(paths))) return original(...args);
    // A write can be cut anywhere, so leave half of it.
    if (name === "writeFileSync") original(args[0], args[1].slice(0, args[1].length / 2), args[2]);
    die();
  };
}

const { spawn } = childProcess;
childProcess.spawn = (command, args, ...rest) => {
  const kind = command !== "git" ? "process" : args.includes("push") ? "push" : "other";
  if (reached(kind)) setTimeout(die, target.delayMs);
  return spawn(command, args, ...rest);
};

syncBuiltinESMExports();
if (process.env.KILL_REPORT) process.on("exit", () => writeFileSync(process.env.KILL_REPORT, JSON.stringify(counts)));
