import { createHash, randomBytes } from "node:crypto";

const LIFETIME = 15 * 60 * 1000;

const keyOf = (token: string): string => `reset:${createHash("sha256").update(token).digest("hex")}`;

export class ResetTokens {
  private readonly pending = new Map<string, string>();

  async issue(userId: string): Promise<string> {
    const token = randomBytes(32).toString("base64url");
    this.pending.set(keyOf(token), userId);
    setTimeout(() => this.pending.delete(keyOf(token)), LIFETIME).unref();
    return token;
  }

  async redeem(token: string): Promise<string | undefined> {
    const userId = this.pending.get(keyOf(token));
    this.pending.delete(keyOf(token));
    return userId;
  }
}
