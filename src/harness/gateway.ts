import type { Model } from "../hank/hank.js";
import type { Usage } from "./harness.js";

/** Holds the model keys. Callers get a throwaway token for a loopback proxy that counts and caps what they spend. */
export interface Gateway {
  /** Rejects with a `UserError` that names the variable when the provider has no credentials. */
  lease(request: LeaseRequest): Promise<Lease>;
  close(): Promise<void>;
}

export interface LeaseRequest {
  model: Model;
  /** A sentinel prefers `HANKWEAVE_SENTINEL_<KEY>`; an agent's key may come from its codon's `env`. */
  holder: { kind: "sentinel" } | { kind: "agent"; codonEnv: Record<string, string> };
  refusal(): string | undefined;
  /** Called for each call that passes the proxy, before its reply ends. */
  onUsage(usage: Usage): void;
}

export type Lease = { release(): void } & (
  | {
      proxied: true;
      /** Stands for the provider's API root, without a version: append `/v1` where the provider's own URL has it. */
      baseUrl: string;
      token: string;
    }
  | {
      /** The proxy cannot cover this provider, so the holder gets the real variables and reports usage itself. */
      proxied: false;
      credentials: Record<string, string>;
      price(usage: Omit<Usage, "costUsd">): number | null;
    }
);
