import { ResetTokens } from "./reset.js";
import { type Redis, Store } from "./store.js";

export function createServices(redis: Redis) {
  const store = new Store(redis);
  return { store, resetTokens: new ResetTokens() };
}
