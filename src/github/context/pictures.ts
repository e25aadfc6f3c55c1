/** Pictures that writers attach. A text holds only their address, which agents cannot reach. */
import { digest } from "../../base/digest.js";
import type { GitHub } from "../client.js";
import { isPermanent } from "../faults.js";
import type { ContextFiles } from "./excerpt.js";

const MOST_PICTURES = 20;
/** GitHub takes no larger picture. */
const LARGEST_BYTES = 10 * 2 ** 20;
const DOWNLOAD_TIME_MS = 60_000;
/** The kinds that models can look at. */
const EXTENSIONS = new Map(
  Object.entries({ "image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/webp": "webp" }),
);

const EMBEDDED = /!\[[^\]\n]*\][([][^)\]\n]*[)\]]|<img\b[^<>]*>/gi;
const ADDRESS = /https?:\/\/[^\s"'<>()[\]]*[\w/]/g;
/** Where github.com and Enterprise Server have put uploads over the years. */
const UPLOAD_PATH = /^\/(?:user-attachments|storage\/user|[^/]+\/[^/]+\/(?:assets|files)\/\d+)\//;

export interface PictureSource {
  github: GitHub;
  repoUrl: string;
}

/** Whether a text says anything once its pictures and other uploads are taken away. */
export function hasWords(text: string, repoUrl: string): boolean {
  const withoutUpload = (piece: string): string => (uploadsIn(piece, repoUrl).length > 0 ? "" : piece);
  const rest = text
    .replace(EMBEDDED, "")
    .replace(/\[[^\]\n]*\](?:\([^)\n]*\)|: *\S+)/g, withoutUpload)
    .replace(ADDRESS, withoutUpload)
    .replace(/<!--.*?-->|<\/?(?:p|br|a|div|details|picture|source|video)\b[^<>]*>/gis, "");
  return /[\p{L}\p{N}]/u.test(rest);
}

/**
 * Makes files of the text's uploaded pictures, named from `prefix`, and ends the text with where each is. A picture on
 * another site is not fetched, since whoever owns it can change it after a writer has looked.
 */
export async function withPictures(
  text: string,
  prefix: string,
  source: PictureSource,
): Promise<{ text: string; files: ContextFiles }> {
  const files: ContextFiles = {};
  const notes: string[] = [];
  for (const [index, url] of uploadsIn(text, source.repoUrl).entries()) {
    const picture = index < MOST_PICTURES ? await download(url, source) : undefined;
    const path = picture && `${prefix}${digest(url)}.${picture.extension}`;
    if (path) files[path] = picture.content;
    notes.push(
      path ? `[${url} is the file ${path}. Look at it.]` : `[${url} could not be fetched. If it matters, ask.]`,
    );
  }
  return { text: notes.length > 0 ? `${text.trimEnd()}\n\n${notes.join("\n")}\n` : text, files };
}

function uploadsIn(text: string, repoUrl: string): string[] {
  const isUpload = (address: string): boolean => {
    if (!URL.canParse(address)) return false;
    const url = new URL(address);
    return (
      url.host === "user-images.githubusercontent.com" || (isGitHubs(url, repoUrl) && UPLOAD_PATH.test(url.pathname))
    );
  };
  return [...new Set(text.match(ADDRESS))].filter(isUpload);
}

function isGitHubs({ host }: URL, repoUrl: string): boolean {
  return [new URL(repoUrl).host, "githubusercontent.com"].some((own) => `.${host}`.endsWith(`.${own}`));
}

/** Absent where asking again would not help. The token goes only to the API. */
async function download(
  url: string,
  { github, repoUrl }: PictureSource,
): Promise<{ content: Buffer; extension: string } | undefined> {
  const address = await signed(url, github);
  if (!URL.canParse(address) || !isGitHubs(new URL(address), repoUrl)) return undefined;
  // The client's own, which heeds the job's proxy.
  const get: typeof fetch = github.api.request.endpoint.DEFAULTS.request?.fetch;
  const response = await get(address, { signal: AbortSignal.timeout(DOWNLOAD_TIME_MS) });
  const extension = EXTENSIONS.get(response.headers.get("content-type")?.split(";")[0] ?? "");
  if (response.ok && extension && Number(response.headers.get("content-length")) <= LARGEST_BYTES) {
    return { content: Buffer.from(await response.arrayBuffer()), extension };
  }
  await response.body?.cancel();
  if (response.status >= 500 || response.status === 429)
    throw new Error(`GitHub answered ${response.status} for ${url}`);
  return undefined;
}

/** A job's token does not open a private repository's upload. Rendered for that repository, it gets a signed address. */
async function signed(url: string, { api, repo }: GitHub): Promise<string> {
  try {
    const context = `${repo.owner}/${repo.repo}`;
    const { data } = await api.rest.markdown.render({ text: `![](${url})`, mode: "gfm", context });
    return /<img [^>]*?(?<= )src="([^"]+)"/.exec(data)?.[1]?.replaceAll("&amp;", "&") ?? url;
  } catch (error) {
    if (isPermanent(error)) return url;
    throw error;
  }
}
