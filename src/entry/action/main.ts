import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { secretValues } from "../../base/gate/secret-values.js";
import { createSecrets } from "../../base/gate/secrets.js";
import type { Host } from "../../base/host.js";
import type { Problem } from "../../base/user-error.js";
import { UserError } from "../../base/user-error.js";
import { readEvent } from "../../github/event.js";
import { type ActionInputs, BadInputs, readInputs, variableFor } from "./inputs.js";
import { createRunner } from "./runner.js";
import { type ActionStep, type Conclusion, problemMarkdown } from "./step.js";

type Mode = (step: ActionStep) => Promise<Conclusion>;

/** Each mode loads on demand, so that `validate` does not pay for the runner. */
const MODES: Record<ActionInputs["mode"], () => Promise<Mode>> = {
  run: async () => (await import("./run-mode.js")).runMode,
  rehearse: async () => (await import("./run-mode.js")).runMode,
  split: async () => (await import("./run-mode.js")).runMode,
  join: async () => (await import("./run-mode.js")).runMode,
  validate: async () => (await import("./validation.js")).validateMode,
  eval: async () => (await import("./eval-mode.js")).evalMode,
  cleanup: async () => (await import("./cleanup-mode.js")).cleanupMode,
};

/** The steps of action.yml: the main one, `link-artifact` after the upload, and `settle`. */
export async function action([part]: string[], host: Host): Promise<number> {
  const { env } = host;
  const secrets = createSecrets([env[variableFor("github-token")], env.GITHUB_TOKEN].flatMap((token) => token || []));
  const runner = createRunner(host, secrets);
  try {
    const [{ inputs, inputFault }, event] = [inputsIn(env), await readEvent(env)];
    for (const password of inputs.hank.flatMap((named) => secretValues({ URL: named }))) secrets.add(password);
    const scratchDir = mkdtempSync(join(env.RUNNER_TEMP || tmpdir(), "hank-"));
    const step = { host, inputs, inputFault, event, runner, secrets, scratchDir };
    if (part === "link-artifact") {
      await (await import("./link-artifact.js")).linkArtifact(step);
      return 0;
    }
    if (part === "settle") {
      await (await import("./settle.js")).settle(step);
      return 0;
    }
    const conclusion = await (await MODES[inputs.mode]())(step);
    runner.setOutputs({ status: conclusion.status, reason: conclusion.reason });
    return conclusion.fails || conclusion.status === "invalid" ? 1 : 0;
  } catch (error) {
    // Left to Node, an unexpected error would be printed with its secrets.
    const problem = error instanceof UserError ? error : asBug(error);
    runner.annotate("error", problem);
    runner.summarise(problemMarkdown("Failed", problem, secrets));
    runner.setOutputs({ status: "failed" });
    return 1;
  }
}

function inputsIn(env: Host["env"]): Pick<ActionStep, "inputs" | "inputFault"> {
  try {
    return { inputs: readInputs(env) };
  } catch (error) {
    if (error instanceof BadInputs && error.rest.mode === "eval") return { inputs: error.rest, inputFault: error };
    throw error;
  }
}

function asBug(error: unknown): Problem {
  const message = error instanceof Error && error.stack ? error.stack : String(error);
  return { message, remedy: "this is a fault in hank-action itself; please report it" };
}
