#!/usr/bin/env node
import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { main } from "./cli/main.js";

const [, script = "", ...args] = process.argv;

// The streams are getters because Node builds each on first use, which `validate` should not pay for three times.
process.exitCode = await main(args, {
  cwd: process.cwd(),
  env: process.env,
  bundleDir: dirname(realpathSync(script)),
  get stdin() {
    return process.stdin;
  },
  get stdout() {
    return process.stdout;
  },
  get stderr() {
    return process.stderr;
  },
});
