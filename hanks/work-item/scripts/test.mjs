// Runs the repository's tests. With --dry, it only checks that the command is known.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

const LINE = /^[^\w\n]*test command[^\w`\n]*(`+) ?(.+?) ?\1(?!`)/im;
const command = process.env.TEST_COMMAND?.trim() || LINE.exec(readFileSync(".hank/notes/design.md", "utf8"))?.[2];

if (!command) {
  console.error("The design names no test command. It needs a line of this form: Test command: `make test`");
  process.exit(1);
}
if (process.argv[2] !== "--dry") process.exit(spawnSync("sh", ["-ec", command], { stdio: "inherit" }).status ?? 1);
