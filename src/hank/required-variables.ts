import type { Environment } from "../base/host.js";
import { UsageError } from "../base/user-error.js";
import { isModelCredential } from "./credentials.js";
import type { Hank } from "./hank.js";

/**
 * The variables to pass on in a terminal. A hank of the user's own gets those that it requires. Someone else's could ask
 * for any secret that way, so the user must name them.
 */
export function withRequired({ origin, requirements }: Hank, passEnv: string[], env: Environment): string[] {
  if (!origin) return [...passEnv, ...requirements.env];
  const unpassed = requirements.env.filter((name) => env[name] && !isModelCredential(name) && !passEnv.includes(name));
  if (unpassed.length === 0) return passEnv;
  throw new UsageError(
    `the hank asks for ${unpassed.join(", ")}, and comes from another repository`,
    `if its rigs and agents may have that, add --pass-env ${unpassed.join(",")}`,
  );
}
