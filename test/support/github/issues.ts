import {
  type Account,
  type Answer,
  actor,
  type Call,
  connection,
  LONGEST_BODY,
  NOT_FOUND,
  page,
  type World,
} from "./routes.js";

type Who = string | Account;

const REPO = { id: "R_demo" };

/** Issues, with who wrote, edited and labelled each, and when. */
export function issueRoutes(world: World) {
  const issues = new Map<number, ReturnType<typeof addIssue>>();
  const accountOf = (who: Who): Account => (typeof who === "string" ? { login: who, type: "User" } : who);
  let seconds = 0;
  const act = (who: Who) => ({ by: actor(accountOf(who)), at: new Date(++seconds * 1000).toISOString() });

  function addIssue(number: number, author: Who, title: string, body: string, repository = REPO) {
    const { by, at } = act(author);
    const issue = {
      ...{ number, title, body, state: "open", repository, author: by, createdAt: at, user: accountOf(author) },
      edits: [] as object[],
      timeline: [] as { type: string }[],
      edit(who: Who, text: string) {
        const { by, at } = act(who);
        issue.edits.unshift({ editor: by, editedAt: at });
        issue.body = text;
      },
      rename(who: Who, text: string) {
        record(who, { type: "RENAMED_TITLE_EVENT", __typename: "RenamedTitleEvent" });
        issue.title = text;
      },
      label: (who: Who, name: string) =>
        record(who, { type: "LABELED_EVENT", __typename: "LabeledEvent", label: { name } }),
    };
    function record(who: Who, event: { type: string }) {
      const { by, at } = act(who);
      issue.timeline.push({ ...event, actor: by, createdAt: at });
    }
    issues.set(number, issue);
    return issue;
  }

  function read(number: number) {
    world.need("issues: read");
    return issues.get(number);
  }

  const shown = ({ number, title, body, state, user }) => {
    const html_url = `https://github.example/acme/demo/issues/${number}`;
    return { number, title, body, state, user, html_url, ...(world.pulls.has(number) && { pull_request: {} }) };
  };
  const isRefused = ({ title = "-", body = "" }) => !title.trim() || title.length > 256 || body.length > LONGEST_BODY;

  return {
    state: { issues, addIssue },
    routes: {
      "GET ~/issues"({ url }: Call): Answer {
        world.need("issues: read");
        const { state = "open", creator, direction } = Object.fromEntries(url.searchParams);
        const listed = [...world.pulls.values(), ...issues.values()]
          .filter((one) => [one.state, "all"].includes(state) && [one.user.login, undefined].includes(creator))
          .sort((a, b) => (direction === "asc" ? a.number - b.number : b.number - a.number));
        return page(listed.map(shown), url);
      },
      "POST ~/issues"({ body }: Call): Answer {
        world.need("issues: write");
        if (isRefused(body)) return [422, { message: "Validation Failed" }];
        return [201, shown(addIssue(world.nextId(), world.user, body.title, body.body))];
      },
      "PATCH ~/issues/{issue_number}"({ params, body }: Call): Answer {
        world.need("issues: write");
        if (isRefused(body)) return [422, { message: "Validation Failed" }];
        const issue = issues.get(Number(params.issue_number));
        return issue ? [200, shown(Object.assign(issue, body))] : NOT_FOUND;
      },
      "GET ~/issues/{issue_number}"({ params }: Call): Answer {
        const { number, state } = read(Number(params.issue_number)) ?? {};
        return number ? [200, { number, state }] : NOT_FOUND;
      },
    },
    resolvers: {
      Repository: { id: ({ id = REPO.id }) => id, issue: (_, { number }) => read(number) },
      PullRequest: {
        closingIssuesReferences({ number }, args) {
          const named = [...(world.pulls.get(number).body ?? "").matchAll(/closes #(\d+)/gi)];
          return connection(
            named.map(([, issue]) => read(Number(issue))),
            args,
          );
        },
      },
      Issue: {
        userContentEdits: ({ edits }, args) => connection(edits, args),
        timelineItems({ timeline }, args) {
          const items = timeline.filter(({ type }) => args.itemTypes.includes(type));
          return { ...connection(items, args), pageInfo: { hasPreviousPage: items.length > args.last } };
        },
      },
    },
  };
}
