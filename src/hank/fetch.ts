/** Fetches a hank's repository at one commit. Nothing is kept between processes, so nothing can go stale. */
import { existsSync, mkdirSync, mkdtempSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { dirname, isAbsolute, join, posix, relative, sep } from "node:path";
import { isWithin, realPathOf } from "../base/files/locations.js";
import { walk } from "../base/files/select.js";
import { shortSha, someOf } from "../base/format.js";
import { oneLine } from "../base/gate/log.js";
import { createSecrets } from "../base/gate/secrets.js";
import { GitError, git, gitText, remoteGitEnv, sealedGitEnv } from "../base/git/git.js";
import { isSafeName } from "../base/git/tree.js";
import type { Environment } from "../base/host.js";
import { UsageError, UserError } from "../base/user-error.js";
import { type HankAddress, isCommitId, PROTOCOLS, parseAddress, withoutLogin } from "./address.js";
import { hankFileAt, looksLikeHank } from "./find.js";
import type { HankFetching, LocatedHank } from "./locate.js";
import { didYouMean, quote } from "./wording.js";

const NAMES_SHOWN = 8;

/** The first that fits git's complaint applies. */
const CAUSES: [sign: RegExp, cause: string, remedy: string][] = [
  [
    /error: 30\d/,
    "the server redirects, and a login is never sent on to another address",
    'write the address that it leads to, which may only add ".git"',
  ],
  [
    /not our ref|unadvertised object|couldn't find remote ref|not a commit|expected commit type/,
    "it has no such commit",
    "check the commit's id, and that it was pushed",
  ],
  [
    /error: 40[134]|Authentication failed|could not read (Username|Password)|Permission denied|not found|does not appear to be/i,
    "it does not exist, or needs a login that it did not get",
    'check the address; a private repository needs a "github-token" or a git login that can read it, or a login in its URL',
  ],
];
const UNKNOWN = [/^/, "git failed", "check the address and the network, then run again"] as const;

export async function fetchHank(named: string, options: HankFetching & { dir: string }): Promise<LocatedHank> {
  const server = options.env.GITHUB_SERVER_URL || "https://github.com";
  const address = { ...parseAddress(named, server), ...options.at };
  const { repository, url } = address;
  mkdirSync(options.dir, { recursive: true });
  const dir = realpathSync(mkdtempSync(join(options.dir, "fetched-")));
  // A hank at the top of its repository is named after this directory.
  const name = repository.split(/[/:]/).at(-1) ?? "";
  const root = join(dir, "files", isSafeName(name) ? name : "hank");
  mkdirSync(root, { recursive: true });
  const location = { GIT_DIR: join(dir, "git") };
  const local = { cwd: dir, env: { ...sealedGitEnv(options.env), ...location } };
  const online = { cwd: dir, env: { ...onlineEnv(address, server, options), ...location } };

  try {
    await git(["init", "--quiet", "--bare", "--template="], local);
    const { ref, path, wanted } = await resolveRef(address, () => gitText(["ls-remote", "--", url], online));
    const flags = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--depth=1"];
    await git(["fetch", ...flags, "--", url, `+${wanted}:refs/fetched`], online);
    const commit = await gitText(["rev-parse", "--verify", "refs/fetched^{commit}"], local);
    await git(["read-tree", "--reset", "-u", commit], { ...local, env: { ...local.env, GIT_WORK_TREE: root } });
    const file = hankIn(root, path, `${repository} at ${shortSha(commit)}`);
    return {
      path: file,
      exportRoot: root,
      origin: { repository, ref, commit, path: relative(root, file).replaceAll(sep, "/") },
    };
  } catch (error) {
    throw error instanceof GitError ? explain(error, address) : error;
  } finally {
    rmSync(location.GIT_DIR, { recursive: true, force: true });
  }
}

function onlineEnv({ url }: HankAddress, server: string, { env, token }: HankFetching): Environment {
  const hasLogin = withoutLogin(url) !== url;
  const isOurServer = /^https?:/.test(url) && new URL(url).origin === new URL(server).origin;
  const sent = isOurServer && !hasLogin ? token : undefined;
  const config = {
    // After a redirect, git would send its extra header to the new host.
    ...((sent || hasLogin) && { [`http.${withoutLogin(url)}.followRedirects`]: "false" }),
    // An earlier step may have put the job's token in a header for every host.
    ...(token && !sent && { "http.extraheader": "" }),
    // A helper would store the password.
    ...(hasLogin && new URL(url).password && { "credential.helper": "" }),
  };
  return { ...remoteGitEnv(env, { url, token: sent }, config), GIT_ALLOW_PROTOCOL: PROTOCOLS.join(":") };
}

function explain({ stderr }: GitError, { url, repository }: HankAddress): UserError {
  const [, cause, remedy] = CAUSES.find(([sign]) => sign.test(stderr)) ?? UNKNOWN;
  const { username = "", password = "" } = withoutLogin(url) === url ? {} : new URL(url);
  const said = createSecrets([password || username]).redact(stderr.replace(/(?<=:\/\/)[^\s/]*@/g, ""));
  return new UserError(`could not fetch the hank from ${repository}: ${cause} (${oneLine(said, 300)})`, remedy);
}

/** `wanted` is a commit's id or a name that the repository listed, so git is never handed a ref as it was typed. */
async function resolveRef(
  address: HankAddress,
  listRefs: () => Promise<string>,
): Promise<{ ref: string; path: string; wanted: string }> {
  const { repository } = address;
  const parts = address.ref.split("/");
  // `REF/PATH` can be split at any slash, since a branch's name may have one too. The longest ref wins.
  const readings =
    address.path === undefined
      ? parts.map((_, end) => ({ ref: parts.slice(0, end + 1).join("/"), path: parts.slice(end + 1).join("/") }))
      : [{ ref: address.ref, path: address.path }];
  const pinned = readings.find(({ ref }) => isCommitId(ref));
  if (pinned) return { ...pinned, wanted: pinned.ref.toLowerCase() };

  const listed = [...(await listRefs()).matchAll(/^\w+\t([^\s^]+)$/gm)].map(([, name = ""]) => name);
  for (const { ref, path } of readings.toReversed()) {
    const names = ref ? [ref, `refs/tags/${ref}`, `refs/heads/${ref}`] : ["HEAD", "refs/heads/main"];
    const [wanted, other] = names.filter((name) => listed.includes(name));
    if (ref && other)
      throw new UsageError(`${repository} has a tag and a branch ${quote(ref)}`, `write ${wanted} or ${other}`);
    if (wanted) return { ref, path, wanted };
  }

  const ref = readings[0]?.ref ?? "";
  const known = listed.flatMap((name) => /^refs\/(?:heads|tags)\/(.+)/.exec(name)?.[1] ?? []);
  const remedy = /^[0-9a-f]{7,}$/i.test(ref)
    ? "give all 40 digits of a commit's id"
    : (didYouMean(ref, known) ?? `name a commit, a tag or a branch; it has ${someOf(known, NAMES_SHOWN) || "none"}`);
  throw new UsageError(
    `${repository} has no ${ref ? `branch or tag ${quote(address.ref)}` : "default branch"}`,
    remedy,
  );
}

/** Links that lead out of the repository are removed before anything is read. One among the hank's files refuses it. */
function hankIn(root: string, written: string, where: string): string {
  const path = posix.join(".", written);
  const entries = walk(root);
  const strays = entries.filter((entry) => entry.kind === "link" && !leadsInside(root, join(root, entry.path)));
  for (const stray of strays) rmSync(join(root, stray.path));

  function refuseStray(isOfTheHank: (stray: string) => boolean): void {
    const stray = strays.find((entry) => isOfTheHank(join(root, entry.path)));
    if (!stray) return;
    const message = `in ${where}, the link ${quote(stray.path)} leads to no file of that repository`;
    throw new UserError(message, "have the link replaced with a copy, or name a commit without it");
  }

  const target = realPathOf(join(root, path));
  refuseStray((stray) => isWithin(stray, target) || stray === join(target, "hank.json"));
  try {
    const file = hankFileAt(path, root);
    refuseStray((stray) => isWithin(realPathOf(dirname(file)), stray));
    return file;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const hanks = entries.filter((entry) => entry.kind === "file" && looksLikeHank(join(root, entry.path)));
    const paths = hanks.map((entry) => entry.path.replace(/\/hank\.json$/, ""));
    const remedy = paths.length > 0 ? `after "#REF:", name one of ${someOf(paths, NAMES_SHOWN)}` : "check the ref";
    throw new UsageError(`in ${where}, ${error.message}`, remedy);
  }
}

function leadsInside(root: string, link: string): boolean {
  return !isAbsolute(readlinkSync(link)) && existsSync(link) && isWithin(root, realpathSync.native(link));
}
