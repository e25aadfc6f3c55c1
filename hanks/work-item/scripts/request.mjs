// Puts the request where every step finds it, wherever it came from.
import { copyFileSync, existsSync, mkdirSync, statSync } from "node:fs";

// On a pull request, github/issue.md holds only the issues that it closes.
const isForIssue = existsSync("github/issue.md") && !existsSync("pull-request/meta.json");
const request = isForIssue ? "github/issue.md" : "WORK_ITEM.md";

if (!existsSync(".git")) {
  console.error(
    'A work item changes the repository. Run it with --workspace repo, or "workspace: repo" in a workflow.',
  );
  process.exit(1);
}
if (!statSync(request, { throwIfNoEntry: false })?.size) {
  console.error(
    "There is no request. Label an issue, or describe the work in WORK_ITEM.md at the top of the repository.",
  );
  process.exit(1);
}
mkdirSync(".hank/notes", { recursive: true });
copyFileSync(request, ".hank/notes/request.md");
