import type { Secrets } from "../../base/gate/secrets.js";
import type { Environment, Host } from "../../base/host.js";
import { once } from "../../base/memoized.js";
import { UserError } from "../../base/user-error.js";
import { keyVariables, unprefixed } from "../../hank/credentials.js";
import { codonsOf, type Hank, type Model } from "../../hank/hank.js";
import { KNOWN_PROVIDERS } from "../../hank/providers.js";
import { claudeCode } from "./claude/claude.js";
import type { Gateway } from "./gateway.js";
import type { Harness } from "./harness.js";
import { liveHarness } from "./live.js";
import { pi } from "./pi/pi.js";
import { createGateway } from "./proxy/proxy.js";
import { rehearsalHarness } from "./rehearsal.js";
import { requiringAnAnswer } from "./unanswered.js";

interface HarnessOptions {
  hank: Hank;
  host: Pick<Host, "cwd" | "env">;
  /** Scripts stand in for the agents. */
  rehearse: boolean;
  /** Every answer comes from a record, so no credential is needed. */
  replays?: boolean;
  /** Every model key in reach is added to these. */
  secrets: Secrets;
  /** Hears of an install, which takes a while. */
  notify(message: string): void;
}

export interface Harnesses {
  harnessFor(model: Model): Harness;
  gateway: Gateway;
  /** Checks every codon's credentials and installs the programs that the hank needs, before anything is spent. It does so once. */
  prepare(signal?: AbortSignal): Promise<{ warnings: string[] }>;
  close(): Promise<void>;
}

export function openHarnesses({ hank, host, rehearse, replays, secrets, notify }: HarnessOptions): Harnesses {
  const codons = codonsOf(hank).filter(({ ci }) => ci.if !== false);
  const { models } = hank;
  for (const key of modelKeys(hank, host.env)) secrets.add(key);

  const gateway = createGateway(hank, host.env, secrets);
  // A recorded error would only come again.
  const options = { host, notify, models, isConfined: hank.isConfined, retries: replays ? 0 : retriesIn(host.env) };
  const programs = { claude: claudeCode(options), pi: pi(options) };
  const guarded = requiringAnAnswer(hank);
  const closing = new AbortController();

  async function prepare(signal: AbortSignal): Promise<{ warnings: string[] }> {
    if (rehearse) return { warnings: [] };
    const warnings = new Set<string>();
    const callers = replays ? [] : codons;
    for (const { model, env: codonEnv } of callers) {
      for (const warning of await gateway.logIn(model, { kind: "agent", codonEnv })) warnings.add(warning);
    }
    for (const { model } of callers.flatMap(({ sentinels }) => sentinels)) {
      // A sentinel that cannot log in says so itself, and need not stop the run.
      for (const warning of await gateway.logIn(model, { kind: "sentinel" }).catch(() => [])) warnings.add(warning);
    }
    const needed = new Set(codons.map(({ model }) => programs[model.harness]));
    await Promise.all([...needed].map((program) => program.locate(signal)));
    return { warnings: [...warnings] };
  }

  return {
    gateway,
    harnessFor: ({ harness }) =>
      rehearse
        ? rehearsalHarness(secrets)
        : guarded(liveHarness({ program: programs[harness], gateway, secrets, models })),
    prepare: once((signal) => prepare(AbortSignal.any([closing.signal, ...(signal ? [signal] : [])]))),
    close() {
      closing.abort();
      return gateway.close();
    },
  };
}

function modelKeys(hank: Hank, env: Environment): string[] {
  const codons = codonsOf(hank);
  const callers = codons.flatMap((codon) => [codon, ...codon.sentinels]);
  const providers = new Set([...KNOWN_PROVIDERS, ...callers.map(({ model }) => model.provider)]);
  const names = new Set([...providers].flatMap(keyVariables));
  return [env, ...codons.map((codon) => codon.env)]
    .flatMap((variables) => Object.entries(variables))
    .flatMap(([name, value]) => (value && names.has(unprefixed(name)) ? value.trim() : []));
}

function retriesIn({ HANK_MODEL_RETRIES: written }: Environment): number | undefined {
  if (!written) return undefined;
  if (/^\d{1,2}$/.test(written)) return Number(written);
  throw new UserError(`HANK_MODEL_RETRIES is "${written}"`, "set it to a whole number from 0 to 99");
}
