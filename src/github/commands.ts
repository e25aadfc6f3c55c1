import { type AddressedCommand, type Command, mentionsHank, parseCommands } from "./command-syntax.js";
import { EVAL_PREFIX } from "./marker.js";
import type { Ask } from "./review/questions.js";
import { type Comment, precedes } from "./thread.js";

/** A comment by someone with write permission, and the commands in it. */
export interface CommandComment<C = Command> {
  comment: Comment;
  commands: C[];
}

/** Oldest first. Bots and people who cannot write get no answer, so they cannot make us post. */
export async function writersRequests(
  comments: Comment[],
  canWrite: (login: string) => Promise<boolean>,
): Promise<CommandComment<AddressedCommand>[]> {
  const candidates = comments.filter(
    ({ byBot, marker, author, body }) => author && !byBot && !marker && mentionsHank(body),
  );
  const writers = new Set<string>();
  for (const author of new Set(candidates.map(({ author }) => author))) {
    if (await canWrite(author)) writers.add(author);
  }
  // Only now, because a stranger's comment could be made to keep a Markdown parser busy.
  return candidates
    .filter(({ author }) => writers.has(author))
    .map((comment) => ({ comment, commands: parseCommands(comment.body) }))
    .filter(({ commands }) => commands.length > 0);
}

/** A stranger's comment could be made to keep a Markdown parser busy. */
const FROM_AN_AUTHOR = { comments: 20, length: 4000 };

/** The questions of a pull request's author who cannot write. Any other command of theirs is passed over. */
export function authorsRequests(comments: Comment[], author: string): CommandComment<AddressedCommand>[] {
  return comments
    .filter((comment) => comment.author === author && !comment.byBot && !comment.marker)
    .filter(({ body }) => body.length <= FROM_AN_AUTHOR.length && mentionsHank(body))
    .slice(-FROM_AN_AUTHOR.comments)
    .map((comment) => ({ comment, commands: parseCommands(comment.body).filter(({ verb }) => verb === "ask") }))
    .filter(({ commands }) => commands.length > 0);
}

type Requests = Record<"requests" | "authorsRequests", CommandComment<AddressedCommand>[]>;

/** Every `/hank ask` that is for this hank and was not refused, whether or not it has its answer. */
export function asksFor(slug: string, conversation: Requests & { comments: Comment[] }): Ask[] {
  const asks = (requests: CommandComment<AddressedCommand>[], role: Ask["role"]): Ask[] =>
    pendingFor(slug, requests, conversation.comments).flatMap(({ comment, commands }) => {
      const texts = commands.flatMap((command) => (command.verb === "ask" ? command.argument : []));
      return texts.length > 0 ? { comment, text: texts.join("\n\n"), role } : [];
    });
  const all = [...asks(conversation.requests, "writer"), ...asks(conversation.authorsRequests, "author")];
  return all.sort((a, b) => a.comment.id - b.comment.id);
}

/**
 * The commands that are for the hank `slug`, and that it has not refused. One that could mean several hanks becomes invalid. `opener` is
 * the hank that opened the pull request, if one did.
 */
export function pendingFor(
  slug: string,
  requests: CommandComment<AddressedCommand>[],
  comments: Comment[],
  opener?: string,
): CommandComment[] {
  const refused = new Set(
    comments.map(({ marker }) => (marker?.kind === "reply" && marker.slug === slug ? marker.commentId : undefined)),
  );
  return requests
    .filter(({ comment }) => !refused.has(comment.id))
    .map(({ comment, commands }) => {
      const earlier = comments.filter((other) => precedes(other, comment));
      const address = ({ hank, ...command }: AddressedCommand): Command | undefined => {
        // The opener's own comments are on its issue, so the others here cannot see it.
        const isForOpener = opener && (hank ? hanksMeant(hank, [opener]).length > 0 : command.verb === "revise");
        if (isForOpener) return opener === slug ? command : undefined;
        return addressTo(slug, { ...command, hank }, earlier);
      };
      return { comment, commands: commands.flatMap((command) => address(command) ?? []) };
    })
    .filter(({ commands }) => commands.length > 0);
}

/** Goes by the hanks that the writer could see, so that every hank comes to the same answer whenever it runs. */
function addressTo(slug: string, { hank, ...command }: AddressedCommand, earlier: Comment[]): Command | undefined {
  const seen = hanksIn(earlier);
  const slugs = [...new Set([slug, ...seen])];
  const meant = hanksMeant(hank, slugs);
  // Until a fork's commit is named, its hanks have posted nothing.
  const reachesUnseen = command.verb === "run";

  if (meant.length === 0 && !reachesUnseen && slug === (seen[0] ?? slug)) {
    const names = slugs.map((other) => nameOf(other, slugs)).join(", ");
    return {
      verb: "invalid",
      problem: `no hank here is named "${hank}"; this conversation has ${names}`,
      isSentence: true,
    };
  }
  if (!meant.includes(slug)) return undefined;
  if (meant.length === 1) return command;
  if (!seen.includes(slug) && !reachesUnseen) return undefined;
  if (command.verb === "invalid") return command;
  const example = `/hank ${nameOf(slug, slugs)} ${command.verb}${"argument" in command || "ids" in command ? " ..." : ""}`;
  return { verb: "invalid", problem: `this conversation has several hanks, so name one, as in "${example}"` };
}

/** The commits that writers have named. Naming one vouches for the commit, whichever hank was asked to run it. */
export function namedCommits(requests: CommandComment[]): string[] {
  const commands = requests.flatMap((request) => request.commands);
  return commands.flatMap((command) => (command.verb === "run" ? [command.argument.toLowerCase()] : []));
}

/** What a person types before the verb to reach this hank. */
export function commandPrefix(slug: string, comments: Comment[]): string {
  const slugs = [...new Set([slug, ...hanksIn(comments)])];
  const meant = hanksMeant(undefined, slugs);
  return meant.length === 1 && meant[0] === slug ? "/hank" : `/hank ${nameOf(slug, slugs)}`;
}

/** The hanks that have a status comment among these. An eval takes no commands. */
export function hanksIn(comments: Comment[]): string[] {
  return comments.flatMap(({ marker }) =>
    marker?.kind === "status" && !marker.slug.startsWith(EVAL_PREFIX) ? [marker.slug] : [],
  );
}

/** A rehearsal beside a live run is a free check, so a command without a name is not for it. */
function hanksMeant(name: string | undefined, slugs: string[]): string[] {
  if (name) return slugs.filter((slug) => [slug, shortName(slug)].includes(name.toLowerCase()));
  const live = slugs.filter((slug) => !slug.endsWith("-rehearsal"));
  return live.length > 0 ? live : slugs;
}

function nameOf(slug: string, slugs: string[]): string {
  return hanksMeant(shortName(slug), slugs).length === 1 ? shortName(slug) : slug;
}

/** The slug without its hash. */
function shortName(slug: string): string {
  return slug.replace(/-[0-9a-f]{8}(-rehearsal)?$/, "$1");
}
