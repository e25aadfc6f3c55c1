import { readFileSync } from "node:fs";
import type { Secrets } from "../gate/secrets.js";
import { GrowingBlob } from "../git/growing-blob.js";
import { versionOf } from "../workspace/manifest.js";
import type { Verdict } from "./file-reader.js";
import { MAX_FILE_BYTES } from "./format.js";

/** Takes the archive manifest into the repository. It grows with the run, so only its new end is worked on. */
export class ManifestReader {
  private readonly blob: GrowingBlob;
  private last: { version: string; stored: Verdict } | undefined;

  constructor(
    private readonly file: string,
    gitDir: string,
    private readonly secrets: Secrets,
  ) {
    this.blob = new GrowingBlob(gitDir);
  }

  async read(): Promise<Verdict | undefined> {
    const version = versionOf(this.file);
    if (!version) return undefined;
    if (version !== this.last?.version) this.last = { version, stored: await this.admit(readFileSync(this.file)) };
    return this.last.stored;
  }

  /** The manifest is our own file, so a secret in a path is masked there instead of costing the whole of it. */
  private async admit(read: Buffer): Promise<Verdict> {
    let content = read;
    if (await this.hasSecret(content)) {
      content = Buffer.from(this.secrets.redact(content.toString()));
      if (await this.hasSecret(content)) return { reason: "secret" };
    }
    if (content.length > MAX_FILE_BYTES) return { reason: "size" };
    return { mode: "100644", id: this.blob.write(content) };
  }

  /** What was stored before has been searched, and no JSON string spans lines. */
  private hasSecret(content: Buffer): Promise<boolean> {
    const searched = content.subarray(0, this.blob.sharedBytes(content)).lastIndexOf("\n") + 1;
    return this.secrets.foundIn([content.subarray(searched)]);
  }
}
