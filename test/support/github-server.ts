import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const REPOSITORY = { id: 1001, name: "demo", full_name: "acme/demo", owner: { login: "acme" } };
export const JOB_TOKEN = "made-up-job-token-5f1c9a7e2b";
export const JOB_BOT = { login: "github-actions[bot]", type: "Bot" };

export interface Account {
  login: string;
  type: string;
}

export interface StoredComment {
  id: number;
  issue: number;
  body: string;
  user: Account;
  html_url: string;
  created_at: string;
  reactions: string[];
}

export interface Fault {
  /** Tested against `METHOD /path`, without the `/repos/acme/demo` in front. */
  on: RegExp;
  status: number;
  message?: string;
  headers?: Record<string, string>;
  /** Default: for ever. */
  times?: number;
  /** The request takes effect, and only its answer is lost. */
  afterEffect?: boolean;
}

type Answer = [status: number, body?: unknown, headers?: Record<string, string>];

const NOT_FOUND: Answer = [404, { message: "Not Found" }];
const NOT_ACCESSIBLE = "Resource not accessible by integration";
const TOO_LONG: Answer = [422, { message: "Body is too long (maximum is 65536 characters)" }];

export type GitHubServer = Awaited<ReturnType<typeof startGitHub>>;

/** The part of GitHub's REST API that the Action uses, on loopback, under `/api/v3` as on Enterprise Server. */
export async function startGitHub({ token = JOB_TOKEN, user = JOB_BOT }: { token?: string; user?: Account } = {}) {
  const comments: StoredComment[] = [];
  const labels = new Set<string>();
  const statuses: { sha: string; state: string; context: string; description: string; target_url: string }[] = [];
  const pulls = new Map<number, object>();
  /** By login: `admin`, `write`, `read` or `none`. */
  const permissions = new Map<string, string>();
  const faults: Fault[] = [];
  /** Every request, as `METHOD /path`. */
  const requests: string[] = [];
  let lastId = 5000;

  function addComment(author: string | Account, body: string, issue = 7): StoredComment {
    const id = ++lastId;
    const account = typeof author === "string" ? { login: author, type: "User" } : author;
    const html_url = `https://github.example/acme/demo/pull/${issue}#issuecomment-${id}`;
    const comment = { id, issue, body, user: account, html_url, created_at: new Date().toISOString(), reactions: [] };
    comments.push(comment);
    return comment;
  }

  function page(items: unknown[], url: URL): Answer {
    const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
    const number = Number(url.searchParams.get("page") ?? 1);
    const next = new URL(url);
    next.searchParams.set("page", String(number + 1));
    const headers = number * size < items.length ? { link: `<${next}>; rel="next"` } : undefined;
    return [200, items.slice((number - 1) * size, number * size), headers];
  }

  function answer(line: string, url: URL, body: Record<string, never>): Answer {
    const onComment = (act: (comment: StoredComment) => Answer) => (id: string) => {
      const comment = comments.find((candidate) => candidate.id === Number(id));
      return comment ? act(comment) : NOT_FOUND;
    };
    const isTooLong = String(body.body).length > 65_536;
    const labelList = () => [...labels].map((name) => ({ name }));
    const routes: Record<string, (id: string) => Answer> = {
      "GET /user": () => (user.type === "Bot" ? [403, { message: NOT_ACCESSIBLE }] : [200, user]),
      "GET /pulls/(\\d+)": (number) => (pulls.has(Number(number)) ? [200, pulls.get(Number(number))] : NOT_FOUND),
      "GET /collaborators/([^/]+)/permission": (login) =>
        permissions.has(login) ? [200, { permission: permissions.get(login) }] : NOT_FOUND,
      "GET /issues/(\\d+)/comments": (number) =>
        page(
          comments.filter(({ issue }) => issue === Number(number)),
          url,
        ),
      "POST /issues/(\\d+)/comments": (number) =>
        isTooLong ? TOO_LONG : [201, addComment(user, body.body, Number(number))],
      "GET /issues/comments/(\\d+)": onComment((comment) => [200, comment]),
      "PATCH /issues/comments/(\\d+)": onComment((comment) =>
        isTooLong ? TOO_LONG : [200, Object.assign(comment, { body: body.body })],
      ),
      "DELETE /issues/comments/(\\d+)": onComment((comment) => {
        comments.splice(comments.indexOf(comment), 1);
        return [204];
      }),
      "POST /issues/comments/(\\d+)/reactions": onComment((comment) => [
        201,
        { id: comment.reactions.push(body.content) },
      ]),
      "GET /issues/\\d+/labels": () => page(labelList(), url),
      "POST /issues/\\d+/labels": () => {
        const names: string[] = body.labels;
        if (names.some((name) => [...name].length > 50)) return [422, { message: "Validation Failed" }];
        for (const name of names) labels.add(name);
        return [200, labelList()];
      },
      "DELETE /issues/\\d+/labels/([^/]+)": (name) => (labels.delete(name) ? [200, labelList()] : NOT_FOUND),
      "POST /statuses/(\\w+)": (sha) => [201, { id: statuses.push({ sha, ...body } as never) }],
    };
    for (const [pattern, handle] of Object.entries(routes)) {
      const match = new RegExp(`^${pattern}$`).exec(line);
      if (match) return handle(decodeURIComponent(match[1] ?? ""));
    }
    return NOT_FOUND;
  }

  function answerOrFault(line: string, url: URL, body: Record<string, never>): Answer {
    const fault = faults.find(({ on, times = 1 }) => times > 0 && on.test(line));
    if (!fault) return answer(line, url, body);
    if (fault.times) fault.times--;
    if (fault.afterEffect) answer(line, url, body);
    const message = fault.message ?? { 401: "Bad credentials", 403: NOT_ACCESSIBLE }[fault.status] ?? "Server Error";
    return [fault.status, { message }, fault.headers];
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "", `http://${request.headers.host}`);
    const line = `${request.method} ${url.pathname.replace(/^\/api\/v3(\/repos\/acme\/demo)?/, "")}`;
    const sent = JSON.parse((await text(request)) || "{}");
    requests.push(line);
    const isAuthorised = request.headers.authorization?.split(" ")[1] === token;
    const [status, body, headers]: Answer = isAuthorised
      ? answerOrFault(line, url, sent)
      : [401, { message: "Bad credentials" }];
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
  });

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/api/v3`,
    token,
    comments,
    labels,
    statuses,
    pulls,
    permissions,
    faults,
    requests,
    addComment,
    /** The comments that the Action posted: its status comments, its calls for a person, or its refusals. */
    posted: (kind: "status" | "waiting" | "reply" = "status") =>
      comments.filter((comment) => comment.user === user && comment.body.startsWith(`<!-- hank-action:${kind} `)),
  };
}
