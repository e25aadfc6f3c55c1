/** The address of a hank in another repository: `URL#REF:PATH`, and the other ways in which people write one. */
import { UsageError } from "../base/user-error.js";
import { quote } from "./wording.js";

export interface HankAddress {
  /** For git alone, since it may hold a login. */
  url: string;
  /** The same without a login or `.git`: the repository's name in messages, slugs and checkpoints. */
  repository: string;
  /** Empty for the default branch. Without a `path`, it may end in one: only the repository's refs can tell. */
  ref: string;
  path?: string;
}

/** Where a hank was fetched from. */
export interface HankOrigin {
  repository: string;
  /** Empty for the default branch. */
  ref: string;
  commit: string;
  /** The hank file, from the top of the repository. */
  path: string;
}

export const PROTOCOLS = ["https", "http", "ssh", "git", "file"];

const FORMS = "write URL#REF:PATH or github:OWNER/REPO#REF:PATH, such as github:acme/hanks#v1.2:audit";
const GITHUB = /^github:([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/;
const SCP = /^\w[\w.-]*@\w[\w.-]*:[\w~/][\w./~+-]*$/;
/** A page of GitHub or GitLab, as copied from the browser. */
const PAGE = /^(\/[^/]+\/.+?)(?:\/-)?\/(?:tree|blob)\/(.+)$/;

/** It also takes what only git would read as an address, such as `ext::COMMAND`, so that `parseAddress` refuses it. */
export function isAddress(named: string): boolean {
  return /^(github:|[a-z][\w+.-]*:(\/\/|:)|[^/\\@]+@[^/\\@]+:)/i.test(named);
}

export const isCommitId = (ref: string): boolean => /^[0-9a-f]{40}$/i.test(ref);

/** Any other text stays as it is. */
export function withoutLogin(named: string): string {
  return named.replace(/^(https?:\/\/)[^/#?]*@/i, "$1");
}

export const addressOf = ({ repository, ref, path }: HankOrigin): string => `${repository}#${ref}:${path}`;

/** `server` is what `github:` stands for. */
export function parseAddress(named: string, server: string): HankAddress {
  function refuse(cause: string, remedy = FORMS): never {
    // In an address that cannot be read, a password may end anywhere before the last "@".
    const shown = named.replace(/^([\w+.-]+:\/\/)?.*@/s, "$1…@").replace(/\?.*/s, "?…");
    throw new UsageError(`${quote(shown)} is not a hank's address: ${cause}`, remedy);
  }

  const [, written = "", fragment = ""] = /^([^#]*)#?(.*)$/s.exec(named) ?? [];
  if (/\p{Cc}/u.test(named)) refuse("it holds a control character");
  const { url, page } = readUrl(written, fragment, server, refuse);
  const colon = page === undefined ? fragment.indexOf(":") : -1;
  const [ref, path] = colon < 0 ? [page ?? fragment] : [fragment.slice(0, colon), fragment.slice(colon + 1)];
  if (/(^|[/\\])\.\.([/\\]|$)/.test(path ?? ref))
    refuse("its path leads out of the repository", 'write the path from the top of the repository, with no ".."');
  return { url, repository: withoutLogin(url).replace(/(\.git)?\/*$/, ""), ref, path };
}

function readUrl(
  written: string,
  fragment: string,
  server: string,
  refuse: (cause: string, remedy?: string) => never,
): { url: string; page?: string } {
  if (written.startsWith("github:")) {
    const name = GITHUB.exec(written)?.[1] ?? refuse('"github:" takes an owner and a repository');
    return { url: `${server.replace(/\/+$/, "")}/${name}.git` };
  }
  if (SCP.test(written)) return { url: written };
  if (!PROTOCOLS.some((protocol) => written.toLowerCase().startsWith(`${protocol}://`)))
    refuse(`it is neither git@HOST:OWNER/REPO nor a URL of the kinds ${PROTOCOLS.join(", ")}`);

  const url = URL.canParse(written) ? new URL(written) : undefined;
  const escapes = 'name a host and a repository, and in a password write "/", "#" and "?" as %2F, %23 and %3F';
  if (!url || url.pathname.length < 2) return refuse("it names no repository", written.includes("@") ? escapes : FORMS);
  const isWeb = url.protocol.startsWith("http");
  if (/^-/.test(url.hostname) || /^-/.test(url.username)) refuse('its host or user begins with "-"');
  if (url.password && !isWeb) refuse(`${url.protocol}// takes no password`, "use a key, or an https:// address");
  // A link to a file's lines has such a fragment.
  const page = isWeb && /^(L\d[\w-]*)?$/.test(fragment) ? PAGE.exec(url.pathname) : null;
  if (page?.[1]) url.pathname = page[1];
  if (isWeb && (url.pathname + url.search).includes("@")) refuse('it has an "@" after its host', escapes);
  url.search = "";
  try {
    return { url: url.href, page: page?.[2] && decodeURIComponent(page[2]) };
  } catch {
    return refuse('it has a "%" that is no escape');
  }
}
