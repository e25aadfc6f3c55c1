/** The file in which a codon asks for labels and issues, and what its sidecar lets it ask for. */

import { bytes, counted } from "../base/format.js";
import { oneLine } from "../base/gate/log.js";
import type { JsonObject } from "../base/json.js";
import type { StepOptions } from "./schema/sidecar.js";
import { either, quote } from "./wording.js";

export type PostLimits = NonNullable<StepOptions["posts"]>;

export interface IssuePost {
  key: string;
  title: string;
  body: string;
}

export type Post = { label: string } | { issue: IssuePost };

export const MAX_POSTS_BYTES = 2 ** 20;
export const TOO_LARGE = `is over ${bytes(MAX_POSTS_BYTES)}`;

const MOST_FAULTS = 20;
const ISSUE_FIELDS = ["key", "title", "body"];
const SHAPES = '{"label": "…"} or {"issue": {"key": "…", "title": "…", "body": "…"}}';

/** GitHub ignores the case of a label's name. */
export function isSameLabel(one: string, other: string): boolean {
  const plain = (name: string): string => name.normalize().trim().toLowerCase();
  return plain(one) === plain(other);
}

/** The posts in the file's JSON. Each fault is a phrase to follow the file's name, and says what would be right. */
export function readPosts(value: unknown, limits: PostLimits): { posts: Post[]; faults: string[] } {
  if (!Array.isArray(value))
    return { posts: [], faults: [`must be a list, each item ${SHAPES}, or [] to post nothing`] };
  const [posts, faults]: [Post[], string[]] = [[], []];
  const keys = new Set<string>();
  for (const [index, item] of value.entries()) {
    const post = readPost(item, limits, keys);
    if (typeof post !== "string") posts.push(post);
    else if (faults.push(`has in item ${index + 1} ${post}`) === MOST_FAULTS) break;
  }
  const { issues = 0 } = limits;
  if (keys.size > issues) faults.push(`has ${counted(keys.size, "issue")}, but may have ${issues || "none"}`);
  return { posts, faults };
}

function readPost(item: unknown, { labels = [] }: PostLimits, keys: Set<string>): Post | string {
  const [kind, ...others] = isObject(item) ? Object.keys(item) : [];
  if (!isObject(item) || others.length > 0 || (kind !== "label" && kind !== "issue"))
    return `${quote(item)}, where it must have either ${SHAPES}`;
  if (kind === "issue") return readIssue(item.issue, keys);
  const { label } = item;
  const listed = labels.find((name) => typeof label === "string" && isSameLabel(name, label));
  if (listed !== undefined) return { label: listed };
  return `the label ${quote(label)}, but may have ${labels.length > 0 ? `only ${either(labels.map(quote))}` : "no label"}`;
}

function readIssue(issue: unknown, keys: Set<string>): Post | string {
  const wanted = 'an issue has "key", "title" and "body"';
  if (!isObject(issue)) return `the issue ${quote(issue)}, but ${wanted}`;
  const extra = Object.keys(issue).find((name) => !ISSUE_FIELDS.includes(name));
  if (extra !== undefined) return `an issue with the field ${quote(extra)}, but ${wanted}, and no more`;
  const [key, title, body] = ISSUE_FIELDS.map((name) => issue[name]);
  if (!hasText(key)) return 'an issue whose "key" is missing, blank or not a string';
  if (!hasText(title)) return 'an issue whose "title" is missing, blank or not a string';
  if (typeof body !== "string") return 'an issue whose "body" is missing or not a string';
  const plainKey = key.normalize().trim();
  if (keys.has(plainKey)) return `a second issue with the key ${quote(plainKey)}, but each needs a key of its own`;
  keys.add(plainKey);
  return { issue: { key: plainKey, title, body } };
}

const hasText = (value: unknown): value is string => typeof value === "string" && oneLine(value) !== "";
const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);
