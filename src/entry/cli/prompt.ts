import { realPathOf } from "../../base/files/locations.js";
import type { Host } from "../../base/host.js";
import { layoutAt } from "../../base/layout.js";
import { UsageError, UserError } from "../../base/user-error.js";
import { codonNamed } from "../../hank/codon-named.js";
import { fillVariables } from "../../hank/prompts.js";
import { withSkills } from "../../hank/toolkit.js";
import { probeBubblewrap } from "../../sandbox/bubblewrap.js";
import { viewOf } from "../../sandbox/view.js";
import { placeData } from "../../workspace/data-place.js";
import { checkoutOf } from "../../workspace/inputs.js";
import { noMoreThan } from "./arguments.js";
import { printHelp, printJson, printLines } from "./print.js";
import { printDiagnostics } from "./run.js";
import { parseRunFlags } from "./run-flags.js";
import { readRequest } from "./run-request.js";

const USAGE = `Usage: hank prompt PATH ID [options]

Prints a codon's prompts as its agent would get them. It runs nothing and needs no key.
It takes the options of "hank run", which decide the paths in the prompts, and --json.
`;

export async function prompt(args: string[], host: Host): Promise<number> {
  const { values, positionals } = parseRunFlags("prompt", args);
  if (values.help) return printHelp(host.stdout, USAGE);
  const [path, id] = positionals;
  if (path === undefined || id === undefined) {
    throw new UsageError(
      "prompt takes a hank and the id of a codon",
      'for example, "hank prompt hanks/starter survey"',
    );
  }
  noMoreThan(2, positionals, "prompt");
  const { loaded, valid } = await readRequest({ values, positionals: [path] }, host, false);
  printDiagnostics(loaded, host);
  if (!valid) throw new UserError(`${loaded.result.file} is not valid`);

  const { codon } = codonNamed(valid.options.hank, id);
  if (codon.ci.if === false)
    throw new UsageError(
      `"${codon.id}" is a script step, so no agent gets its prompt`,
      "name a codon that has an agent",
    );
  const own = placeData(layoutAt(realPathOf(valid.execution.dir)), { ...valid.options, host });
  const isIsolated = valid.options.isolation !== "off" && "program" in (await probeBubblewrap(host.env));
  const copied = valid.options.workspace === "repo" ? checkoutOf({ ...valid.options, host }) : undefined;
  const layout = isIsolated ? { ...own, seen: viewOf(own, copied).seen } : own;
  const [system, text, exhaustWithPrompt] = [codon.systemPrompt, codon.prompt, codon.exhaustWithPrompt].map(
    (written) => written && fillVariables(written, layout),
  );
  const systemPrompt = withSkills(system, codon.toolkit, layout);
  if (values.json) {
    printJson(host, { id: codon.id, systemPrompt, prompt: text, attach: codon.ci.attach, exhaustWithPrompt });
    return 0;
  }
  const sections = [
    ["Added to the harness's system prompt", systemPrompt],
    [codon.ci.tasks ? `Prompt, before each task of ${codon.ci.tasks.file}` : "Prompt", text],
    ["Files attached after it", codon.ci.attach?.join("\n")],
    ["Repeated until the context is full", exhaustWithPrompt],
  ].filter(([, body]) => body !== undefined);
  printLines(host.stdout, sections.map(([title, body]) => `--- ${title} ---\n${body?.trimEnd()}`).join("\n\n"));
  return 0;
}
