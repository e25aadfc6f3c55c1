/** A pull request's head commit, the one that an issue's run started from, or the work tree, in a git directory of our own. */
export interface PullRequestSource {
  /** The user's checkout, which supplies what git does not track. */
  checkout: string;
  gitDir: string;
  headSha: string;
  /** The files of that commit as a checkout would write them. */
  tree: string;
  mergeBase: string;
  /** Goes into `pull-request/meta.json`. Absent for an issue, which has no diff either. A work tree has no number or author. */
  meta?: Omit<PullRequestMeta, "number" | "author"> & Partial<PullRequestMeta>;
  /** Where the hank was exported from the head commit: this directory stands for the repository's root. */
  exportRoot?: string;
}

export interface PullRequestMeta {
  number: number;
  title: string;
  body: string;
  author: string;
  baseRef: string;
  headRef: string;
}
