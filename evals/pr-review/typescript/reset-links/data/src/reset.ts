import { createHash, randomBytes } from "node:crypto";
import type { Store } from "./store.js";

const LIFETIME = 15 * 60 * 1000;

const keyOf = (token: string): string => `reset:${createHash("sha256").update(token).digest("hex")}`;

export class ResetTokens {
  constructor(private readonly store: Store) {}

  async issue(userId: string): Promise<string> {
    const token = randomBytes(32).toString("base64url");
    await this.store.put(keyOf(token), userId, LIFETIME);
    return token;
  }

  async redeem(token: string): Promise<string | undefined> {
    return this.store.take(keyOf(token));
  }
}
