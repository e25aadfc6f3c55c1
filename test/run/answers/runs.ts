import { rmSync } from "node:fs";
import { join } from "node:path";
import { git, type Tree, writeTree } from "../../support/files.js";
import type { ModelRequest, Reply, Script } from "../../support/model-server.js";
import { costing, live, type WorkbenchOptions } from "../../support/workbench.js";

/** For the prompt "Do ID.", it reads ID.txt from the data and writes ID.md. Each of its three calls costs a cent. */
export function reader({ prompt, step, index }: ModelRequest): Reply {
  const id = /Do (\w+)\./.exec(prompt)?.[1];
  const replies: Reply[] = [
    { text: "I will read it.", tools: [{ name: "Read", input: { file_path: `read_only_data_source/${id}.txt` } }] },
    { write: { path: `${id}.md`, content: `Sample ${index}` } },
  ];
  return { ...(replies[step] ?? { text: "Done." }), usage: costing(0.01) };
}

/** A live hank with a remote. Each run also says how many calls reached the provider. */
export async function bench(steps: object[], script: Script, options: WorkbenchOptions = {}) {
  const files = { "data/survey.txt": "survey", "data/report.txt": "report", ...options.files };
  const project = await live(steps, script, { ...options, files });
  const origin = join(project.cwd, "origin.git");
  git(project.cwd, "init", "--quiet", "--bare", origin);
  const remote = ["--remote", origin, "--branch", "hank/x"];

  async function here(...flags: string[]) {
    const before = project.model.requests.length;
    const result = await project.run(...flags);
    return Object.assign(result, { paid: project.model.requests.length - before });
  }
  return {
    ...{ ...project, origin, remote, here },
    elsewhere(...flags: string[]) {
      rmSync(project.layout.root, { recursive: true, force: true });
      return here(...remote, ...flags);
    },
    push: (tree: Tree) => writeTree(join(project.cwd, "data"), tree),
  };
}
