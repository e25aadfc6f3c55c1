import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { statInside } from "../../base/files/confined-files.js";
import { stringsIn } from "../../base/json.js";
import { MAX_POSTS_BYTES, type PostLimits, readPosts, TOO_LARGE } from "../../hank/posts.js";
import { jsonFaults } from "./json-faults.js";

/** What is wrong with a codon's file of posts, as sentences for its agent. Only `expects` insists that there is one. */
export function unmetPosts(agentRoot: string, limits: PostLimits, redact: (text: string) => string): string[] {
  const path = posix.normalize(limits.file);
  const stats = statInside(agentRoot, path);
  if (!stats) return [];
  if (!stats.isFile()) return [`${path} is not a regular file.`];
  if (stats.size > MAX_POSTS_BYTES) return [`${path} ${TOO_LARGE}.`];
  const text = new TextDecoder().decode(readFileSync(join(agentRoot, path)));
  if (text.trim() === "") return [`${path} is empty. To post nothing, write [].`];
  const syntax = jsonFaults(path, text, [], redact);
  if (syntax.length > 0) return syntax;

  const value: unknown = JSON.parse(text);
  const holdsSecret = [text, ...stringsIn(value)].some((written) => redact(written) !== written);
  if (holdsSecret) return [`${path} holds a secret, such as a key or a password. Take it out.`];
  return readPosts(value, limits).faults.map((fault) => `${path} ${fault}.`);
}
