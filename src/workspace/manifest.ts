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

export type ManifestEntry = z.infer<typeof manifest>["entries"][number];

/** The paths in it may have come from a branch, so use them only through `confined-files.ts`. */
export function readManifest({ manifestFile }: Layout): ManifestEntry[] {
  if (!existsSync(manifestFile)) return [];
  const text = readFileSync(manifestFile, "utf8");
  try {
    return manifest.parse(JSON.parse(text)).entries;
  } catch (cause) {
    throw new UserError(`the archive manifest ${manifestFile} is damaged`, "begin again with --start-new", { cause });
  }
}

export function writeManifest({ manifestFile, draftsDir }: Layout, entries: ManifestEntry[]): void {
  const text = `${JSON.stringify({ version: "1.0.0", entries }, null, 2)}\n`;
  replaceFile(manifestFile, draftsDir, (draft) => writeFileSync(draft, text));
}
