import { type Answer, type Call, NOT_FOUND, type World } from "./routes.js";

export function pullRoutes(world: World) {
  const { pulls } = world;

  return {
    state: { pulls },
    routes: {
      "GET ~/pulls/{pull_number}"({ params }: Call): Answer {
        world.need("pull-requests: read", "contents: read");
        const pull = pulls.get(Number(params.pull_number));
        return pull ? [200, pull] : NOT_FOUND;
      },
    },
    resolvers: {
      Query: { repository: () => ({}) },
      Repository: {
        pullRequest(_, { number }) {
          world.need("pull-requests: read");
          if (pulls.has(number)) return { number };
          const message = `Could not resolve to a PullRequest with the number of ${number}.`;
          throw Object.assign(new Error(message), { type: "NOT_FOUND" });
        },
      },
    },
  };
}
