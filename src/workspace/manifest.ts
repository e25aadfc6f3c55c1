import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { UserError } from "../user-error.js";
import { replaceFile } from "./confined-files.js";
import type { Layout } from "./layout.js";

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

/** A long loop reads and writes a growing manifest in every iteration, so no entry is parsed or printed twice. */
const lastWritten = new WeakMap<Layout, { content: Buffer; entries: readonly ManifestEntry[] }>();
const printed = new WeakMap<ManifestEntry, string>();

/** The paths in it may have come from a branch, so use them only through `confined-files.ts`. */
export function readManifest(layout: Layout): ManifestEntry[] {
  const { manifestFile } = layout;
  if (!existsSync(manifestFile)) return [];
  const content = readFileSync(manifestFile);
  const known = lastWritten.get(layout);
  if (known?.content.equals(content)) return [...known.entries];
  try {
    return manifest.parse(JSON.parse(content.toString())).entries;
  } catch (cause) {
    throw new UserError(`the archive manifest ${manifestFile} is damaged`, "begin again with --start-new", { cause });
  }
}

export function writeManifest(layout: Layout, entries: ManifestEntry[]): void {
  const list = entries.length === 0 ? "[]" : `[\n${entries.map(print).join(",\n")}\n  ]`;
  const content = Buffer.from(`{\n  "version": "1.0.0",\n  "entries": ${list}\n}\n`);
  replaceFile(layout.manifestFile, layout.draftsDir, (draft) => writeFileSync(draft, content));
  lastWritten.set(layout, { content, entries: [...entries] });
}

function print(entry: ManifestEntry): string {
  const text = printed.get(entry) ?? `    ${JSON.stringify(entry, null, 2).replaceAll("\n", "\n    ")}`;
  printed.set(entry, text);
  return text;
}
