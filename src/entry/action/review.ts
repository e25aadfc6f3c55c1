/** One hank's review of one pull request, from run to run: its findings, and what people ask and say of them. */
import { shortSha, someOf } from "../../base/format.js";
import { oneLine } from "../../base/gate/log.js";
import type { Secrets } from "../../base/gate/secrets.js";
import { git, ifGitFails } from "../../base/git/git.js";
import type { Environment } from "../../base/host.js";
import { type Problem, UserError } from "../../base/user-error.js";
import { type GitHub, getPullRequest } from "../../github/client.js";
import { asksFor } from "../../github/commands.js";
import type { ContextFiles } from "../../github/context/excerpt.js";
import { attempts, FEATURES } from "../../github/faults.js";
import { type Code, type Commits, readCode } from "../../github/review/code.js";
import { reviewFiles } from "../../github/review/files.js";
import type { Review } from "../../github/review/finding.js";
import { knownFindings } from "../../github/review/known.js";
import { type ReviewMemory, readMemory, recordOf, stillMatters } from "../../github/review/memory.js";
import { ownThreads } from "../../github/review/own-threads.js";
import {
  answersIn,
  isByAuthor,
  MOST_ANSWERS,
  openQuestions,
  type ReviewQuestion,
  type Talk,
} from "../../github/review/questions.js";
import { FINDING_ID } from "../../github/review/record.js";
import { type JudgedFinding, settle } from "../../github/review/settle.js";
import { shownOf } from "../../github/review/shown.js";
import { listReviewThreads } from "../../github/review-threads.js";
import type { Comment } from "../../github/thread.js";
import type { Outsider } from "../../github/trust.js";
import { headGit } from "../../workspace/source-tree.js";
import type { Discussion } from "./conversation.js";
import { postAnswers, showReview } from "./show-review.js";

export interface ReviewSetting {
  github: GitHub;
  conversation: Pick<Discussion, "number" | "thread" | "comments" | "requests" | "authorsRequests" | "isWriter">;
  slug: string;
  commits: Commits;
  env: Environment;
  secrets: Secrets;
  /** The hank has findings and asks for `thread`. So it is shown them, and they stand until they are settled. */
  remembers: boolean;
  /** It remembers, and answers can be posted. */
  answers: boolean;
  opensThreads: boolean;
  /** Who the change comes from, if they cannot write. */
  outsider?: Outsider;
  /** The state's `review`. */
  stored: unknown;
  keep(memory: ReviewMemory): Promise<void>;
}

interface ReviewEnding {
  isCompleted: boolean;
  /** A codon failed or was cut short, so the hank may not have chosen its silence. */
  lacksWork?: boolean;
  /** Whether the run would have found a fault in this file. */
  wasReviewed(path: string): boolean;
  /** Said at the top of the review, such as that it is a rehearsal. */
  caveat?: string;
  warn(fault: UserError): void;
}

const IDS_NAMED = 20;

export class PullRequestReview {
  private memory: ReviewMemory;
  /** Those that this run was given. */
  private questions: ReviewQuestion[] = [];

  constructor(readonly setting: ReviewSetting) {
    this.memory = readMemory(setting.stored);
  }

  /** The findings as they stand at a commit, and the talk about them. `paths` are further files to read. */
  async recall(paths: string[] = [], commits = this.setting.commits): Promise<Talk & { code: Code }> {
    const { github, conversation, slug, env } = this.setting;
    const { number, thread, comments, isWriter } = conversation;
    const threads = await listReviewThreads(github, number, thread);
    const own = await ownThreads(threads, slug, isWriter);
    const records = [...own.map(({ record }) => record), ...this.memory.findings];
    const read = (findings: { path: string }[]): Promise<Code> =>
      readCode(commits, env, [...paths, ...findings.map(({ path }) => path)]);
    const before = await read(records);
    const known = knownFindings(own, this.memory.findings, before);
    const hasMoved = known.some(({ path }) => before.hunks.has(path) && !before.files.has(path));
    const code = hasMoved ? await read([...records, ...known]) : before;
    // An outsider's words must have no part in the review of their own commit.
    const asks = asksFor(slug, conversation).filter(
      ({ role }) => role === "writer" || this.memory.commit === commits.headSha,
    );
    return { slug, threads, comments, asks, isWriter, code, known };
  }

  async openQuestions(): Promise<ReviewQuestion[]> {
    return this.setting.answers ? openQuestions(await this.recall()) : [];
  }

  /** The run that follows answers it. */
  async ask({ id }: Comment): Promise<string> {
    const talk = await this.recall();
    const isTaken = (await openQuestions(talk)).some(({ comment }) => comment.id >= id);
    if (isTaken || answersIn(talk).includes(id)) return "it is among the questions";
    throw new UserError(`the hank gives at most ${MOST_ANSWERS.writer} answers on one pull request`);
  }

  /** What agents are told. The parts of a matrix are asked what its split was, or their keys would differ. */
  async files(talk: Talk & { code: Code }, part?: "split" | "follower"): Promise<ContextFiles> {
    const { answers, secrets, outsider } = this.setting;
    if (answers) this.questions = part === "follower" ? (this.memory.questions ?? []) : await openQuestions(talk);
    if (answers && part === "split") await this.remember({ questions: this.questions });
    const { isRestarted } = this.memory;
    return reviewFiles(
      { talk, code: talk.code, questions: this.questions, isRestarted, isOutsiders: !!outsider },
      secrets,
    );
  }

  /** In a finding's thread the command needs no id. The run that follows resolves the threads. */
  async dismiss(ids: string[], command: Comment): Promise<string> {
    const { known } = await this.recall();
    const here = known.find(({ thread }) => command.review && thread?.comments.some(({ id }) => id === command.id));
    const isNamed = ids.some((id) => !here || id.match(FINDING_ID));
    const meant = isNamed ? ids.map((id) => known.find((finding) => finding.id === id)) : [here];
    const findings = meant.filter((finding) => finding !== undefined);
    if (findings.length < meant.length) {
      const open = known.flatMap(({ id, state }) => (state === "open" ? id : []));
      throw new UserError(
        isNamed ? `no finding has the id "${ids[meant.indexOf(undefined)]}"` : "it names no finding",
        open.length > 0
          ? `give one of ${someOf(open, IDS_NAMED)}, or write the command in the finding's thread`
          : "none is open",
      );
    }
    const others = this.memory.findings.filter(({ id }) => !findings.some((finding) => finding.id === id));
    await this.remember({ findings: [...others, ...findings.map((one) => recordOf({ ...one, state: "dismissed" }))] });
    return `dismissed ${findings.map(({ id }) => id).join(", ")}`;
  }

  async restart(): Promise<void> {
    if (this.setting.remembers) await this.remember({ isRestarted: true, commit: undefined });
  }

  /**
   * Takes in the findings of a completed run that was stopped before it could show them. The hank will not look at that
   * commit again, so they would be lost.
   */
  async catchUp(commit: string, read: () => Promise<Review | undefined>): Promise<void> {
    const { remembers, commits, env, outsider } = this.setting;
    const review = remembers && this.memory.commit !== commit && (await read());
    if (!review || review.findings.length === 0) return;
    // After a force-push, the head's lines are all that there is to go by.
    const isFetched = await git(["cat-file", "-e", commit], headGit(commits, env)).catch(ifGitFails(false));
    const { known, code } = await this.recall(pathsIn(review), isFetched ? { ...commits, headSha: commit } : commits);
    const judging = {
      code,
      commit: shortSha(commit),
      asked: new Set<string>(),
      wasShown: true,
      isOutsiders: !!outsider,
    };
    const judged = settle(known, { findings: review.findings }, { ...judging, wasReviewed: () => false });
    const raised = judged.filter(({ isRaised, counts }) => isRaised && counts);
    const others = this.memory.findings.filter(({ id }) => !raised.some((finding) => finding.id === id));
    await this.remember({ findings: [...others, ...raised.map(recordOf)] });
  }

  /**
   * Settles the findings by what the run found, updates their threads and posts its answers. Returns the review of the
   * whole pull request. What GitHub refuses is only a warning: the finding is still in the comment, and is kept.
   */
  async publish(found: Review, ending: ReviewEnding): Promise<Review | undefined> {
    const { github, conversation, slug, commits, secrets, remembers, opensThreads } = this.setting;
    const { warn, isCompleted, lacksWork, caveat } = ending;
    if (!remembers && !opensThreads) return undefined;
    const attempt = attempts(warn);
    const talk = await attempt(FEATURES.readThreads, () => this.recall(pathsIn(found)));
    const unread = "the earlier findings could not be read, so those that still stand are not counted";
    if (!talk) return { ...withoutIds(found), problems: [...found.problems, ...(remembers ? [unread] : [])] };

    const commit = shortSha(commits.headSha);
    let judged = this.judge(talk, found, ending);
    let shown = new Set<string>();
    // Threads show the head commit. Once a newer one is pushed, they belong to its run.
    const head = await attempt(FEATURES.pullRequest, () => getPullRequest(github, conversation.number));
    if (head?.headSha === commits.headSha) {
      const target = { github, number: conversation.number, sha: commits.headSha, slug, secrets, attempt, warn };
      const questions = isCompleted ? this.questions : [];
      const showing = { talk, questions, remarks: found.remarks ?? [], lacksWork, opensThreads, caveat };
      ({ judged, shown } = await showReview(target, conversation.thread, judged, showing));
    }

    const unshown = judged.filter((finding) =>
      finding.thread ? !shown.has(finding.id) : remembers && stillMatters(finding, commit),
    );
    const done = isCompleted && remembers && { commit: commits.headSha, isRestarted: undefined, questions: undefined };
    if (remembers || this.setting.stored || this.memory.findings.length > 0)
      await this.remember({ findings: unshown.map(recordOf), ...done });
    const asking = { takesQuestions: this.setting.answers, isFromFork: this.setting.outsider === "fork" };
    return { ...found, ...shownOf(judged, { commit, remembers }), ...asking };
  }

  /** Says why the run's questions get no other answer. That counts as theirs, so no later run fails for them too. */
  async excuse({ message, remedy }: Problem, warn: ReviewEnding["warn"]): Promise<boolean> {
    const { github, conversation, slug, commits, secrets } = this.setting;
    const attempt = attempts(warn);
    const talk = this.questions.length > 0 && (await attempt(FEATURES.readThreads, () => this.recall()));
    if (!talk) return false;
    const reply = `No answer could be given: ${oneLine(message, 800)}\n\n**Next step:** ${remedy ? `${remedy}. Then ask` : "ask"} again.`;
    const target = { github, number: conversation.number, sha: commits.headSha, slug, secrets, attempt, warn };
    const answers = this.questions.map((question) => ({ question, remark: { reply } }));
    await postAnswers(target, conversation.thread, {
      talk,
      judged: [],
      answers,
      heardAuthor: this.questions.some(isByAuthor),
    });
    return true;
  }

  private judge({ known, code }: Talk & { code: Code }, found: Review, { wasReviewed }: ReviewEnding): JudgedFinding[] {
    const { commits, remembers, outsider } = this.setting;
    const { isRestarted } = this.memory;
    const asked = new Set(this.questions.map(({ id }) => id));
    const judging = {
      code,
      commit: shortSha(commits.headSha),
      asked,
      wasShown: remembers && !isRestarted,
      isOutsiders: remembers && !!outsider,
      wasReviewed,
    };
    // An outsider could talk a model into anything, so a run that has read their words can only add findings.
    if (this.questions.some(isByAuthor))
      return settle(known, { findings: withoutIds(found).findings }, { ...judging, wasReviewed: () => false });
    return settle(isRestarted ? known.map((one) => ({ ...one, isReopened: false })) : known, found, judging);
  }

  private async remember(change: Partial<ReviewMemory>): Promise<void> {
    this.memory = { ...this.memory, ...change };
    await this.setting.keep(this.memory);
  }
}

const pathsIn = ({ findings }: Review): string[] => findings.map(({ path }) => path);

export function withoutIds(review: Review): Review {
  return { ...review, findings: review.findings.map(({ id: _, ...finding }) => finding) };
}
