import { posix } from "node:path";
import type { Finding } from "../diagnostic.js";
import type { Field } from "../document.js";
import type { Draft, DraftCodon } from "../draft.js";
import type { StepOptions } from "../schema/sidecar.js";
import { hankFileNamed, parseMcpTool, SKILL_FILE } from "../toolkit.js";
import { didYouMean, quote } from "../wording.js";

/** Two underscores would end the server's part of a tool's name. */
const SERVER_NAME = /^[a-z\d]+([-_][a-z\d]+)*$/i;
const SCRIPT = /^\.?\/?[\w.-]+(\/[\w.-]+)*\.([cm]?[jt]s|py|rb|sh)$/;

export function* checkToolkit({ codons, files }: Draft): Generator<Finding> {
  let hasRig = false;
  for (const codon of codons) {
    hasRig ||= codon.field.get("rigSetup").items().length > 0;
    if (!codon.ci) continue;
    yield* checkServerNames(codon, codon.ci);
    yield* checkSkills(codon, codon.ci);
    // A rig may put a server into the workspace.
    if (hasRig) continue;
    for (const server of codon.ci.get("mcpServers").entries()) {
      for (const at of [...server.get("command").strings(), ...server.get("args").strings()]) {
        if (at.value.startsWith("/") || !SCRIPT.test(at.value) || hankFileNamed(at.value, files.dir)) continue;
        const near = didYouMean(posix.basename(at.value), files.list(posix.dirname(at.value)));
        const message = `${quote(at.value)} is not in the hank's directory, and no rig puts it into the workspace`;
        yield { rule: "mcp-file-missing", at, message, hint: near ?? "write its path from the hank's directory" };
      }
    }
  }
}

function* checkServerNames({ label }: DraftCodon, options: Field<StepOptions>): Generator<Finding> {
  const rule = "mcp-server-invalid";
  const servers = options.get("mcpServers");
  const names = Object.keys(servers.value ?? {});
  const plain = names.map((name) => name.replaceAll("-", "_"));
  for (const [index, server] of servers.entries().entries()) {
    const at = server.name;
    if (!SERVER_NAME.test(String(server.key))) {
      const hint = 'use letters and digits, with a single "-" or "_" between words';
      yield { rule, at, message: `${quote(server.key)} cannot be a server's name`, hint };
    } else if (plain.indexOf(plain[index] ?? "") < index) {
      const message = `${quote(server.key)} differs from another server's name only in "-" and "_"`;
      yield { rule, at, message, hint: "rename one of them" };
    }
  }
  if (servers.isDamaged) return;
  for (const at of options.get("tools").strings()) {
    const server = parseMcpTool(at.value)?.server;
    if (server === undefined || names.includes(server)) continue;
    const hint = didYouMean(server, names) ?? `declare it under this step's "mcpServers"`;
    yield { rule: "sidecar-tool-unknown", at, message: `${label} has no MCP server ${quote(server)}`, hint };
  }
}

function* checkSkills({ label, skills }: DraftCodon, options: Field<StepOptions>): Generator<Finding> {
  const rule = "skill-unusable";
  for (const skill of skills) {
    if (!("fault" in skill)) continue;
    const message = `${quote(posix.join(skill.relative, SKILL_FILE))} ${skill.fault}`;
    const hint = `name a folder whose ${SKILL_FILE} begins with a "name" and a "description" between two "---" lines`;
    yield { rule, at: skill.ref, message, hint };
  }
  const tools = options.get("tools");
  if (skills.length > 0 && tools.value && !tools.strings().some(({ value }) => /^(read|bash)$/i.test(value))) {
    yield { rule, at: tools.name, message: `${label} has skills, and no tool to read them with`, hint: 'add "Read"' };
  }
}
