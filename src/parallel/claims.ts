import { basename } from "node:path";
import { statInside } from "../files/confined-files.js";
import type { Loop } from "../hank/hank.js";
import { UserError } from "../user-error.js";
import type { LaneChanges } from "../workspace/lane-copy.js";
import type { Workspace } from "../workspace/workspace.js";

/** Remembers which iteration changed each path, to catch two that disagree. */
export class Claims {
  private readonly claims = new Map<string, { index: number; id: string | null }>();

  constructor(
    private readonly loop: Loop,
    private readonly workspace: Workspace,
  ) {}

  async add(index: number, changes: LaneChanges): Promise<void> {
    const inWorkspace = `${basename(this.workspace.layout.agentRoot)}/`;
    let counted: Set<string> | undefined;
    for (const [path, id] of changes) {
      const earlier = this.claims.get(path);
      this.claims.set(path, { index, id });
      if (!earlier || earlier.id === id) continue;

      const name = path.startsWith(inWorkspace) ? path.slice(inWorkspace.length) : `../${path}`;
      // What git ignores is a cache or a build product, and the later one wins.
      counted ??= new Set(await this.workspace.select(["**"]));
      if (statInside(this.workspace.layout.agentRoot, name)?.isFile() && !counted.has(name)) continue;
      throw new UserError(
        `iterations ${earlier.index} and ${index} of "${this.loop.id}" changed ${name} differently`,
        'give each iteration its own file, list the file in archiveOnSuccess, or take "parallel" off the loop',
      );
    }
  }
}
