import { UsageError } from "../../base/user-error.js";
import { type Parsed, parse } from "./arguments.js";

const text = { type: "string" } as const;
const flag = { type: "boolean" } as const;

/** Hankweave's scripts pass these. We never prompt, always copy the data, and have no server to configure. */
const WITHOUT_EFFECT = {
  headless: flag,
  yes: { ...flag, short: "y" },
  force: { ...flag, short: "f" },
  copy: flag,
  proxy: flag,
  "without-proxy": flag,
  "ignore-data-mismatch": flag,
  port: { ...text, short: "p" },
  "idle-timeout": text,
} as const;

const UNSUPPORTED: Record<string, string> = {
  "--no-wipe": "a new start always has an empty workspace; pass the old files with --data",
  "--attach": 'use "hank status"',
  "--no-autostart": 'use "hank plan"',
  "--cleanup": "delete the execution's directory in .hank/",
  "--init": 'use "hank init"',
  "--diet-journal": "leave it out: the journal is never compressed",
  "--restore-journal": "leave it out: the journal is never compressed",
};

export const RUN_OPTIONS = {
  rehearse: flag,
  replay: text,
  data: text,
  base: text,
  input: { ...text, short: "i" },
  model: { ...text, short: "m", multiple: true },
  instructions: text,
  set: { ...text, multiple: true },
  "max-cost": text,
  "max-time": text,
  until: text,
  only: text,
  items: { ...text, multiple: true },
  "start-new": { ...flag, short: "n" },
  execution: { ...text, short: "e" },
  key: text,
  output: { ...text, short: "o" },
  "overwrite-output": flag,
  remote: text,
  branch: text,
  "reuse-from": { ...text, multiple: true },
  workspace: { ...text, default: "empty" },
  "deliver-partial": flag,
  "pass-env": { ...text, multiple: true },
  "pass-file": { ...text, multiple: true },
  isolation: { ...text, default: "auto" },
  network: { ...text, multiple: true },
  writable: { ...text, multiple: true },
  jobs: text,
  split: text,
  shard: text,
  join: flag,
  "ignore-rig-failures": flag,
  compat: text,
  "fail-on": text,
  json: flag,
  help: { ...flag, short: "h" },
  // Hankweave's spellings.
  new: flag,
  config: text,
  validate: { ...flag, short: "v" },
  "shim-idle-timeout": text,
  "anthropic-base-url": text,
  ...WITHOUT_EFFECT,
} as const;

/** An empty list, which a script may well pass, means none. */
const MAY_BE_EMPTY = ["input", "pass-env", "pass-file", "network", "writable"];

export type RunFlags = Parsed<typeof RUN_OPTIONS>;

export function parseRunFlags(command: string, args: string[]): RunFlags {
  for (const name of args.map((arg) => arg.split("=")[0] ?? "")) {
    if (Object.hasOwn(UNSUPPORTED, name)) throw new UsageError(`${name} is not supported`, UNSUPPORTED[name]);
  }
  const parsed = parse(command, args, RUN_OPTIONS);
  refuseEmpty(parsed.values);
  return parsed;
}

/** An unset variable in a script gives an empty value. */
export function refuseEmpty(values: object): void {
  const empty = Object.entries(values).find(
    ([name, value]) => [value].flat().includes("") && !MAY_BE_EMPTY.includes(name),
  );
  if (empty) throw new UsageError(`--${empty[0]} is empty`, "give it a value, or leave it out");
}
