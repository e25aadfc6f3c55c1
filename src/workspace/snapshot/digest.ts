import { createHash } from "node:crypto";
import { inWorkspace } from "./areas.js";
import { asDirectory, type Directory, EMPTY, type Entry, type Snapshot, withoutIfEmpty } from "./snapshot.js";

/**
 * Returns a hash of a snapshot's workspace and archive, but for the files that are as in `start`. It remembers directories, so each
 * snapshot costs only what is new in it. Names pass `redact`, or the hash would confirm a guess at a secret in one.
 * `inputDirs` hold the files beside the data, and count only for what else is in them.
 */
export function snapshotDigester(
  start: Snapshot,
  redact: (name: string) => string,
  inputDirs: string[],
): (snapshot: Snapshot) => string {
  const deepestFirst = inputDirs.map(inWorkspace).sort().reverse();
  const digests = new WeakMap<Snapshot, string>();
  const known = new WeakMap<Directory, string>();

  function digestOf(entry: Entry | undefined, original: Entry | undefined): string {
    if (entry?.kind !== "directory") return entry ? `${entry.kind} ${entry.mode} ${entry.id}` : "removed";
    let digest = known.get(entry);
    if (digest === undefined) {
      const before = (asDirectory(original) ?? EMPTY).entries;
      const names = [...new Set([...entry.entries.keys(), ...before.keys()])].sort();
      const changed = names.filter((name) => entry.entries.get(name) !== before.get(name));
      const lines = changed.map((name) => `${name}/${digestOf(entry.entries.get(name), before.get(name))}/`);
      digest = createHash("sha256")
        .update(`${entry.mode}/${redact(lines.join(""))}`)
        .digest("base64");
      known.set(entry, digest);
    }
    return digest;
  }

  function digestAll(snapshot: Snapshot): string {
    const { entries } = deepestFirst.reduce(withoutIfEmpty, snapshot);
    return ["workspace", "rigArchive"].map((area) => digestOf(entries.get(area), start.entries.get(area))).join();
  }

  return (snapshot) => {
    const digest = digests.get(snapshot) ?? digestAll(snapshot);
    digests.set(snapshot, digest);
    return digest;
  };
}
