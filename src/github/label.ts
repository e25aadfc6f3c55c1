import { isSameLabel } from "../hank/posts.js";
import type { GitHub } from "./client.js";
import { ignoreNotFound } from "./faults.js";

const LONGEST_LABEL = 50;

/**
 * Makes `hank:<phase>` the only label of this hank on the pull request. Labels for `otherPhases` go; any other stays,
 * even one that begins `hank:`, which may be another hank's or a person's.
 */
export async function setPhaseLabel(
  { api, repo }: GitHub,
  pullNumber: number,
  phase: string | undefined,
  otherPhases: string[],
): Promise<void> {
  const issue = { ...repo, issue_number: pullNumber };
  const present = await api.paginate(api.rest.issues.listLabelsOnIssue, { ...issue, per_page: 100 });
  const isFor = (name: string, phase: string): boolean => isSameLabel(name, labelFor(phase));

  for (const { name } of present) {
    if ((phase && isFor(name, phase)) || !otherPhases.some((other) => isFor(name, other))) continue;
    await api.rest.issues.removeLabel({ ...issue, name }).catch(ignoreNotFound);
  }
  if (phase && !present.some(({ name }) => isFor(name, phase))) {
    await api.rest.issues.addLabels({ ...issue, labels: [labelFor(phase)] });
  }
}

/** Returns those that were not there yet. */
export async function addLabels({ api, repo }: GitHub, number: number, names: string[]): Promise<string[]> {
  const issue = { ...repo, issue_number: number };
  const present = await api.paginate(api.rest.issues.listLabelsOnIssue, { ...issue, per_page: 100 });
  const labels = names.filter((wanted) => !present.some(({ name }) => isSameLabel(name, wanted)));
  if (labels.length > 0) await api.rest.issues.addLabels({ ...issue, labels });
  return labels;
}

function labelFor(phase: string): string {
  return [...`hank:${phase}`].slice(0, LONGEST_LABEL).join("").trimEnd();
}
