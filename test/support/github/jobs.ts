import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { type Answer, type Call, NOT_FOUND, page, type World } from "./routes.js";

/** By name. A log of `null` has expired. */
type Jobs = Record<string, { conclusion: string; log: string | null }>;

/** Workflow runs, their jobs and the jobs' logs. */
export function jobRoutes(world: World) {
  const runs: Record<string, never>[] = [];
  const jobs: { id: number; run_id: number; name: string; conclusion: string; log: string | null }[] = [];

  // As on GitHub, a log is on another server, which needs no token.
  const storage = createServer(({ url }, response) => {
    response.writeHead(200, { "content-type": "text/plain" }).end(jobs.find(({ id }) => url === `/${id}`)?.log);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => storage.close().closeAllConnections());

  function addRun(run: { name: string; event: string; head_sha: string }, named: Jobs): number {
    const id = world.nextId();
    const hasFailed = Object.values(named).some(({ conclusion }) => conclusion !== "success");
    const workflow_id = runs.find(({ name }) => name === run.name)?.workflow_id ?? id;
    runs.unshift({ ...run, id, workflow_id, conclusion: hasFailed ? "failure" : "success" });
    for (const [name, job] of Object.entries(named)) jobs.push({ ...job, name, id: world.nextId(), run_id: id });
    return id;
  }

  function listed(key: string, items: unknown[], url: URL): Answer {
    world.need("actions: read");
    const [status, some, headers] = page(items, url);
    return [status, { total_count: items.length, [key]: some }, headers];
  }

  return {
    state: { addRun },
    routes: {
      "GET ~/actions/runs": ({ url }: Call): Answer =>
        listed(
          "workflow_runs",
          runs.filter(({ head_sha }) => head_sha === url.searchParams.get("head_sha")),
          url,
        ),
      "GET ~/actions/runs/{run_id}"({ params }: Call): Answer {
        world.need("actions: read");
        const run = runs.find(({ id }) => id === Number(params.run_id));
        return run ? [200, run] : NOT_FOUND;
      },
      "GET ~/actions/runs/{run_id}/jobs": ({ params, url }: Call): Answer =>
        listed(
          "jobs",
          jobs.filter(({ run_id }) => run_id === Number(params.run_id)).map(({ log, ...job }) => job),
          url,
        ),
      "GET ~/actions/jobs/{job_id}/logs"({ params }: Call): Answer {
        world.need("actions: read");
        const log = jobs.find(({ id }) => id === Number(params.job_id))?.log;
        if (typeof log !== "string") return [410, { message: "Gone" }];
        return [302, undefined, { location: `http://127.0.0.1:${storage.address().port}/${params.job_id}` }];
      },
    },
  };
}
