import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const repoRoot = fileURLToPath(new URL("../..", import.meta.url));

/** Paths to contents. An object is written as JSON. */
export type Tree = Record<string, string | Uint8Array | object>;

export function writeTree(root: string, tree: Tree): void {
  for (const [path, body] of Object.entries(tree)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    const isRaw = typeof body === "string" || body instanceof Uint8Array;
    writeFileSync(join(root, path), isRaw ? body : JSON.stringify(body, null, 2));
  }
}

/** Every regular file below `root`, as text. */
export function readTree(root: string): Record<string, string> {
  const paths = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.sort().map((path) => [relative(root, path), readFileSync(path, "utf8")]));
}

/** A directory that lives as long as the current test. */
export function scratch(tree: Tree = {}): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "hank-test-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  writeTree(root, tree);
  return root;
}

const GIT_SETTINGS = [
  "user.name=test",
  "user.email=test@example.invalid",
  "init.defaultBranch=main",
  "maintenance.auto=false",
].flatMap((setting) => ["-c", setting]);

export function git(cwd: string, ...args: string[]): string {
  return execFileSync("git", [...GIT_SETTINGS, ...args], { cwd, encoding: "utf8", stdio: "pipe" }).trimEnd();
}
