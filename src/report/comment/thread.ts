/** What a reviewing hank posts in threads, and in answer to a question. */
import { fitMarkdown, inlineCode, suggestionBlock } from "../../base/gate/markdown.js";
import type { Secrets } from "../../base/gate/secrets.js";
import type { FindingRemark } from "../../github/review/finding.js";
import { FOOTER } from "../../github/review/own-threads.js";
import type { JudgedFinding } from "../../github/review/settle.js";
import { SEVERITY_ICONS } from "./findings.js";
import { blocks, link, prose, sizeOf, verbatim } from "./markup.js";

const SEVERITY_NAMES = { error: "Error", warning: "Warning", notice: "Notice" };
const STATUS_NAMES = { fixed: "✅ **Fixed**", withdrawn: "↩️ **Withdrawn**" };
const PROPOSAL_NAMES = { fixed: "**Looks fixed:**", withdrawn: "**May be no fault:**" };
const MESSAGE_LENGTH = 2000;
const SUGGESTION_BYTES = 10_000;
const ANSWER_BYTES = 20_000;

export interface ThreadNews {
  /** The hank's reason goes into an answer in the thread. */
  isAnswered?: boolean;
  /** What the hank says of the finding. */
  reply?: string;
  /** Then the reply may be an answer, which the thread would show twice. */
  isTalkedOf?: boolean;
}

interface ThreadFacts extends ThreadNews {
  /** GitHub would apply a suggestion to the lines that it is for. */
  canApply: boolean;
  /** The thread is not on the finding's lines. */
  hasMoved?: boolean;
}

/** The first comment of a review thread, without its marker. */
export function renderThread(finding: JudgedFinding, facts: ThreadFacts, secrets: Secrets): string {
  const { id, path, line, severity, message, suggestion, thread, isWorded } = finding;
  const isAsShown = !isWorded && message === thread?.record.message && severity === thread.record.severity;
  const said = isAsShown
    ? thread.said
    : blocks(
        `${SEVERITY_ICONS[severity]} **${SEVERITY_NAMES[severity]}:** ${prose({ secrets }, message, MESSAGE_LENGTH)}`,
        suggestion !== undefined && suggested(suggestion, facts.canApply, secrets),
      );
  const place = facts.hasMoved ? `, now at ${inlineCode(secrets.redact(`${path}:${line}`))}` : "";
  return blocks(`${said}${FOOTER}Finding \`${id}\`${place}</sub>`, noteOn(finding, facts, secrets));
}

/** What has become of the finding. */
function noteOn(
  { state, until, reason, thread, proposal }: JudgedFinding,
  news: ThreadNews,
  secrets: Secrets,
): string | undefined {
  const words = (text: string): string => prose({ secrets }, text, MESSAGE_LENGTH);
  if (state === "dismissed") return "_Dismissed._";
  if (state === "gone") return `_No longer found here at ${until}._`;
  if (state !== "open")
    return `${STATUS_NAMES[state]} at ${until}${reason && !news.isAnswered ? `: ${words(reason)}` : "."}`;
  if (proposal && !news.isAnswered)
    return `${PROPOSAL_NAMES[proposal.status]} ${words(proposal.reason)}\n\n_It counts until someone with write access dismisses it._`;
  if (news.reply) return news.isTalkedOf ? undefined : `**Still open:** ${words(news.reply)}`;
  return thread?.marker.state === "open" ? thread.note : undefined;
}

/** One click commits a suggestion. So one that is for other lines, or that we had to alter, is only shown. */
function suggested(text: string, canApply: boolean, secrets: Secrets): string {
  const isWhole = sizeOf(text) <= SUGGESTION_BYTES && secrets.redact(text) === text;
  const shown = (): string => verbatim({ secrets }, text, SUGGESTION_BYTES).markdown;
  return (canApply && isWhole && suggestionBlock(text)) || (text ? shown() : "");
}

interface AnswerFacts {
  remark: Partial<FindingRemark>;
  /** What the question was about. */
  finding?: JudgedFinding;
  /** What a person's command starts with. */
  command: string;
  /** The cap allows no other. */
  isLast: boolean;
  /** The question's address, where the answer does not stand right under it. */
  inReplyTo?: string;
}

export function renderAnswer({ remark, finding, command, isLast, inReplyTo }: AnswerFacts, secrets: Secrets): string {
  const { reply, status, reason } = remark;
  const said = fitMarkdown(secrets.redact(blocks(reply, reason !== reply && reason)), ANSWER_BYTES);
  const outcome =
    finding?.state === "open"
      ? `The finding stays open, since only someone with write access can settle it now: \`${command} dismiss ${finding.id}\`.`
      : status && finding?.state === status && `${STATUS_NAMES[status]}.`;
  const footer = [
    inReplyTo && `In reply to ${link("this comment", inReplyTo)}.`,
    isLast && "That was the last answer that this pull request gets.",
  ].filter(Boolean);
  const text = blocks(
    said.markdown || "_The hank read this, and gave no answer._",
    said.cut && "_Shortened._",
    status && outcome,
  );
  return footer.length > 0 ? `${text}${FOOTER}${footer.join(" ")}</sub>` : text;
}
