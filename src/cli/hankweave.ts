import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Host } from "../host.js";
import { UsageError } from "../user-error.js";
import { noMoreThan } from "./arguments.js";
import { parseRunFlags } from "./run-flags.js";

/** `hank [options] [hank.json] [data]`, as scripts written for Hankweave call it. */
export async function hankweave(args: string[], host: Host): Promise<number> {
  const { values, positionals } = parseRunFlags("run", args);
  noMoreThan(values.config ? 1 : 2, positionals, "run");
  const [first, second] = positionals;
  if (first && /^(https?:\/\/|git@)|\.(hank|tar\.zst)$/.test(first)) {
    throw new UsageError("a hank cannot be run from a URL or a bundle", "clone or unpack it, and give its path");
  }
  const namesHank = !values.config && (second !== undefined || first?.endsWith(".json"));
  const data = namesHank ? second : first;
  const besideData = [data ?? values.data ?? "."].map((dir) => join(dir, "hank.json"));
  const hank = values.config ?? (namesHank ? first : besideData.find((path) => existsSync(resolve(host.cwd, path))));

  if (values.validate) {
    const { validate } = await import("./validate.js");
    const passed = { model: values.model, compat: values.compat, format: values.json ? "json" : undefined };
    const flags = Object.entries(passed).flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
    const path = resolve(host.cwd, hank ?? "hank.json");
    return validate([...flags, existsSync(join(path, "hank.json")) ? join(path, "hank.json") : path], host);
  }
  const { runWith } = await import("./run.js");
  return runWith(
    { values: { ...values, config: undefined }, positionals: [hank ?? ".", ...(data ? [data] : [])] },
    host,
  );
}
