/** What a reviewing codon says besides its findings. */
import { posix } from "node:path";
import { oneLine } from "../../base/gate/log.js";
import { parseMarkdown } from "../../base/gate/markdown-tree.js";
import type { Review, ReviewFinding } from "../../github/review/finding.js";
import type { Lead } from "../handoffs.js";
import { definitionOf } from "../run-state.js";
import { isMarkdown } from "../table.js";
import { verdictOf } from "../verdict.js";
import { waitOf } from "../wording.js";
import { handoffBody } from "./handoff-body.js";
import { blocks, codeInSummary, document, fold, prose, sizeOf, text } from "./markup.js";
import type { View } from "./view.js";

const OPENING_LENGTH = 600;
/** Enough of a message to know it again. */
const QUOTED_LENGTH = 40;
const FINDINGS_COMPARED = 100;
const CITED_LINE = /\.[a-z]+:\d/i;

interface ReviewersAccount {
  /** What the change does. */
  opening?: string;
  /** The rest of the handoff, in at most this much room. */
  rest(maxBytes: number): string;
}

/** Absent unless a reviewing codon has the last word. A person who is asked to approve its handoff sees that whole. */
export function reviewersAccount(view: View, lead: Lead | undefined): ReviewersAccount | undefined {
  const { state, review } = view;
  const findingsFile = lead && definitionOf(state, lead.codon)?.findings;
  if (!review || !findingsFile || waitOf(state)) return undefined;
  const { handoff } = lead;
  if (!handoff || handoff.path === posix.normalize(findingsFile)) return { rest: () => "" };

  const file = view.files.get(handoff.blob);
  const isProse = isMarkdown(handoff.path) && file?.text !== undefined;
  const { opening, rest } = splitOpening(isProse ? view.secrets.redact(file.text ?? "") : "");
  const leads = opening !== "" && !repeats(opening, review);
  return {
    opening: leads ? prose(view, opening, OPENING_LENGTH) : undefined,
    rest(maxBytes) {
      const summary = `<b>${codeInSummary(view, handoff.path)}</b> from ${codeInSummary(view, handoff.codonId)}`;
      const room = maxBytes - sizeOf(fold(summary, "_Shortened._")) - 2;
      if (room <= 0) return "";
      if (!leads) return fold(summary, handoffBody(view, handoff, room), { open: !hasAny(review) });
      const { markdown, cut } = document(view, rest, room);
      const body = blocks(markdown, cut && "_Shortened._");
      return repeats(rest, review) ? fold(summary, body) : body;
    },
  };
}

/** Under the opening, where a reader looks for it. */
export function verdictLine(view: View): string {
  const { title, failure, status, tone } = verdictOf(view.state, view);
  const why = tone !== "good" && (view.failOn ?? "never") === "never" ? ", since `fail-on` is not set" : "";
  const check = failure ? " The check fails." : status === "completed" ? ` The check passes${why}.` : "";
  return `**Verdict:** ${text(view, title, 200)}.${check}`;
}

/** The first paragraph, after any title. One that is too long to be a summary is none. */
function splitOpening(markdown: string): { opening: string; rest: string } {
  const first = parseMarkdown(markdown)?.children.find(({ type }) => type !== "heading");
  const [start = 0, end = 0] = [first?.position?.start.offset, first?.position?.end.offset];
  const isOpening = first?.type === "paragraph" && end - start <= OPENING_LENGTH;
  return isOpening
    ? { opening: markdown.slice(start, end), rest: markdown.slice(end).trim() }
    : { opening: "", rest: markdown };
}

function hasAny({ findings, dismissed }: Review): boolean {
  return findings.length + dismissed > 0;
}

/** Text that cites lines or quotes a finding says again what the list says, and may bring back what was dismissed. */
function repeats(markdown: string, { findings }: Review): boolean {
  const said = oneLine(markdown);
  const isQuoted = ({ message }: ReviewFinding): boolean => said.includes(oneLine(message).slice(0, QUOTED_LENGTH));
  return CITED_LINE.test(said) || findings.slice(0, FINDINGS_COMPARED).some(isQuoted);
}
