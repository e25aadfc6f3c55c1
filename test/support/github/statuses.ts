import type { Answer, Call, World } from "./routes.js";

export function statusRoutes(world: World) {
  const statuses: { sha: string; state: string; context: string; description: string; target_url: string }[] = [];

  return {
    state: { statuses },
    routes: {
      "POST ~/statuses/{sha}"({ params: { sha }, body }: Call): Answer {
        world.need("statuses: write");
        return [201, { id: statuses.push({ sha, ...body } as never), ...body }];
      },
    },
  };
}
