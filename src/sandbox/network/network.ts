/** Gives each step the network that the workflow and the sidecar leave it. */
import { type Emit, warning } from "../../base/events.js";
import type { Environment } from "../../base/host.js";
import type { Layout } from "../../base/layout.js";
import { UserError } from "../../base/user-error.js";
import type { CodonRun } from "../../hank/codon-run.js";
import { type Codon, codonsOf, type Hank } from "../../hank/hank.js";
import { PROVIDER_TOOLS } from "../../hank/hosts.js";
import type { Launch } from "../launch.js";
import { directRefusals } from "./direct-calls.js";
import { type AllowList, enforced, isOpen, type Policy, policyOf, remedy } from "./policy.js";
import { allowsProviderTools, type ProviderTools, providerToolRefusal } from "./provider-tools.js";

export interface StepNetwork {
  launch: Launch;
  /** Present on a closed network. */
  providerTools?: ProviderTools;
  /** What was refused to the processes of `launch`, one of which failed with this output and these settings. */
  refusalsBehind?(output: string, settings: string): string[];
}

/** Refusals are emitted as warnings. */
export type RunNetwork = (run: CodonRun, emit: Emit, place: { launch: Launch; layout: Layout }) => StepNetwork;

export interface NetworkOptions {
  hank: Hank;
  host: { env: Environment };
  rehearse: boolean;
  /** What the workflow or the command line says, if it says anything. */
  network?: AllowList;
  /** How the user gives settings, for a message that names one. Default: as flags. */
  settings?: "input" | "flag";
}

/** An agent chooses the names, and could fill a comment with them. */
const MOST_NAMED = 20;

export const openNetwork: RunNetwork = (_run, _emit, { launch }) => ({ launch });

export function wantsClosedNetwork(options: NetworkOptions): boolean {
  return codonsOf(options.hank).some((codon) => policyFor(options, codon).length > 0);
}

function policyFor({ network, settings = "flag" }: NetworkOptions, codon: Codon): Policy {
  return enforced(policyOf(network, codon), settings);
}

export async function closedNetwork(options: NetworkOptions): Promise<RunNetwork> {
  if (!options.rehearse) requireWebSearch(options);
  const { closeNetwork } = await import("./closed.js");
  const named = new Map<string, Set<string>>();
  return (run, emit, { launch, layout }) => {
    const policy = policyFor(options, run.codon);
    if (policy.length === 0) return { launch };
    const refusals = new Set<string>();
    const onRefusal = (refusal: string): void => {
      if (refusals.size < MOST_NAMED) refusals.add(refusal);
      const said = named.get(run.id) ?? new Set();
      if (said.has(refusal) || said.size > MOST_NAMED) return;
      named.set(run.id, said.add(refusal));
      const message = `${run.id}: ${said.size > MOST_NAMED ? "the closed network refused more hosts than these" : refusal}`;
      emit("error", warning(message, run.id, "network"));
    };
    const refusal: ProviderTools["refusal"] = (body) => {
      const reason = providerToolRefusal(policy, body);
      if (reason) onRefusal(reason);
      return reason;
    };
    // Where nobody chose to close the network, an agent that needs to search should try, so that the refusal says so.
    const areOffered = allowsProviderTools(policyOf(options.network, run.codon).filter((list) => !isOpen(list)));
    return {
      launch: closeNetwork(launch, { policy, env: options.host.env, layout, onRefusal }),
      providerTools: { areOffered, refusal },
      refusalsBehind(output, settings) {
        for (const direct of directRefusals(policy, output, settings)) onRefusal(direct);
        return [...refusals];
      },
    };
  };
}

/** Its searches would be refused and it would answer from memory, though nobody chose to close its network. */
function requireWebSearch(options: NetworkOptions): void {
  const searcher = codonsOf(options.hank).find(
    (codon) => codon.ci.tools?.includes("WebSearch") && policyOf(options.network, codon).length === 0,
  );
  if (!searcher) return;
  const message = `"${searcher.id}" has "WebSearch", and the network is closed by default`;
  throw new UserError(message, remedy(policyFor(options, searcher), PROVIDER_TOOLS));
}
