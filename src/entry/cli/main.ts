import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { VERSION } from "../../base/generated/version.js";
import type { Host } from "../../base/host.js";
import { UsageError, UserError } from "../../base/user-error.js";
import { printLines } from "./print.js";
import { USAGE } from "./usage.js";

type Subcommand = (args: string[], host: Host) => Promise<number>;

/** Each command loads on demand, so that `validate` does not pay for the runner. */
const COMMANDS: Record<string, () => Promise<Subcommand>> = {
  validate: async () => (await import("./validate.js")).validate,
  init: async () => (await import("./init.js")).init,
  explain: async () => (await import("./explain.js")).explain,

  run: async () => (await import("./run.js")).run,
  plan: async () => (await import("./plan.js")).plan,
  eval: async () => (await import("./eval.js")).evalCommand,
  prompt: async () => (await import("./prompt.js")).prompt,
  status: async () => (await import("./inspect.js")).inspect.bind(null, "status"),
  checkpoints: async () => (await import("./inspect.js")).inspect.bind(null, "checkpoints"),
  report: async () => (await import("./inspect.js")).inspect.bind(null, "report"),
  diff: async () => (await import("./diff.js")).diff,
  approve: async () => (await import("./steer.js")).steer.bind(null, "approve"),
  answer: async () => (await import("./steer.js")).steer.bind(null, "answer"),
  revise: async () => (await import("./steer.js")).steer.bind(null, "revise"),
  skip: async () => (await import("./steer.js")).steer.bind(null, "skip"),
  rollback: async () => (await import("./steer.js")).steer.bind(null, "rollback"),
  restart: async () => (await import("./steer.js")).steer.bind(null, "restart"),
  retry: async () => (await import("./steer.js")).retry,

  action: async () => (await import("../action/main.js")).action,
};

export async function main(args: string[], host: Host): Promise<number> {
  try {
    return await dispatch(args, host);
  } catch (thrown) {
    // The system's own complaint names the cause and the path, and is no fault of ours.
    const error = thrown instanceof Error && "syscall" in thrown ? new UserError(thrown.message) : thrown;
    if (!(error instanceof UserError)) throw error;
    printLines(host.stderr, `error: ${error.message}`, ...(error.remedy ? [`hint: ${error.remedy}`] : []));
    return error instanceof UsageError ? 2 : 1;
  }
}

async function dispatch(args: string[], host: Host): Promise<number> {
  const [name, ...rest] = args;
  if (name === undefined) {
    host.stderr.write(USAGE);
    return 2;
  }
  if (["help", "--help", "-h", "--version"].includes(name)) {
    host.stdout.write(name === "--version" ? `${VERSION}\n` : USAGE);
    return 0;
  }
  const load = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (load) return (await load())(rest, host);
  if (/^-|[./]/.test(name) || existsSync(resolve(host.cwd, name))) {
    return (await import("./hankweave.js")).hankweave(args, host);
  }
  throw new UsageError(`unknown command "${name}"`, 'see "hank --help"');
}
