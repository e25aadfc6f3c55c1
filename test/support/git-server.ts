import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { git, scratch } from "./files.js";

export interface GitRequest {
  service: "fetch" | "push";
  path: string;
  /** Every `Authorization` header that came. */
  authorization: string[];
  status: number;
}

export interface GitServerOptions {
  /** When set, a request without exactly this token gets 401. */
  token?: string;
  /** The URL's path, without `.git`. */
  name?: string;
  /** Whether the token has `contents: write` just now. */
  mayPush?: () => boolean;
  /** Answers what is not for git, and says whether it did. */
  serve?: (request: IncomingMessage, response: ServerResponse) => boolean;
}

interface Refusal {
  status: number;
  times: number;
  only?: GitRequest["service"];
}

/** The status of a request that is never answered. */
const STALL = 0;

/** Pushes are checked, and any commit can be fetched, in part too. */
const AS_ON_GITHUB = `[http]
receivepack = true
[receive]
fsckObjects = true
autogc = false
[uploadpack]
allowAnySHA1InWant = true
allowFilter = true
`;

/** `git http-backend` would start one more process for each request. */
const BACKEND = join(git(".", "--exec-path"), "git-http-backend");

const RULESET_HOOK = `#!/bin/sh
echo "error: GH013: Repository rule violations found." >&2
exit 1
`;

/** Real git over loopback HTTP, for as long as the current test runs. `dir` is the bare repository. */
export async function startGitServer({
  token,
  name = "octo/demo",
  mayPush = () => true,
  serve,
}: GitServerOptions = {}) {
  const root = scratch();
  const dir = join(root, `${name}.git`);
  git(root, "init", "--bare", dir);
  appendFileSync(join(dir, "config"), AS_ON_GITHUB);

  const expected = `basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`;
  const requests: GitRequest[] = [];
  let refusal: Refusal | undefined;

  function statusFor({ service, authorization }: Omit<GitRequest, "status">): number {
    if (refusal && refusal.times > 0 && (refusal.only ?? service) === service) {
      refusal.times--;
      return refusal.status;
    }
    if (authorization.length > 1) return 400;
    if (service === "push" && !mayPush()) return 403;
    return token === undefined || authorization[0]?.replace(/^Basic/, "basic") === expected ? 200 : 401;
  }

  const server = createServer((request, response) => {
    if (serve?.(request, response)) return;
    const path = request.url ?? "";
    const service = path.includes("git-receive-pack") ? "push" : "fetch";
    const authorization = request.headersDistinct.authorization ?? [];
    const status = statusFor({ service, path, authorization });
    requests.push({ service, path, authorization, status });
    if (status === 200) runBackend(root, request, response).catch(() => response.destroy());
    else if (status !== STALL)
      response.writeHead(status, status === 401 ? { "WWW-Authenticate": 'Basic realm="git"' } : {}).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });

  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    url: `${origin}/${name}.git`,
    dir,
    requests,
    /** Answers with an HTTP status, never answers, or declines every push as a ruleset does. With no argument, serves again. */
    refuse(fault?: number | "GH013" | "stall", { times = Infinity, only }: Partial<Omit<Refusal, "status">> = {}) {
      const hook = join(dir, "hooks/pre-receive");
      rmSync(hook, { force: true });
      if (fault === "GH013") writeFileSync(hook, RULESET_HOOK, { mode: 0o755 });
      refusal = fault && fault !== "GH013" ? { status: fault === "stall" ? STALL : fault, times, only } : undefined;
    },
  };
}

export type GitServer = Awaited<ReturnType<typeof startGitServer>>;

async function runBackend(root: string, request: IncomingMessage, response: ServerResponse) {
  const { pathname, search } = new URL(request.url ?? "", "http://localhost");
  const body = await buffer(request);
  const backend = spawn(BACKEND, {
    stdio: ["pipe", "pipe", "ignore"],
    env: {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headersDistinct["git-protocol"]?.[0],
      REQUEST_METHOD: request.method,
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    },
  });
  backend.stdin.on("error", () => undefined).end(body);
  const reply = await buffer(backend.stdout);
  const split = reply.indexOf("\r\n\r\n");
  const lines = reply.subarray(0, split).toString().split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  response.writeHead(Number.parseInt(Status, 10), headers).end(reply.subarray(split + 4));
}
