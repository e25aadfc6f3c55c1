import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../user-error.js";

/** Every descendant inherits this variable, which finds those that left the process group, as agents' shells do. */
export const MARK_NAME = "HANK_LAUNCH";

export interface ProcessTree {
  /** The leader and its descendants that still run. */
  members(): number[];
  /** Resolves once none is left. */
  kill(): Promise<void>;
}

const KILL_ROUNDS = 200;

/** Call it at once after starting `leader` in a process group of its own, with `mark` in its environment. */
export function trackProcesses(leader: number, mark: string): ProcessTree {
  const assignment = `${MARK_NAME}=${mark}`;
  const born = readStatus(leader)?.started;
  const members = (): number[] =>
    born === undefined ? membersByPs(leader, assignment) : membersByProc(leader, born, assignment);
  return {
    members,
    async kill() {
      sendSignal(-leader, "SIGKILL");
      // Bounded, since a process stuck in the kernel, or one started through sudo, outlasts SIGKILL.
      for (let round = 0; round < KILL_ROUNDS; round++) {
        const left = members();
        if (left.length === 0) return;
        for (const pid of left) sendSignal(pid, "SIGKILL");
        await sleep(Math.min(round, 10));
      }
    },
  };
}

export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (codeOf(error) !== "ESRCH" && codeOf(error) !== "EPERM") throw error;
  }
}

export interface ProcessStatus {
  running: boolean;
  group: number;
  /** In clock ticks since boot. With the id, it tells a process from a later one that got the same id. */
  started: number;
}

/** Absent for a process that is gone, and on systems without `/proc`. */
export function readStatus(pid: number): ProcessStatus | undefined {
  const stat = readProc(pid, "stat");
  if (!stat) return undefined;
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return { running: fields[0] !== "Z" && fields[0] !== "X", group: Number(fields[2]), started: Number(fields[19]) };
}

function readProc(pid: number, file: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    // It has just ended, or is another user's.
    return undefined;
  }
}

function membersByProc(leader: number, born: number, assignment: string): number[] {
  const pids = readdirSync("/proc").map(Number).filter(Number.isInteger);
  return pids.filter((pid) => {
    const status = readStatus(pid);
    if (!status?.running || status.started < born) return false;
    return status.group === leader || readProc(pid, "environ")?.includes(assignment);
  });
}

/** On macOS, `-E` appends each process's environment to its command. */
function membersByPs(leader: number, assignment: string): number[] {
  const { stdout } = spawnSync("/bin/ps", ["-xEww", "-o", "pid=,pgid=,state=,command="], {
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return (stdout ?? "").split("\n").flatMap((line) => {
    const [pid, group, state] = line.trim().split(/\s+/, 3);
    const isOurs = Number(group) === leader || line.includes(assignment);
    return isOurs && !state?.startsWith("Z") ? [Number(pid)] : [];
  });
}
