import { shortSha } from "../../base/format.js";
import { oneLine } from "../../base/gate/log.js";
import { withoutReferences } from "../../base/gate/references.js";
import { type CheckpointFacts, trailers } from "./checkpoint.js";
import { DamagedHistory } from "./format.js";

const MAX_TITLE = 72;
const FIELDS = trailers.keyof().options;
const NAMES: Partial<Record<string, string>> = { codonId: "Codon", unsaved: "Left-Out" };
const nameOf = (field: string): string => NAMES[field] ?? field.replace(/^./, (first) => first.toUpperCase());

/** The subject is for people. We read only the trailers, whose values are JSON, so no text can pose as one. */
export function formatMessage(facts: CheckpointFacts, title: string): string {
  const { kind, codonId = "" } = facts;
  const plainId = /^[\w.-]+(#\d+)?$/.test(codonId) ? codonId : asText(codonId);
  const present = FIELDS.filter((field) => facts[field] !== undefined);
  const lines = present.map((field) => `Hank-${nameOf(field)}: ${inertJson(facts[field])}\n`);
  return `${`${kind}:${plainId} ${asText(title)}`.trimEnd()}\n\n${lines.join("")}`;
}

export function parseMessage(sha: string, message: string): CheckpointFacts {
  const found = [...message.matchAll(/\nHank-([\w-]+): ([^\n]*)/g)];
  if (found.length === 0) throw new DamagedHistory(`commit ${shortSha(sha)} was not made by hank`);
  try {
    const values = new Map(found.map(([, name, json = ""]) => [name, JSON.parse(json)]));
    return trailers.parse(Object.fromEntries(FIELDS.map((field) => [field, values.get(nameOf(field))])));
  } catch {
    throw new DamagedHistory(`the trailers of commit ${shortSha(sha)} are damaged`);
  }
}

const asText = (text: string): string => withoutReferences(oneLine(text, MAX_TITLE));

/** JSON in which neither GitHub, a runner nor a terminal finds anything to act on. */
function inertJson(value: unknown): string {
  const active = /[@\x7f-\x9f\u2028-\u202e\u2066-\u2069]|#(?!\d+"$)|(?<![\w-])#|(?<=gh)-(?=\d)|\/(?=\d)/gi;
  return JSON.stringify(value).replace(active, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
