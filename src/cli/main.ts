import type { Host } from "../host.js";
import { UsageError, UserError } from "../user-error.js";

type Command = (args: string[], host: Host) => Promise<number>;

/** Each command loads on demand, so that `validate` does not pay for the runner. */
const COMMANDS: Record<string, () => Promise<Command>> = {
  validate: async () => (await import("./validate.js")).validate,
};

export async function main([name = "", ...args]: string[], host: Host): Promise<number> {
  try {
    const load = COMMANDS[name];
    if (!load) throw new UsageError(`unknown command "${name}"`);
    return await (await load())(args, host);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    host.stderr.write(`error: ${error.message}\n${error.remedy ? `hint: ${error.remedy}\n` : ""}`);
    return error instanceof UsageError ? 2 : 1;
  }
}
