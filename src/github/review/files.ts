/** The findings and the questions, as agents get them. */
import { codeBlock, inlineCode } from "../../base/gate/markdown.js";
import type { Secrets } from "../../base/gate/secrets.js";
import { groupBy } from "../../base/group-by.js";
import { FINDINGS_FILE, QUESTIONS_FILE } from "../../base/layout.js";
import { LONGEST_THREAD } from "../context/discussion.js";
import { type ContextFiles, excerpt } from "../context/excerpt.js";
import type { Code } from "./code.js";
import { linesIn } from "./diff.js";
import { endLineOf, type KnownFinding } from "./known.js";
import { type ReviewQuestion, saidIn, type Talk, type ThreadReply, withoutOutsiders } from "./questions.js";
import { isLocked } from "./settle.js";

const LONGEST_TEXT = 10_000;

interface Told {
  talk: Talk;
  code: Code;
  questions: ReviewQuestion[];
  /** The review starts afresh, so no open finding is shown. */
  isRestarted?: boolean;
  isOutsiders: boolean;
}

export async function reviewFiles(
  { talk, code, questions, isRestarted, isOutsiders }: Told,
  secrets: Secrets,
): Promise<ContextFiles> {
  const { known } = talk;
  const asked = new Set(questions.map(({ id }) => id));
  const json = (value: object[]): string => `${JSON.stringify(value, null, 2)}\n`;
  const text = (words: string): string => excerpt(words, LONGEST_TEXT, "start", secrets).trimEnd();
  const turns = (replies: ThreadReply[]): ThreadReply[] =>
    replies.map(({ author, role, ...turn }) => ({ author, role, text: text(turn.text) }));
  const described = (finding: KnownFinding): object => {
    const { id, path, line, severity, message, state, isChanged } = finding;
    const shown = state === "open" ? state : isRefused(finding) ? "dismissed" : "resolved";
    return {
      id,
      path,
      line,
      endLine: endLineOf(finding),
      severity,
      message: text(message),
      state: shown,
      changed: isChanged,
      locked: isLocked(finding, { isOutsiders, asked }) || undefined,
    };
  };

  const listed = known.filter((one) => (one.state === "open" ? !isRestarted : isRefused(one) && !one.isChanged));
  const findings: object[] = [];
  for (const finding of listed) {
    const said = finding.thread ? await saidIn(finding.thread, talk) : [];
    findings.push({ ...described(finding), replies: turns(withoutOutsiders(said)) });
  }
  const awaited = [...groupBy(questions, ({ id }) => id)].map(([id, same]) => {
    const finding = known.find((one) => one.id === id);
    const replies = new Map(same.flatMap((one) => turns(one.replies)).map((turn) => [JSON.stringify(turn), turn]));
    return {
      id,
      ...(finding ? described(finding) : same[0].place),
      replies: same.length > 1 ? [...replies.values()] : turns(same[0].replies),
    };
  });
  return {
    "github/dismissed.md": excerpt(dismissedMarkdown(known, code), LONGEST_THREAD, "end", secrets),
    [FINDINGS_FILE]: json(findings),
    ...(awaited.length > 0 && { [QUESTIONS_FILE]: json(awaited) }),
  };
}

function isRefused({ state }: KnownFinding): boolean {
  return state === "dismissed" || state === "withdrawn";
}

/**
 * People also resolve a thread once they have mended its lines, and a poor mend must be reported again, so only lines that
 * still stand count. There are no line numbers, which any push could change.
 */
function dismissedMarkdown(known: KnownFinding[], { files }: Code): string {
  const entries = known.flatMap((finding) => {
    const { state, isChanged, path, line, thread, message } = finding;
    if (state !== "dismissed" || isChanged) return [];
    const file = files.get(path);
    const lines = file ? linesIn(file, line, endLineOf(finding)) : [];
    return [`## ${inlineCode(path)}`, codeBlock(lines.join("\n")), thread?.said ?? message];
  });
  return `${["# Dismissed findings", ...(entries.length > 0 ? entries : ["None."])].join("\n\n")}\n`;
}
