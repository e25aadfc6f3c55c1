import { dirUntilExit } from "../base/files/temporary.js";
import type { Environment } from "../base/host.js";
import { type HankOrigin, isAddress } from "./address.js";
import { type LoadedHank, type LoadOptions, loadHank } from "./load.js";

export interface HankFetching {
  env: Environment;
  /** The job's. Only the job's own server gets it. */
  token?: string;
  /** Where to put what is fetched. By default it lasts as long as this process. */
  dir?: string;
  /** In place of the ref and the path that the address has. */
  at?: { ref: string; path: string };
}

/** The path to give `loadHank` and, for a hank that was fetched, what to add to its options. */
export interface LocatedHank {
  path: string;
  exportRoot?: string;
  origin?: HankOrigin;
}

/** Fetches a hank that is named by its address. Any other name comes back as it is. */
export async function locateHank(named: string, options: HankFetching): Promise<LocatedHank> {
  if (!isAddress(named)) return { path: named };
  // On demand, so that validating a local hank does not load git.
  const { fetchHank } = await import("./fetch.js");
  return fetchHank(named, { ...options, dir: options.dir ?? dirUntilExit() });
}

/** One after another, since git may ask a person for a key's passphrase. */
export async function loadHanks(names: string[], options: LoadOptions, fetching: HankFetching): Promise<LoadedHank[]> {
  const loaded: LoadedHank[] = [];
  for (const named of names) {
    const { path, ...place } = await locateHank(named, fetching);
    loaded.push(loadHank(path, { ...options, ...place }));
  }
  return loaded;
}
