/** The files in which a repository writes down its rules for agents, read from a commit. */
import { posix } from "node:path";
import { parentsOf } from "../../base/files/select.js";
import { someOf } from "../../base/format.js";
import { oneLine } from "../../base/gate/log.js";
import { descendants, parseMarkdown } from "../../base/gate/markdown-tree.js";
import type { Secrets } from "../../base/gate/secrets.js";
import { type GitOptions, git, gitRecords } from "../../base/git/git.js";
import type { Hank } from "../../hank/hank.js";
import { withSystemSection } from "../../hank/instructions.js";
import { excerpt } from "./excerpt.js";

/** In any directory, for the files below it. Where room runs out, the earlier ones get it. */
const GUIDES = ["REVIEW.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"];
const RULES = ".claude/rules/";
const LONGEST_GUIDE = 32_000;
const LONGEST_IN_ALL = 128_000;
/** Enough to see that a guide is too long, whatever its script. */
const BYTES_READ = 8 * LONGEST_GUIDE;
/** As in Claude Code, whose syntax this is. */
const DEEPEST_IMPORT = 5;
const IMPORT = /(?<=^|[\s(*_])@((?:\\ |\S)+)/g;

export interface GuideSource {
  repository: GitOptions;
  commit: string;
  /** The guides of the directories above these files count too. */
  changed?: string[];
}

interface Guide {
  path: string;
  /** The directory that it speaks for, with its slash. Empty at the top. */
  scope: string;
  /** The guides that led to it, the nearest first. */
  importers: string[];
}

/** The entries of a commit, by path. */
type Listing = Map<string, { isLink: boolean; id: string }>;

export async function withGuides(hank: Hank, source: GuideSource, secrets: Secrets): Promise<Hank> {
  return withSystemSection(hank, "The repository's guides", await readGuides(source, secrets));
}

/** Empty if there are none. */
export async function readGuides(source: GuideSource, secrets: Secrets): Promise<string> {
  const listing = await list(source);
  const scopes = ["", ...[...parentsOf(source.changed ?? [])].sort().map((dir) => `${dir}/`)];
  const rules = [...listing.keys()].filter((path) => path.includes(RULES) && path.endsWith(".md"));
  const pending = scopes.flatMap((scope) =>
    [...GUIDES.map((name) => scope + name), ...rules.filter((path) => path.startsWith(scope + RULES))]
      .filter((path) => listing.has(path))
      .map((path): Guide => ({ path, scope, importers: [] })),
  );

  const [sections, leftOut]: [string[], string[]] = [[], []];
  const given: { id: string; scope: string }[] = [];
  let room = LONGEST_IN_ALL;
  for (let guide = pending.shift(); guide; guide = pending.shift()) {
    const { path, scope, importers } = guide;
    const { id, content } = await read(source, path);
    if (!content.trim() || given.some((one) => one.id === id && scope.startsWith(one.scope))) continue;
    given.push({ id, scope });
    const text = excerpt(content, LONGEST_GUIDE, "start", secrets);
    if (text.length > room) {
      leftOut.push(path);
      continue;
    }
    room -= text.length;
    sections.push(`${introduce(guide)}\n\n${text}`);
    if (importers.length === DEEPEST_IMPORT) continue;
    const imported = importsOf(text, [path, targetOf(path, id, listing)], listing);
    pending.unshift(...imported.map((one) => ({ path: one, scope, importers: [path, ...importers] })));
  }
  if (leftOut.length > 0) sections.push(`[Left out for lack of room: ${oneLine(someOf(leftOut, 50), 4000)}]\n`);
  return sections.join("\n");
}

function introduce({ path, scope, importers: [importer] }: Guide): string {
  const verb = scope ? `For the files in ${scope}, follow` : "Follow";
  return oneLine(`${verb} ${path}, which ${importer ? `${importer} imports and which ` : ""}says:`, 1000);
}

async function list({ repository, commit }: GuideSource): Promise<Listing> {
  const records = await gitRecords(["ls-tree", "-r", "-z", "--full-tree", commit], repository);
  return new Map(
    records.flatMap((record) => {
      // A name with a line break could not be asked for.
      const [, mode, id = "", path] = /^(\d+) blob (\w+)\t([^\n]+)$/.exec(record) ?? [];
      return path ? [[path, { isLink: mode === "120000", id }]] : [];
    }),
  );
}

/** One guide is often a link to another. Git follows a link only within the commit. What is not text has no content. */
async function read({ repository, commit }: GuideSource, path: string): Promise<{ id: string; content: string }> {
  const args = ["cat-file", "--batch=%(objecttype) %(objectname)", "--follow-symlinks"];
  const answer = await git(args, { ...repository, input: `${commit}:${path}\n` }, BYTES_READ);
  const [, id = "", content = ""] = /^blob (\w+)\n([^\0]*)$/.exec(answer.toString()) ?? [];
  return { id, content };
}

/** The file that a link leads to. Git tells only its content's id. */
function targetOf(path: string, id: string, listing: Listing): string {
  if (!listing.get(path)?.isLink) return path;
  return [...listing].find(([, entry]) => entry.id === id)?.[0] ?? path;
}

/** The files that a guide names as `@path`, outside code and comments, from any of the places that it has. */
function importsOf(text: string, places: string[], listing: Listing): string[] {
  const tree = text.includes("@") ? parseMarkdown(text) : undefined;
  let prose = text;
  for (const { type, position } of tree ? descendants(tree) : []) {
    const [start, end] = [position?.start.offset ?? 0, position?.end.offset ?? 0];
    const isQuoted = type === "code" || type === "inlineCode" || (type === "html" && text.startsWith("<!--", start));
    if (isQuoted) prose = prose.slice(0, start) + " ".repeat(end - start) + prose.slice(end);
  }
  return [...prose.matchAll(IMPORT)].flatMap(([, written = ""]) => {
    const name = written.replaceAll("\\ ", " ");
    // It may end a sentence, or name a section.
    const names = [name, name.replace(/#.*/, "").replace(/[.,;:!?)*_]{1,8}$/, "")];
    const paths = places.flatMap((place) => names.map((one) => posix.join(posix.dirname(place), one)));
    return paths.find((path) => listing.has(path)) ?? [];
  });
}
