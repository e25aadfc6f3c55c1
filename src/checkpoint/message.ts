import { z } from "zod";
import { shortSha } from "../format.js";
import { oneLine } from "../gate/log.js";
import { withoutReferences } from "../gate/references.js";
import { DamagedHistory } from "./format.js";
import { codonRecord } from "./state.js";
import { type Checkpoint, NOTE_KINDS, WORK_KINDS } from "./store.js";

export type Facts = Omit<Checkpoint, "sha" | "time">;

const MAX_TITLE = 72;

const trailers = z.object({
  Kind: z.enum([...WORK_KINDS, ...NOTE_KINDS]),
  Codon: z.string().optional(),
  Record: codonRecord.optional(),
  "Left-Out": z.array(z.string()).default([]),
});

/** The subject is for people. We read only the trailers, whose values are JSON, so no text can pose as one. */
export function formatMessage({ kind, codonId, record, leftOut }: Facts, title: string): string {
  const plainId = /^[\w.-]+(#\d+)?$/.test(codonId ?? "") ? codonId : asText(codonId ?? "");
  const values = { Kind: kind, Codon: codonId, Record: record, "Left-Out": leftOut.length > 0 ? leftOut : undefined };
  const lines = Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `Hank-${name}: ${inertJson(value)}\n`);
  return `${`${kind}:${plainId} ${asText(title)}`.trimEnd()}\n\n${lines.join("")}`;
}

export function parseMessage(sha: string, message: string): Facts {
  const found = [...message.matchAll(/\nHank-([\w-]+): ([^\n]*)/g)];
  if (found.length === 0) throw new DamagedHistory(`commit ${shortSha(sha)} was not made by hank`);
  try {
    const values = trailers.parse(Object.fromEntries(found.map(([, name, json = ""]) => [name, JSON.parse(json)])));
    return { kind: values.Kind, codonId: values.Codon, record: values.Record, leftOut: values["Left-Out"] };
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
