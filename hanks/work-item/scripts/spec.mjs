// Checks the requirements, design and tasks in, below the parameter spec-dir. With --dry, or --task after a task, it only
// checks that they can go there.
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, lstatSync, mkdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

const FILES = ["requirements.md", "design.md", "tasks.md"];
/** Git's own, or never part of a delivered change. */
const RESERVED = /(^|\/)\.git(\/|$)|^(\.hank|\.github|read_only_data_source|pull-request|github)(\/|$)/i;

const written = process.env.HANK_PARAM_SPEC_DIR;
const mode = process.argv[2];
// A task's check does not see the pull request.
const dir = posix.normalize(written.replaceAll("{number}", mode === "--task" ? "*" : numberOfRequest));
const paths = FILES.map((name) => posix.join(dir, name));

if (/^\/|^\.\.(\/|$)|\\/.test(dir)) refuse("it is not a path inside the repository");
if (/[{}]/.test(dir)) refuse("{number} is the only placeholder");
if (RESERVED.test(dir)) refuse("the run does not deliver files there");
for (const path of paths) {
  const parts = path.split("/");
  for (const index of parts.keys()) {
    const above = parts.slice(0, index + 1).join("/");
    const found = lstatSync(above, { throwIfNoEntry: false });
    const kind = above === path ? "file" : "directory";
    if (found && !(kind === "file" ? found.isFile() : found.isDirectory())) refuse(`${above} is not a plain ${kind}`);
  }
  if (spawnSync("git", ["check-ignore", "--quiet", "--", path]).status === 0) refuse(`git ignores ${path}`);
}

const edited = paths.find((path) => spawnSync("git", ["status", "--porcelain", "--", path]).stdout?.length > 0);
if (edited) {
  const note = `.hank/notes/${posix.basename(edited)}`;
  console.error(`A copy of ${note} will replace ${edited}. Make your edit in that note, and undo it in ${edited}.`);
  process.exit(1);
}

if (mode === undefined) {
  mkdirSync(dir, { recursive: true });
  for (const [index, name] of FILES.entries()) copyFileSync(`.hank/notes/${name}`, paths[index]);
}

function numberOfRequest() {
  if (existsSync("pull-request/meta.json")) return JSON.parse(readFileSync("pull-request/meta.json", "utf8")).number;
  const issue = existsSync("github/issue.md") && /^# Issue (\d+)/.exec(readFileSync("github/issue.md", "utf8"));
  return issue?.[1] ?? refuse("the run has no issue or pull request to give {number} a value");
}

function refuse(cause) {
  console.error(
    `The parameter spec-dir cannot be ${JSON.stringify(written)}: ${cause}. Give it a folder such as docs/specs/export.`,
  );
  process.exit(1);
}
