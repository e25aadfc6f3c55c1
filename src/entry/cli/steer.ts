import type { Host } from "../../base/host.js";
import { UsageError, UserError } from "../../base/user-error.js";
import type { Steering } from "../../run/execution.js";
import { openExecution } from "../../run/open-execution.js";
import { noMoreThan, parse } from "./arguments.js";
import { readInvocation, refuseIfMoved } from "./invocation.js";
import { printHelp, printLines } from "./print.js";
import { TARGET_OPTIONS, withTarget } from "./target.js";
import { EXECUTION_USAGE } from "./usage.js";

export async function steer(action: Steering["action"], args: string[], host: Host): Promise<number> {
  // An answer may begin with a list mark or a minus sign, and no flag looks like that.
  const isText = (arg: string): boolean => (action === "answer" || action === "revise") && /^-[\s\d]/.test(arg);
  const words = args.map((arg) => (isText(arg) ? ` ${arg}` : arg));
  const { values, positionals } = parse(action, words, TARGET_OPTIONS);
  if (values.help) return printHelp(host.stdout, EXECUTION_USAGE);
  const command = commandOf(action, positionals);
  await withTarget(values, host, "change", async (target) => {
    const execution = await openExecution(target);
    try {
      const summary = await execution.steer(command);
      const fault = await execution.upstream.flush();
      if (fault) throw new UserError(`the decision did not reach the branch: ${fault.message}`, fault.remedy);
      const onward = target.isTemporary || !readInvocation(target.dir) ? "Run the hank again" : 'Run "hank retry"';
      printLines(host.stdout, `${summary.replace(/^./, (first) => first.toUpperCase())}. ${onward} to go on.`);
    } finally {
      await execution.close();
    }
  });
  return 0;
}

/** Runs the execution again as it was last run. */
export async function retry(args: string[], host: Host): Promise<number> {
  const { execution, help } = TARGET_OPTIONS;
  const { values, positionals } = parse("retry", args, { execution, help, json: { type: "boolean" } });
  if (values.help) return printHelp(host.stdout, EXECUTION_USAGE);
  noMoreThan(0, positionals, "retry");
  return withTarget(values, host, "change", async ({ dir }) => {
    const last = readInvocation(dir);
    if (!last) throw new UserError(`"hank run" has not run in ${dir}`, 'use "hank run" with the path of the hank');
    refuseIfMoved(dir, last);
    const { run } = await import("./run.js");
    const end = last.args.indexOf("--");
    const flags = [...last.args.slice(0, end), `--execution=${dir}`, ...(values.json ? ["--json"] : [])];
    return run([...flags, ...last.args.slice(end)], { ...host, cwd: last.cwd });
  });
}

function commandOf(action: Steering["action"], words: string[]): Steering {
  const required = (name: string): string => {
    noMoreThan(1, words, action);
    if (words[0]) return words[0];
    throw new UsageError(`${name} is missing`, `use "hank ${action} ${name}"`);
  };
  switch (action) {
    case "approve":
      noMoreThan(1, words, action);
      return { action, checkpoint: words[0] };
    case "answer":
    case "revise":
      return { action, text: words.length > 1 ? words.map((word) => word.trim()).join(" ") : required("TEXT") };
    case "skip":
      return { action, id: required("ID") };
    case "rollback":
      return { action, target: required("TARGET") };
    case "restart":
      noMoreThan(0, words, action);
      return { action };
  }
}
