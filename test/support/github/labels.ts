import { type Answer, type Call, NOT_FOUND, needOn, page, type World } from "./routes.js";

export function labelRoutes(world: World) {
  const byIssue = new Map<number, Set<string>>();
  function labelsOn(issue: string | number): Set<string> {
    if (!byIssue.has(Number(issue))) byIssue.set(Number(issue), new Set());
    return byIssue.get(Number(issue));
  }
  const created = new Set<string>();
  const listed = (issue: string) => [...labelsOn(issue)].map((name) => ({ name }));

  return {
    state: { labels: labelsOn(7), labelsOn },
    routes: {
      "GET ~/issues/{issue_number}/labels"({ params: { issue_number }, url }: Call): Answer {
        needOn(world, issue_number, "read");
        return page(listed(issue_number), url);
      },
      "POST ~/issues/{issue_number}/labels"({ params: { issue_number }, body }: Call): Answer {
        needOn(world, issue_number, "write");
        const names: string[] = body.labels;
        if (names.some((name) => [...name].length > 50)) return [422, { message: "Validation Failed" }];
        if (names.some((name) => !created.has(name)) && !mayCreate(world)) {
          return [403, { message: "You do not have permission to create labels on this repository." }];
        }
        for (const name of names) created.add(name);
        for (const name of names) labelsOn(issue_number).add(name);
        return [200, listed(issue_number)];
      },
      "DELETE ~/issues/{issue_number}/labels/{name}"({ params: { issue_number, name } }: Call): Answer {
        needOn(world, issue_number, "write");
        return labelsOn(issue_number).delete(name) ? [200, listed(issue_number)] : NOT_FOUND;
      },
    },
  };
}

/** Adding a label that the repository lacks creates it, which takes `issues: write` even on a pull request. */
function mayCreate(world: World): boolean {
  try {
    world.need("issues: write");
    return true;
  } catch {
    return false;
  }
}
