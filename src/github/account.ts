import type { GitHub } from "./client.js";
import { isPermanent } from "./faults.js";

const JOB_TOKEN_LOGIN = "github-actions[bot]";

/** The account that our token writes as. */
export interface OwnAccount {
  /** Only a person's token can ask who it is. For an app's, we know no more than that it writes as a bot. */
  login(): Promise<string | undefined>;
  isOurs(account: { author: string; byBot: boolean }): Promise<boolean>;
}

export function ownAccount({ api }: GitHub, usesJobToken: boolean): OwnAccount {
  let self: { login?: string } | undefined = usesJobToken ? { login: JOB_TOKEN_LOGIN } : undefined;

  async function identify(): Promise<{ login?: string }> {
    try {
      return { login: (await api.rest.users.getAuthenticated()).data.login };
    } catch (error) {
      if (isPermanent(error)) return {};
      throw error;
    }
  }

  async function login(): Promise<string | undefined> {
    self ??= await identify();
    return self.login;
  }

  return {
    login,
    async isOurs({ author, byBot }) {
      const ours = await login();
      return ours ? author === ours : byBot;
    },
  };
}
