import { basename, dirname, posix, relative } from "node:path";
import { credentialFiles } from "../../base/files/credential-files.js";
import { hashContent } from "../../base/files/hash.js";
import { checkoutsOf, findRepository, gitDirsOf, isWithin, realPathOf } from "../../base/files/locations.js";
import { compilePatterns } from "../../base/files/patterns.js";
import { repositoryGit } from "../../base/files/repository.js";
import { isPlainWord, secretsInFile, secretValues } from "../../base/gate/secret-values.js";
import type { Secrets } from "../../base/gate/secrets.js";
import { gitText, ifGitFails } from "../../base/git/git.js";
import { codonsOf, type Hank } from "../../hank/hank.js";
import { passedVariables, proxyVariables } from "../environment.js";
import { credentialsIn, isWithheld, type PassOptions, readCredential } from "./untracked-credentials.js";

interface SecretSources extends PassOptions {
  hank: Hank;
  passEnv: string[];
  data: string | { text: string };
}

/**
 * Learns the secrets that a rig or an agent may come across: those in its variables, and those in credential files.
 * Returns the untracked credential files that it must not get at all.
 */
export async function learnSecrets(secrets: Secrets, sources: SecretSources): Promise<string[]> {
  const { host, hank, data, passFiles = [] } = sources;
  const passed = secretValues({ ...proxyVariables(host.env), ...passedVariables(sources) });
  const copies = codonsOf(hank).flatMap(({ rigSetup }) => rigSetup.filter((step) => step.type === "copy"));
  const checkouts = checkoutsOf(host);
  const places = [...checkouts.map((from) => ({ from, to: "." })), ...copies];
  const named = [...places.map(({ from }) => from), ...(typeof data === "string" ? [data] : [])];
  const searched = [...named, ...checkouts.flatMap(mainWorkTreeOf)];
  const { untracked, settings } = await credentialsIn(searched.map(realPathOf), host.env);
  const withheld = untracked.filter((file) => isWithheld(file, sources));

  const isPublished = publishedBy(hank, places);
  const given = [...untracked, ...passFiles.map(realPathOf)].filter((file) => !isPublished(file));
  const paths = new Set([...credentialFiles(host).map(({ path }) => path), ...withheld, ...given]);
  const files = [...paths].flatMap((path) => readCredential(path) ?? []);
  const contents = [...files, ...settings.flatMap((path) => readCredential(path) ?? [])];
  const inFiles = contents.flatMap((content) => secretsInFile(content.toString()));

  // What is committed is no secret. But a real key that was committed by mistake should spread no further.
  const committed = await committedAmong([...passed.filter(isPlainWord), ...inFiles], host);
  for (const value of [...passed, ...inFiles]) {
    if (!committed.has(value) || (passed.includes(value) && !isPlainWord(value))) secrets.add(value);
  }
  // A file that was passed or named may be a plain copy of a committed example, which must not be withheld on its account.
  const tree = files.length > 0 ? await askGit(["ls-tree", "-r", "HEAD"], "", host) : "";
  for (const content of files) if (!tree.includes(` ${hashContent(content)}\t`)) secrets.addFile(content);
  return withheld;
}

/** A linked work tree often lies inside the main one, whose `.env` is then two steps up. */
function mainWorkTreeOf(checkout: string): string[] {
  const common = gitDirsOf(checkout)?.common ?? "";
  return basename(common) === ".git" ? [dirname(common)] : [];
}

/** A file whose name a pattern spells out, at the place to which it is copied, is meant to be published. */
function publishedBy(hank: Hank, places: { from: string; to: string }[]): (file: string) => boolean {
  const patterns = [
    ...hank.steps.flatMap((step) => step.archiveOnSuccess),
    ...codonsOf(hank).flatMap(({ checkpointedFiles, archiveOnSuccess, outputFiles }) => [
      ...checkpointedFiles,
      ...archiveOnSuccess,
      ...outputFiles.flatMap(({ copy }) => copy),
    ]),
  ];
  const isSpelledOut = (path: string): boolean =>
    patterns.some((pattern) => basename(pattern) === basename(path) && compilePatterns([[pattern]]).matches(path));
  return (file) =>
    places.some(
      ({ from, to }) =>
        isWithin(realPathOf(from), file) && isSpelledOut(posix.join(to, relative(realPathOf(from), file))),
    );
}

/** The values that some file of the checkout's commit holds. */
async function committedAmong(values: string[], host: SecretSources["host"]): Promise<Set<string>> {
  const lines = values.filter((value) => value.trim() && !value.includes("\n"));
  if (lines.length === 0) return new Set();
  const args = [
    "grep",
    "-I",
    "-h",
    "--only-matching",
    "--no-color",
    "--no-line-number",
    "--no-column",
    "-F",
    "-f",
    "-",
    "HEAD",
  ];
  // Of a URL and its password, git prints only the longer.
  const found = await askGit(args, `${lines.join("\n")}\n`, host);
  return new Set(lines.filter((value) => found.includes(value)));
}

/** Empty where there is no checkout, no commit or no match. */
async function askGit(args: string[], input: string, { cwd, env }: SecretSources["host"]): Promise<string> {
  const root = findRepository(realPathOf(cwd));
  if (!root) return "";
  return gitText(args, { ...repositoryGit(root, root, env), input }).catch(ifGitFails(""));
}
