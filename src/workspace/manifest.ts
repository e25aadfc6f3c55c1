import {
  closeSync,
  copyFileSync,
  fstatSync,
  lstatSync,
  openSync,
  readFileSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { z } from "zod";
import { replaceFile } from "../files/confined-files.js";
import type { Layout } from "../layout.js";
import { UserError } from "../user-error.js";

const manifest = z.object({
  version: z.literal("1.0.0"),
  entries: z.array(
    z.object({
      /** Relative to `agentRoot`. */
      sourcePath: z.string(),
      /** Relative to the execution directory. */
      archivePath: z.string(),
      codonId: z.string(),
      loopContext: z.object({ loopId: z.string(), iteration: z.number() }).optional(),
      checkpointSha: z.string(),
      timestamp: z.string(),
    }),
  ),
});

export type ManifestEntry = Readonly<z.infer<typeof manifest>["entries"][number]>;

/** A long loop adds to a growing manifest in every iteration, so no entry is parsed or printed twice. */
const lastWritten = new WeakMap<Layout, { version?: string; entries: readonly ManifestEntry[] }>();

const END = "\n  ]\n}\n";

/** Tells a manifest from those before it, since each is written as a new file. Absent if there is none. */
export function versionOf(manifestFile: string): string | undefined {
  const stats = lstatSync(manifestFile, { throwIfNoEntry: false });
  return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : undefined;
}

/** The paths in it may have come from a branch, so use them only through `confined-files.ts`. */
export function readManifest(layout: Layout): readonly ManifestEntry[] {
  const { manifestFile } = layout;
  const [version, known] = [versionOf(manifestFile), lastWritten.get(layout)];
  if (!version) return [];
  if (known?.version === version) return known.entries;
  const text = readFileSync(manifestFile, "utf8");
  try {
    return manifest.parse(JSON.parse(text)).entries;
  } catch (cause) {
    throw new UserError(`the archive manifest ${manifestFile} is damaged`, "begin again with --start-new", { cause });
  }
}

export function writeManifest(layout: Layout, entries: readonly ManifestEntry[]): void {
  const { manifestFile, draftsDir } = layout;
  const last = lastWritten.get(layout);
  const before = last && last.version === versionOf(manifestFile) ? last.entries : [];
  const onlyAdds = before.length > 0 && before.every((entry, index) => entry === entries[index]);
  replaceFile(manifestFile, draftsDir, (draft) => {
    if (!onlyAdds) return writeFileSync(draft, `${JSON.stringify({ version: "1.0.0", entries }, null, 2)}\n`);
    copyFileSync(manifestFile, draft);
    replaceEnd(draft, Buffer.from(entries.slice(before.length).map(print).join("") + END));
  });
  lastWritten.set(layout, { version: versionOf(manifestFile), entries });
}

function replaceEnd(file: string, end: Buffer): void {
  const fd = openSync(file, "r+");
  try {
    const start = fstatSync(fd).size - END.length;
    for (let done = 0; done < end.length; ) done += writeSync(fd, end, done, end.length - done, start + done);
  } finally {
    closeSync(fd);
  }
}

function print(entry: ManifestEntry): string {
  return `,\n${JSON.stringify(entry, null, 2)}`.replaceAll("\n", "\n    ");
}
