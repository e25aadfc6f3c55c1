import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Host } from "../../base/host.js";
import { UsageError } from "../../base/user-error.js";
import { isAddress } from "../../hank/address.js";
import { hankFileAt } from "../../hank/find.js";
import { noMoreThan } from "./arguments.js";
import { parseRunFlags, type RunFlags } from "./run-flags.js";

/** `hank [options] [hank.json] [data]`, as scripts written for Hankweave call it. */
export async function hankweave(args: string[], host: Host): Promise<number> {
  const { values, positionals } = parseRunFlags("run", args);
  noMoreThan(values.config ? 1 : 2, positionals, "run");
  const [first, second] = positionals;
  const isFetched = first !== undefined && isAddress(first);
  if (first && !isFetched && /\.(hank|tar\.zst)$/.test(first))
    throw new UsageError("a hank cannot be run from a bundle", "unpack it, and give its path");
  const namesHank = !values.config && (second !== undefined || isFetched || first?.endsWith(".json"));
  const data = namesHank ? second : first;
  const besideData = [data ?? values.data ?? "."].map((dir) => join(dir, "hank.json"));
  const hank = values.config ?? (namesHank ? first : besideData.find((path) => existsSync(resolve(host.cwd, path))));

  const flags = { values: { ...values, config: undefined }, positionals: [hank ?? ".", ...(data ? [data] : [])] };
  return values.validate ? validateOnly(flags, host) : (await import("./run.js")).runWith(flags, host);
}

/** `--validate` judges the one hank that would run, where `hank validate` would search its directory. */
export async function validateOnly({ values, positionals }: RunFlags, host: Host): Promise<number> {
  const { validate } = await import("./validate.js");
  const passed = {
    model: values.model,
    set: values.set,
    compat: values.compat,
    format: values.json ? "json" : undefined,
  };
  const flags = Object.entries(passed).flatMap(([name, value]) =>
    [value ?? []].flat().map((one) => `--${name}=${one}`),
  );
  return validate([...flags, hankFileAt(values.config ?? positionals[0] ?? ".", host.cwd)], host);
}
