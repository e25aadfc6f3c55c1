import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { statInside } from "../../base/files/confined-files.js";
import type { WorkflowEvent } from "../../github/event.js";

/** False only where the checkout has our workflow, and neither it nor any beside it names the event of a comment. */
export function mayHearComments({ workflowFile, commentId }: WorkflowEvent, checkout: string): boolean {
  const isFile = (path: string): boolean => statInside(checkout, path)?.isFile() === true;
  if (commentId !== undefined || !workflowFile?.startsWith(".github/") || !isFile(workflowFile)) return true;
  const dir = dirname(workflowFile);
  return readdirSync(join(checkout, dir))
    .map((name) => `${dir}/${name}`)
    .some((path) => isFile(path) && readFileSync(join(checkout, path), "utf8").includes("issue_comment"));
}
