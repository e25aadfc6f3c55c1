import { randomBytes } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { chmod, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { create as createTar } from "tar";
import type { Secrets } from "../gate/secrets.js";
import { openInside, removeInside } from "../workspace/confined-files.js";

/** An upload fails altogether if one path holds any of these. */
const REFUSED_IN_PATHS = /["<>:|*?\\\r\n]/;

/** Files below `root`, which go below `into` in the artifact. */
export interface ArtifactSource {
  root: string;
  paths: string[];
  into: string;
}

/** The random part keeps apart two uses in one job, the legs of a matrix and the attempts of a run. */
export function artifactName(slug: string): string {
  return `hank-${slug}-${randomBytes(4).toString("hex")}`;
}

/**
 * Copies regular files into `dir`, following no link. An artifact loses modes and refuses some names, so those files
 * go into `exact.tar` too, or only there. Returns the paths of the files left out for holding a secret.
 */
export async function stageFiles(dir: string, sources: ArtifactSource[], secrets: Secrets): Promise<string[]> {
  const withheld: string[] = [];
  const exact: string[] = [];
  for (const { root, paths, into } of sources) {
    for (const path of paths) {
      const staged = join(into, path);
      const copy = await copyOut(root, path, join(dir, staged));
      if (!copy) continue;
      if (await holdsSecret(dir, staged, secrets)) withheld.push(staged);
      else if (copy.isExecutable || REFUSED_IN_PATHS.test(staged)) exact.push(staged);
    }
  }
  if (exact.length > 0) await createTar({ cwd: dir, file: join(dir, "exact.tar"), portable: true }, exact);
  removeInside(dir, [...withheld, ...exact.filter((path) => REFUSED_IN_PATHS.test(path))]);
  return withheld;
}

async function copyOut(root: string, path: string, target: string): Promise<{ isExecutable: boolean } | undefined> {
  const source = await openInside(root, path);
  if (!source) return undefined;
  try {
    const isExecutable = ((await source.stat()).mode & 0o100) !== 0;
    await mkdir(dirname(target), { recursive: true });
    await pipeline(source.createReadStream(), createWriteStream(target));
    if (isExecutable) await chmod(target, 0o755);
    return { isExecutable };
  } finally {
    await source.close();
  }
}

/** Looks at our copy, which nothing else can change in the meantime. */
async function holdsSecret(dir: string, path: string, secrets: Secrets): Promise<boolean> {
  if (secrets.isEmpty) return false;
  return secrets.redact(path) !== path || secrets.foundIn(createReadStream(join(dir, path)));
}
