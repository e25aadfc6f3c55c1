import { type Mention, type Passage, workspacePath } from "./mention.js";

/** How far around a path its sentence is looked for. */
const REACH = 200;

const WORD = /[^\s`"'“”‘’()[\],;|]+/g;
const FILE_NAME = /[^./]\.[a-z][a-z0-9]{0,7}$/i;

const FILLER = "(?:(?:the|a|an|new|file|called|named|your|out) )*";
const WRITES = new RegExp(
  `\\b(?:(?:write|create|produce|generate|save|output)|(?:write|save|append|output|record|store|put|add)\\b.* (?:to|into|as)|(?:save|record|store|put|place)\\b.* in):? ${FILLER}$`,
);
const READS = new RegExp(
  `\\b(?:(?:read|open|load|consult|review|study|inspect|summari[sz]e|analy[sz]e|examine|check|verify|compare|edit|fix|polish|refine|finish|continue|based on|look (?:at|in|through)|start from)\\b(?: (?:\\S+ ){0,5}(?:in|from|of|and))?):? ${FILLER}$`,
);
const NEGATED = /\b(?:not|never|no|without|avoid|ignore|instead)\b/;
const HEDGED = /\b(?:if|unless|when|may|might|optional(?:ly)?|any|exists?|present|example|such as)\b|\be\.g\b/;
const LIST_MARK = /^\s*(?:[-*+•]|\d+[.)])\s*$/;
const INPUT_LIST = /\b(?:read|inputs?|from the (?:current|working) directory)\b/;
const OUTPUT_LIST = /\b(?:write|create|produce|outputs?|deliverables?)\b/;

const plain = (text: string): string =>
  text
    .toLowerCase()
    .replace(/n['’]t\b/g, " not")
    .replace(/[`"'“”*]/g, "")
    .replace(/\s+/g, " ");

/** The sentence around a place, in two halves, in lower case and without quotes. */
function sentenceAround(text: string, start: number, end: number): { before: string; after: string } {
  const boundary = /[.!?;]\s|\n[ \t\r]*\n|\n(?=[ \t]*(?:[-*+•#]|\d+[.)]))/;
  const before =
    text
      .slice(Math.max(0, start - REACH), start)
      .split(boundary)
      .at(-1) ?? "";
  return { before: plain(before), after: plain(text.slice(end, end + REACH).split(boundary, 1)[0] ?? "") };
}

export function isNegated(text: string, offset: number): boolean {
  return NEGATED.test(sentenceAround(text, offset, offset).before);
}

/** The line that introduces the list which `offset` is in. */
function leadIn(text: string, offset: number): string {
  const lines = text.slice(Math.max(0, offset - 10 * REACH), offset).split("\n");
  const line = lines.findLast((candidate) => /^(?![-*+•]\s|\d+[.)]\s)\S/.test(candidate)) ?? "";
  return /^#|:\W*$/.test(line) ? plain(line.split(". ").at(-1) ?? "") : "";
}

/** The paths in a prompt. It reads English, and where that leaves doubt it says only that the path is named. */
export function mentionsInProse({ text, placeOf }: Passage): Mention[] {
  const mentions: Mention[] = [];
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (word.length > REACH || !/\/|\../.test(word)) continue;
    const written = word.replace(/[.:!?]+$/, "").replace(/^\*\*([^/].*)\*\*$/, "$1");
    const start = index + word.indexOf(written);
    const isPath =
      FILE_NAME.test(written) || written.endsWith("/") || (text[index - 1] === "`" && written.includes("/"));
    const path = isPath && !/^(e\.g|i\.e)$/i.test(written) ? workspacePath(written) : undefined;
    if (path === undefined) continue;

    const { before, after } = sentenceAround(text, start, start + written.length);
    const context = LIST_MARK.test(before) || before.trim() === "" ? leadIn(text, start) : undefined;
    const lead = context ?? before;
    const [writes, reads] = context === undefined ? [WRITES, READS] : [OUTPUT_LIST, INPUT_LIST];
    const isDoubtful = NEGATED.test(lead) || (context !== undefined && writes.test(lead) && reads.test(lead));
    mentions.push({
      path,
      at: placeOf(start, written.length),
      verb: isDoubtful ? "names" : writes.test(lead) ? "writes" : reads.test(lead) ? "reads" : "names",
      isHedged: isDoubtful || HEDGED.test(`${lead} ${after}`),
    });
  }
  return mentions;
}
