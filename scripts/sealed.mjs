// Runs a command with a clean environment and a fresh HOME, in a loopback-only network namespace where the machine
// allows one, so that no test can reach a real provider or use a real key. With `--in-memory` first, the
// command's temporary directory is a tmpfs, again where the machine allows one.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const KEPT = [
  "PATH",
  "TERM",
  "NO_COLOR",
  "CI",
  "TMPDIR",
  "HANK_TEST_REQUIRE_TOOLS",
  "HANK_TEST_OLD_BUBBLEWRAP",
  "CHROMIUM_PATH",
];
const NAMESPACE = ["unshare", "--net", ...(process.getuid?.() === 0 ? [] : ["--map-current-user", "--keep-caps"])];
// bubblewrap refuses to start with the capabilities that bringing the interface up needs.
const DROP = process.getuid?.() === 0 ? "" : "setpriv --inh-caps=-all --ambient-caps=-all";
const LOOPBACK = "ip link set lo up";

/** What goes before a command to run it in the namespace, once `setUp` has run there. */
const sealWith = (setUp, ...flags) => [...NAMESPACE, ...flags, "sh", "-c", `${setUp} && exec ${DROP} "$@"`, "sh"];

const run = ([command, ...args], options) => spawnSync(command, args, options);

const home = mkdtempSync(join(tmpdir(), "hank-home-"));
const env = { HOME: home, LANG: "C.UTF-8" };
for (const name of KEPT) if (process.env[name]) env[name] = process.env[name];

const command = process.argv.slice(2);
const seals = [sealWith(LOOPBACK)];
const made = [home];
if (command[0] === "--in-memory") {
  command.shift();
  env.TMPDIR = mkdtempSync(join(tmpdir(), "hank-"));
  made.push(env.TMPDIR);
  seals.unshift(sealWith(`${LOOPBACK} && mount -t tmpfs tmpfs "$TMPDIR"`, "--mount"));
}

const seal = seals.find((seal) => run([...seal, "true"], { env }).status === 0);
if (!seal) console.error("No network namespace is available here, so this runs on the host's network.");

const { status } = run([...(seal ?? []), ...command], { env, stdio: "inherit" });
for (const dir of made) rmSync(dir, { recursive: true, force: true });
process.exitCode = status ?? 1;
