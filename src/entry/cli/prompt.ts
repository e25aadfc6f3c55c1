import type { LoopContext } from "../../base/events.js";
import { realPathOf } from "../../base/files/locations.js";
import type { Host } from "../../base/host.js";
import { layoutAt } from "../../base/layout.js";
import { UsageError, UserError } from "../../base/user-error.js";
import { codonNamed, type NamedCodon } from "../../hank/codon-named.js";
import { fillIteration, fillPrompt } from "../../hank/placeholders.js";
import { iterationOf } from "../../hank/plan/until.js";
import { withSkills } from "../../hank/toolkit.js";
import { probeBubblewrap } from "../../sandbox/bubblewrap.js";
import { viewOf } from "../../sandbox/view.js";
import { placeData } from "../../workspace/data-place.js";
import { checkoutOf } from "../../workspace/inputs.js";
import { noMoreThan } from "./arguments.js";
import { previewRun } from "./preview.js";
import { printHelp, printJson, printLines } from "./print.js";
import { printDiagnostics } from "./run.js";
import { parseRunFlags } from "./run-flags.js";
import { type RunRequest, readRequest } from "./run-request.js";

const USAGE = `Usage: hank prompt PATH ID [options]

Prints a codon's prompts as its agent would get them. It runs nothing and needs no key.
It takes the options of "hank run", which decide the paths and parameters in the prompts, and --json.
In a loop, ID#2 names an iteration, and ID#docs/a.md an item.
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

  const named = codonNamed(valid.options.hank, id);
  const { codon } = named.place;
  if (codon.ci.if === false)
    throw new UsageError(
      `"${codon.id}" is a script step, so no agent gets its prompt`,
      "name a codon that has an agent",
    );
  const written = [codon.systemPrompt, codon.prompt, codon.exhaustWithPrompt];
  const needsItem =
    named.item !== undefined || [...written, ...(codon.ci.attach ?? [])].some((text) => text?.includes("<%ITEM%>"));
  const loop = needsItem ? await iterationWithItem(named, valid, host) : named.place.loop;
  const own = placeData(layoutAt(realPathOf(valid.execution.dir)), { ...valid.options, host });
  const isIsolated = valid.options.isolation !== "off" && "program" in (await probeBubblewrap(host.env));
  const copied = valid.options.workspace === "repo" ? checkoutOf({ ...valid.options, host }) : undefined;
  const layout = isIsolated ? { ...own, seen: viewOf(own, copied).seen } : own;
  const [system, text, exhaustWithPrompt] = written.map((one) => one && fillPrompt(one, { codon, loop }, layout));
  const systemPrompt = withSkills(system, codon.toolkit, layout);
  const attach = codon.ci.attach?.map((path) => fillIteration(path, loop));
  if (values.json) {
    printJson(host, { id: codon.id, systemPrompt, prompt: text, attach, exhaustWithPrompt });
    return 0;
  }
  const sections = [
    ["Added to the harness's system prompt", systemPrompt],
    [codon.ci.tasks ? `Prompt, before each task of ${codon.ci.tasks.file}` : "Prompt", text],
    ["Files attached after it", attach?.join("\n")],
    ["Repeated until the context is full", exhaustWithPrompt],
  ].filter(([, body]) => body !== undefined);
  printLines(host.stdout, sections.map(([title, body]) => `--- ${title} ---\n${body?.trimEnd()}`).join("\n\n"));
  return 0;
}

/** Items that an earlier codon makes are known only once it has run. */
async function iterationWithItem(
  named: NamedCodon,
  request: NonNullable<RunRequest["valid"]>,
  host: Host,
): Promise<LoopContext | undefined> {
  const { within, stepIndex, loop, codon } = named.place;
  if (!loop || within?.ci.each === undefined) return loop;
  const items = await previewRun(request, host, ({ plan: { cursor } }) => {
    const places = [...cursor.steps.map(({ place }) => place), cursor.place, cursor.jumpTo(stepIndex).place];
    return places.find((place) => place?.within === within)?.items;
  });
  if (items) return { ...loop, iteration: iterationOf(named, items), item: items[iterationOf(named, items)] };
  if (named.item === undefined)
    host.stderr.write(
      `The loop has no item yet, so <%ITEM%> is left as it is. To fill it in, name one: ${codon.id}#PATH\n`,
    );
  return { ...loop, item: named.item };
}
