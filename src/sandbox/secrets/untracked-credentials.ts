/** Files such as `.env`, which a person or an earlier step put into a checkout, and which git does not track. */
import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { hashContent } from "../../base/files/hash.js";
import { findRepository, isWithin, realPathOf } from "../../base/files/locations.js";
import { repositoryGit } from "../../base/files/repository.js";
import { unlessUnreadable, type WalkEntry, walk } from "../../base/files/select.js";
import { someOf } from "../../base/format.js";
import { gitRecords } from "../../base/git/git.js";
import type { Environment } from "../../base/host.js";

export interface PassOptions {
  host: { cwd: string; env: Environment };
  /** Files, or directories of them, that rigs and agents may read all the same. */
  passFiles?: string[];
  settings?: "input" | "flag";
}

const CREDENTIAL_NAME = new RegExp(
  `^(${[
    String.raw`\.env([._-].+)?|.+\.env|\.envrc|\.dev\.vars|[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials)`,
    String.raw`id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]+)?|(deploy|ssh|private)[_-]key|(.+[._-])?kubeconfig`,
    String.raw`.+\.(pem|key|ppk|p8|p12|pfx|jks|keystore|tfvars(\.json)?|tfstate(\.backup)?)`,
    String.raw`(.*[._-]|service_?account)?key(store)?\.(json|properties)|.*firebase-adminsdk.*\.json`,
    String.raw`(.*[._-])?(secrets?|credentials?|creds|service[_-]?account|token)([._-].*)?\.(json|ya?ml|toml|ini|properties)`,
    String.raw`\.?(secrets|credentials)|auth\.json|local\.settings\.json`,
    String.raw`(secrets?|credentials|token)\.txt|\.(sentryclirc|terraformrc|vault[_-](pass(word)?|token))`,
  ].join("|")})$`,
  "i",
);
/** A job may put a login into these, but its programs cannot do without them. */
const SETTINGS_PATH = /(^|\/)(\.bundle\/config|\.yarnrc(\.yml)?|bunfig\.toml|gradle\.properties|pip\.conf|uv\.toml)$/;
const TEMPLATE_NAME = /(^|[._-])(example|sample|template|dist|defaults?)([._-]|$)/i;
/** Installed packages bring keys and certificates of their own, as samples. */
const NOT_SEARCHED = /^(\.git|\.hank|node_modules|site-packages|vendor)$/;
const MAX_FILE_BYTES = 1024 * 1024;
const NAMED_FILES = 5;

interface PrivateFiles {
  /** Credential files. Outside a repository, all are untracked. */
  untracked: string[];
  /** Files that agents get, but which may hold a login: a tracked one that was added to, or a toolchain's settings. */
  settings: string[];
}

/** Those in these directories, or among these files. */
export function credentialsIn(sources: string[], env: Environment): Promise<PrivateFiles> {
  const admits: Parameters<typeof walk>[1] = (path, entry) =>
    entry.isDirectory() ? !NOT_SEARCHED.test(entry.name) : CREDENTIAL_NAME.test(entry.name) || SETTINGS_PATH.test(path);
  const files = [...new Set(sources)].flatMap((source) =>
    statSync(source, { throwIfNoEntry: false })?.isDirectory()
      ? walk(source, admits).flatMap(({ path, kind }) => (kind === "directory" ? [] : join(source, path)))
      : candidates(dirname(source), [{ path: basename(source), kind: "file" }]),
  );
  return privateAmong([...new Set(files)], env);
}

/** Those of a listing that rigs and agents do not get. */
export async function withheldAmong(root: string, entries: WalkEntry[], options: PassOptions): Promise<string[]> {
  const files = candidates(root, entries).filter((file) => isWithheld(file, options));
  return (await privateAmong(files, options.host.env)).untracked;
}

/** Outside a checkout nothing says which files are private, and the user has named the directory as an input. */
export function isWithheld(credential: string, options: PassOptions): boolean {
  return !isPassed(credential, options) && findRepository(dirname(credential)) !== undefined;
}

export function isPassed(credential: string, { passFiles = [] }: Pick<PassOptions, "passFiles">): boolean {
  return passFiles.some((passed) => isWithin(realPathOf(passed), realPathOf(credential)));
}

export function describeWithheld(files: string[], { host, passFiles = [], settings }: PassOptions): string {
  const named = (paths: string[]): string[] => paths.map((path) => relative(realPathOf(host.cwd), path));
  const [first] = named(files);
  const line =
    settings !== "input"
      ? `add \`--pass-file ${first}\``
      : passFiles.length > 0
        ? `add the line \`${first}\` to \`pass-files\``
        : `set \`pass-files: ${first}\` in the workflow`;
  return `rigs and agents do not get ${someOf(named(files), NAMED_FILES)}, which git does not track and which may hold credentials; if they need one, ${line}`;
}

/** Nothing for what is no file, is too large to be a login, or is closed to us and so to every step. */
export function readCredential(path: string): Buffer | undefined {
  return unlessUnreadable(() => {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(path) : undefined;
  });
}

function candidates(root: string, entries: WalkEntry[]): string[] {
  const isSearched = (path: string): boolean =>
    !dirname(path)
      .split("/")
      .some((dir) => NOT_SEARCHED.test(dir));
  return entries
    .filter(({ path, kind }) => kind !== "directory" && CREDENTIAL_NAME.test(basename(path)) && isSearched(path))
    .map(({ path }) => join(root, path));
}

/** A file that equals a tracked one, as after `cp .env.example .env`, is no secret. Nor is an empty one. */
async function privateAmong(files: string[], env: Environment): Promise<PrivateFiles> {
  const roots = files.map((file) => findRepository(dirname(file)));
  const found: PrivateFiles = { untracked: [], settings: [] };
  for (const root of new Set(roots)) {
    const records = root ? await gitRecords(["ls-files", "-z", "--stage"], repositoryGit(root, root, env)) : [];
    const paths = new Set(records.map((record) => `${root}/${record.slice(record.indexOf("\t") + 1)}`));
    const ids = new Set(records.map((record) => record.split(" ", 2)[1]));
    const isPublic = (content: Buffer | undefined): boolean =>
      content !== undefined &&
      (content.length === 0 ||
        [content, Buffer.from(String(content).replaceAll("\r\n", "\n"))].some((form) => ids.has(hashContent(form))));
    const isTemplate = (file: string): boolean => paths.has(file) && TEMPLATE_NAME.test(basename(file));
    for (const file of files.filter(
      (file, at) => roots[at] === root && !isTemplate(file) && !isPublic(readCredential(file)),
    ))
      found[paths.has(file) || SETTINGS_PATH.test(file) ? "settings" : "untracked"].push(file);
  }
  return found;
}
