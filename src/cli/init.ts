import { existsSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { oneLine } from "../gate/log.js";
import { starterHank, starterWorkflow } from "../hank/scaffold.js";
import { quote } from "../hank/wording.js";
import type { Host } from "../host.js";
import { codeOf, UsageError, UserError } from "../user-error.js";

const DEFAULT_DIR = "hanks/starter";

const USAGE = `Usage: hank init [DIR]

Writes a small hank into DIR (default: ${DEFAULT_DIR}), and a workflow that runs it on pull requests.
If any of those files exists, it writes nothing.
`;

export async function init(args: string[], { cwd, stdout }: Host): Promise<number> {
  if (args.includes("--help") || args.includes("-h")) {
    stdout.write(USAGE);
    return 0;
  }
  const [named = DEFAULT_DIR, ...rest] = args;
  if (rest.length > 0 || named.startsWith("-")) {
    throw new UsageError("init takes one directory and no options", "see `hank init --help`");
  }
  const dir = resolve(cwd, named);
  const shown = (path: string, from = cwd): string => relative(from, path).replaceAll(sep, "/") || ".";
  const root = repositoryOf(dir) ?? (shown(dir).startsWith("..") ? dir : cwd);
  const slug = `hank-${
    basename(dir)
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-") ?? "starter"
  }`;
  const workflow = join(root, ".github/workflows", `${slug}.yml`);
  const files = new Map(
    Object.entries(starterHank(basename(dir) || slug)).map(([path, text]) => [join(dir, path), text]),
  );
  files.set(workflow, starterWorkflow(shown(dir, root), slug));

  try {
    const taken = [...files.keys()].filter((path) => lstatSync(path, { throwIfNoEntry: false }));
    if (taken.length > 0) {
      const names = taken.map((path) => quote(shown(path))).join(", ");
      throw new UserError(`nothing was written, because init would overwrite ${names}`, "name another directory");
    }
    for (const path of files.keys()) mkdirSync(dirname(path), { recursive: true });
    for (const [path, text] of files) writeFileSync(path, text, { flag: "wx" });
  } catch (error) {
    if (!codeOf(error)) throw error;
    const path = quote(shown((error as NodeJS.ErrnoException).path ?? dir));
    throw new UserError(`cannot write ${path} (${codeOf(error)})`, "name a directory that you can write to");
  }

  const argument = /^[\w./-]+$/.test(shown(dir)) ? shown(dir) : `'${shown(dir).replaceAll("'", "'\\''")}'`;
  stdout.write(`${[...files.keys()].map((path) => `created ${oneLine(shown(path))}\n`).join("")}
Try it, with no key and no cost:
  hank run ${oneLine(argument)} --rehearse

To run it on pull requests, add the secret ANTHROPIC_API_KEY, and in ${oneLine(shown(workflow))}
replace OWNER with the account that hosts hank-action.
`);
  return 0;
}

function repositoryOf(dir: string): string | undefined {
  if (existsSync(join(dir, ".git"))) return dir;
  return dirname(dir) === dir ? undefined : repositoryOf(dirname(dir));
}
