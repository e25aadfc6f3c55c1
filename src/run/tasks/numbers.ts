// How people number their tasks, and how they refer to them.

const NUMBER = String.raw`\d+(?:\.\d+)*[a-z]?`;
const PUNCTUATION = String.raw`(?:[.):]|\s[-–—])(?:\s+|$)`;

/** "3 retries" and "S3 bucket" begin with no number, so those shapes need punctuation after them. */
const LABELS = [
  new RegExp(String.raw`^(?:task\s+#?|#)(${NUMBER})(?:${PUNCTUATION}|\s+|$)`, "i"),
  new RegExp(String.raw`^(?:[Tt]ask\s+)?((?:T|TASK|Task)-?${NUMBER}|\d+(?:\.\d+)+[a-z]?)(?:${PUNCTUATION}|\s+|$)`),
  new RegExp(`^((?:[A-Z]{1,5}-?)?${NUMBER})${PUNCTUATION}`),
  new RegExp(String.raw`^[[(]((?:T-?)?${NUMBER})[\])]:?\s+`),
];

const REFERENCE = new RegExp(`^(?:[a-z]{1,5}-?)?${NUMBER}$`, "i");
const DEPENDENCY =
  /(?:^|[([;|·—–]|[.,-] )\s*(depends[ -]?(?:up)?on|depends|dependenc(?:y|ies)|deps|blocked[ -]by|prerequisites?|requires|needs|after)\b\s*(:?)(.*)/i;
const NOTHING = /^(|none|nothing|no dependencies|n\/a|[-–—])$/i;

export function splitLabel(headline: string): { label?: string; title: string } {
  const match = LABELS.map((pattern) => pattern.exec(headline)).find(Boolean);
  return match ? { label: match[1], title: headline.slice(match[0].length) || headline } : { title: headline };
}

/** `3`, `T3` and `t003` are the same task. */
export function keyOf(id: string): string {
  return id
    .toLowerCase()
    .replace(/^t(ask)?-?(?=\d)/, "")
    .replace(/(?<!\d)0+(?=\d)/g, "");
}

/** One task, or all from one to another. */
export type Reference = [first: string, last?: string];

export interface Dependencies {
  references: Reference[] | "unreadable";
  /**
   * How surely the line means tasks. "Depends on:" is `declared`. "Depends on" without a colon and "Dependencies:" are
   * `likely`. "Requires:" and the like are `possible`, and as often name requirements or versions.
   */
  claim: "declared" | "likely" | "possible";
  /** Nothing stands before those words. */
  opensLine: boolean;
}

/** What a line says that a task waits for. After "Depends on:", anything but task numbers is `unreadable`. */
export function dependenciesIn(line: string): Dependencies | undefined {
  const found = read(line);
  // `depends_on: db` is code, unless tasks follow.
  return found?.references === "unreadable" ? read(line.replace(/`[^`]*:[^`]*`/g, "code")) : found;
}

/** `T9` and `T10` are written like `T1`. `US1`, the version `3.12` and the issue `412` are not. */
export function shapeOf(id: string): string {
  return id.toLowerCase().replace(/^\d/.test(id) ? /\d/g : /\d+/g, "0");
}

function read(line: string): Dependencies | undefined {
  const plain = line
    .replace(/[*_`]/g, "")
    .replace(/\s+/g, " ")
    .replace(/^ ?(?:[-+]|\d+[.)]) /, "");
  const [whole = "", words = "", colon, rest = ""] = DEPENDENCY.exec(plain) ?? [];
  const isFirm = /^(depends|blocked)/i.test(words);
  if (!colon && !isFirm) return undefined;
  const claim = isFirm && colon ? "declared" : /^(dep|blocked)/i.test(words) ? "likely" : "possible";
  const about = { claim, opensLine: whole.trim() === plain.trim() } as const;
  const list = rest
    .replace(/\([^()]*\)/g, "")
    .replace(/(?:[)|·]|\. | [-–—] (?=[a-z]{2})|\b[a-z]+:).*/i, "")
    .replace(/[[\]#]|\btasks? |\. ?$/gi, "")
    .trim();
  if (rest.trim() !== "" && NOTHING.test(list)) return undefined;
  const references = list
    .replace(/(?<=\d) ?(?:[-–—]|\.\.|to|through) ?(?=[a-z]*-?\d)/gi, "…")
    .split(/[,;&+ ]+/)
    .filter((word) => word !== "" && word.toLowerCase() !== "and")
    .map((word) => word.split("…") as Reference);
  const isReadable = references.length > 0 && references.flat().every((id = "") => REFERENCE.test(id));
  if (isReadable) return { ...about, references };
  return claim === "declared" ? { ...about, references: "unreadable" } : undefined;
}
