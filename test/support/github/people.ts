import { type Answer, type Call, Forbidden, NOT_FOUND, type World } from "./routes.js";

export function peopleRoutes({ user }: World) {
  /** By login: `admin`, `write`, `read` or `none`. */
  const permissions = new Map<string, string>();

  return {
    state: { permissions },
    routes: {
      "GET /user"(): Answer {
        if (user.type === "Bot") throw new Forbidden();
        return [200, user];
      },
      "GET ~/collaborators/{username}/permission": ({ params: { username } }: Call): Answer =>
        permissions.has(username) ? [200, { permission: permissions.get(username) }] : NOT_FOUND,
    },
  };
}
