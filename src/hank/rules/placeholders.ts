/** Whatever is written to be filled in, and would reach an agent, a path or a command as it stands. */
import type { Finding } from "../diagnostic.js";
import type { Field, Text } from "../document.js";
import { beforeCopyOf, type Draft, type DraftCodon, type DraftStep } from "../draft.js";
import type { TextTarget } from "../files.js";
import type { Passage } from "../flow/mention.js";
import { hintFor, variableOf } from "../params.js";
import { problemInPath } from "../placeholders.js";
import { frontMatterOf, VARIABLES, withCommentsBlank } from "../prompts.js";
import type { Source, Spot } from "../source.js";
import { nearest, quote } from "../wording.js";

/** A name between the marks of any common template language, or one of our variables as a shell would have it. */
const SLOT =
  /<%[=-]? ?([\w.-]{1,80}) ?-?%>|\$?\{\{ ?([\w.-]{1,80}) ?\}\}|\$\{([\w.-]{1,80})\}|\$(HANK_(?:ITEM\b|ITERATION\b|PARAM_\w+))/g;
const PARAM_PREFIX = /^(hank_)?(params?|parameters?|inputs?)[._]/i;

interface Slot {
  written: string;
  name: string;
  at: Spot;
  /** The placeholder or the template variable that it most likely stands for, without the marks. */
  meant?: string;
  /** It has our marks, and not those of a template or a script that a prompt may well quote. */
  isOurs: boolean;
}

export function* checkPlaceholders(draft: Draft): Generator<Finding> {
  const { root, sidecar, codons, loops, globalPrompts } = draft;
  // While the parameters or the items are unknown, nothing can be said of their uses.
  if (!sidecar && draft.findings.some(({ rule }) => rule === "sidecar-invalid")) return;
  if (sidecar?.get("params").isDamaged || loops.some(({ ci }) => ci?.get("each").isDamaged)) return;
  const params = Object.keys(sidecar?.value?.params ?? {});
  const inFiles = new Map<Source, Slot[]>();
  const slotsOf = (files: TextTarget[], hasFrontMatter = false): Slot[] =>
    files.flatMap((file) => {
      if (!file.source || !file.isText) return [];
      const { source } = file;
      const start = (hasFrontMatter && frontMatterOf(source.text)?.end) || 0;
      const placeOf = (offset: number, length: number): Spot => source.at(start + offset, length);
      const slots =
        inFiles.get(source) ?? slotsIn({ text: withCommentsBlank(source.text.slice(start)), placeOf }, params);
      inFiles.set(source, slots);
      return slots;
    });
  const inline = (fields: Field<string>[]): Slot[] =>
    textsOf(fields).flatMap((text) => slotsIn({ ...passageOf(text), text: withCommentsBlank(text.value) }, params));
  const within = (passages: Passage[]): Slot[] => passages.flatMap((passage) => slotsIn(passage, params));

  const global = [...slotsOf(globalPrompts), ...inline([root.get("globalSystemPromptText")])];
  for (const codon of codons) {
    const { field, prompts, systemPrompts } = codon;
    const texts = inline([
      field.get("promptText"),
      field.get("appendSystemPromptText"),
      field.get("exhaustWithPrompt"),
    ]);
    for (const slot of [...global, ...slotsOf(prompts, true), ...slotsOf(systemPrompts), ...texts])
      yield* inPrompt(slot, codon, params);
    for (const slot of within(commandsOf(codon).map(passageOf))) yield* inCommand(slot, codon, params);
    for (const slot of within(literalsOf(codon).map(passageOf))) yield* inLiteral(slot);
    for (const slot of within(serverTextsOf(codon).map(passageOf))) yield* inServer(slot);
    for (const { config } of codon.sentinels) {
      const own = inline([config.field.get("userPromptText"), config.field.get("systemPromptText")]);
      for (const slot of [...own, ...slotsOf([...config.userPrompts, ...config.systemPrompts])])
        yield* inSentinel(slot);
    }
  }
  const literals = textsOf([sidecar?.get("carry"), ...loops.map(({ field }) => field.get("archiveOnSuccess"))]);
  for (const slot of within(literals.map(passageOf))) yield* inLiteral(slot);
  const defaults = (sidecar?.get("params").entries() ?? []).flatMap(({ key, value }) =>
    value?.default === undefined ? [] : [[key, String(value.default)]],
  );
  for (const step of [...loops, ...codons]) {
    for (const path of pathFieldsOf(step)) {
      for (const slot of within([path])) yield* inPath(slot, step, params);
      yield* withDefaults(path, Object.fromEntries(defaults));
    }
    // The items are not known until this has been matched.
    for (const path of textsOf([step.ci?.get("each")]).map(passageOf)) {
      for (const slot of within([path])) yield* inPath(slot, undefined, params);
      yield* withDefaults(path, Object.fromEntries(defaults));
    }
  }
}

/** The paths that `mapPaths` fills in. */
function pathFieldsOf({ ci }: DraftStep): Passage[] {
  const expects = ci?.get("expects");
  const schemas = expects?.get("schemas").entries() ?? [];
  return [
    ...textsOf([ci?.get("reads"), ci?.get("handoff"), ci?.get("attach"), expects?.get("files")]).map(passageOf),
    ...schemas.map(({ key, name }) => ({ text: String(key), placeOf: () => name })),
  ];
}

function commandsOf(codon: DraftCodon): Text[] {
  const { field, ci, loop } = codon;
  return textsOf([
    ...field
      .get("rigSetup")
      .items()
      .map((operation) => operation.get("command").get("run")),
    ...beforeCopyOf(codon),
    ...[ci?.get("if"), loop?.ci?.get("until")],
    ci?.get("tasks").get("verify"),
    ci?.get("expects").get("verify"),
  ]);
}

/** Paths and values in which nothing is filled in. */
function literalsOf({ field, ci }: DraftCodon): Text[] {
  const [rig, outputs] = [field.get("rigSetup").items(), field.get("outputFiles").items()];
  return textsOf([
    ...rig.map((operation) => operation.get("copy").get("to")),
    ...outputs.map((group) => group.get("copy")),
    ...field.get("env").entries(),
    ...[field.get("checkpointedFiles"), field.get("archiveOnSuccess")],
    ...[ci?.get("tasks").get("file"), ci?.get("tasks").get("keep"), ci?.get("findings"), ci?.get("unreviewed")],
    ci?.get("posts").get("file"),
  ]);
}

function serverTextsOf({ ci }: DraftCodon): Text[] {
  const servers = ci?.get("mcpServers").entries() ?? [];
  return textsOf(
    servers.flatMap((server) => [server.get("command"), server.get("args"), ...server.get("env").entries()]),
  );
}

const textsOf = (fields: ({ strings(): Text[] } | undefined)[]): Text[] =>
  fields.flatMap((one) => one?.strings() ?? []);
const passageOf = (text: Text): Passage => ({ text: text.value, placeOf: (at, length) => text.part(at, length) });

function slotsIn({ text, placeOf }: Passage, params: string[]): Slot[] {
  return [...text.matchAll(SLOT)].map((match) => {
    const [written, name = ""] = match.filter(Boolean);
    const stem = name.replace(PARAM_PREFIX, "");
    const known = stem === name ? nearest(name.replace(/^hank_/i, ""), [...VARIABLES, "ITEM", "ITERATION"]) : undefined;
    const param = params.includes(stem) ? stem : nearest(stem, params);
    const isExact = known === name || !params.includes(name.toLowerCase());
    const meant = known && isExact ? known : param && `params.${param}`;
    return {
      written: String(written),
      name,
      meant,
      at: placeOf(match.index, match[0].length),
      isOurs: /^<%[^=-]/.test(match[0]),
    };
  });
}

const isPlaceholder = (name = ""): boolean => /^(ITEM$|ITERATION$|params\.)/.test(name);
const isAsWritten = ({ written, name }: Slot): boolean => written === `<%${name}%>`;
const isVariable = (slot: Slot): boolean => isAsWritten(slot) && VARIABLES.includes(slot.name);
const shellNameOf = (name: string): string => (name.startsWith("params.") ? variableOf(name.slice(7)) : `HANK_${name}`);

/** Why a step has no value for a placeholder. */
function lackOf(name: string, step: DraftStep | undefined, params: string[]): Omit<Finding, "rule" | "at"> | undefined {
  if (name.startsWith("params.")) {
    const param = name.slice(7);
    if (params.includes(param)) return undefined;
    return { message: `the hank has no parameter ${quote(param)}`, hint: hintFor(param, params) };
  }
  if (!step) return { message: `"each" cannot hold <%${name}%>`, hint: "write a glob that matches all the items" };
  const loop = step.kind === "loop" ? step : step.loop;
  if (name === "ITERATION" ? loop : loop?.ci?.value?.each) return undefined;
  if (!loop)
    return { message: `${step.label} is in no loop, so it has no <%${name}%>`, hint: "use it in a loop's codons" };
  return {
    message: `the loop ${loop.label} has no items`,
    hint: 'give it "each" in the sidecar, or use <%ITERATION%>',
  };
}

function* inPrompt(slot: Slot, codon: DraftCodon, params: string[]): Generator<Finding> {
  const { written, name, at, meant, isOurs } = slot;
  if (isAsWritten(slot) && isPlaceholder(name)) {
    const lack = lackOf(name, codon, params);
    if (lack) yield { rule: "placeholder-invalid", at, ...lack };
    return;
  }
  if (isVariable(slot)) return;
  const message = `${quote(written)} is not filled in, so the agent gets it as written`;
  const isUsable = meant !== undefined && isPlaceholder(meant) && !lackOf(meant, codon, params);
  const hint = meant ? `did you mean <%${meant}%>?` : declare(name);
  // `<% end %>` is a template's, however near it is to the name of a parameter.
  const isMeantForUs =
    isCapitals(name) ||
    PARAM_PREFIX.test(name) ||
    meant?.toLowerCase().split(".").at(-1) === name.toLowerCase().replace(/^hank_/, "");
  if (isOurs && isUsable && isMeantForUs) yield { rule: "placeholder-invalid", at, message, hint };
  else if (isOurs ? isMeantForUs || VARIABLES.includes(meant ?? "") : isUsable && isNearlyOurs(slot, codon))
    yield { rule: "prompt-variable-unknown", at, message, hint };
}

const isCapitals = (name: string): boolean => /^[A-Z][A-Z\d_-]+$/.test(name);

/** `{{ item }}` is what many templates say. An agent with a shell can look up one of our variables. */
function isNearlyOurs({ written, name }: Slot, { ci }: DraftCodon): boolean {
  const hasShell = ci?.value?.tools?.some((tool) => /^bash$/i.test(tool ?? "")) ?? true;
  if (/^\$\{?HANK_/.test(written)) return !hasShell;
  return PARAM_PREFIX.test(name) || isCapitals(name);
}

function declare(name: string): string {
  const param = name.replace(PARAM_PREFIX, "").toLowerCase();
  return `for a parameter, declare ${quote(param)} under "params" in the sidecar, and write <%params.${param}%>`;
}

function* inPath(slot: Slot, step: DraftStep | undefined, params: string[]): Generator<Finding> {
  const { written, name, at, meant } = slot;
  const rule = "placeholder-invalid";
  if (isVariable(slot)) {
    yield unfilledVariable(slot);
  } else if (isAsWritten(slot) && isPlaceholder(name)) {
    const lack = lackOf(name, step, params);
    if (lack) yield { rule, at, ...lack };
  } else if (meant || slot.isOurs || (written.startsWith("$") && isCapitals(name))) {
    // A project template has folders such as `{{name}}` and `${artifactId}`.
    const hint = isPlaceholder(meant) ? `did you mean <%${meant}%>?` : meant ? startAt(meant) : declare(name);
    yield { rule, at, message: `${quote(written)} is not filled in, so it would be part of a file's name`, hint };
  }
}

function* withDefaults({ text, placeOf }: Passage, defaults: Record<string, string>): Generator<Finding> {
  const problem = problemInPath(text, defaults);
  if (!problem) return;
  const message = `with its parameters' defaults, ${quote(text)} ${problem}`;
  yield { rule: "sidecar-path-unsafe", at: placeOf(0, text.length), message, hint: "change the default" };
}

function* inCommand(slot: Slot, { field }: DraftCodon, params: string[]): Generator<Finding> {
  const { written, name, at, meant } = slot;
  const rule = "placeholder-invalid";
  if (isVariable(slot)) {
    yield unfilledVariable(slot);
  } else if (isPlaceholder(name) && (isAsWritten(slot) || (name.startsWith("params.") && meant))) {
    const message = `${quote(written)} is not filled in here: a value that is pasted into a command could run as code`;
    yield { rule, at, message, hint: `write "$${shellNameOf(meant ?? name)}"` };
  } else if (name.startsWith("HANK_PARAM_") && !params.some((param) => variableOf(param) === name)) {
    if (Object.hasOwn(field.value?.env ?? {}, name)) return;
    const hint = meant ? `did you mean $${shellNameOf(meant)}?` : hintFor(name, params);
    yield { rule, at, message: `no parameter sets ${name}, so it would be empty`, hint };
  } else if (slot.isOurs && isPlaceholder(meant) && isCapitals(name)) {
    const message = `${quote(written)} stays as written here`;
    yield { rule: "variable-not-filled", at, message, hint: `write "$${shellNameOf(meant ?? name)}"` };
  }
}

function* inLiteral(slot: Slot): Generator<Finding> {
  const { written, name, at } = slot;
  const message = `${quote(written)} is filled in only in prompts and in some of the sidecar's paths, and stays as written here`;
  const hint = 'in a pattern write "*", and in a command the variable itself, such as "$HANK_ITEM"';
  if (isVariable(slot)) yield unfilledVariable(slot);
  else if (isAsWritten(slot) && isPlaceholder(name)) yield { rule: "placeholder-invalid", at, message, hint };
  else if (/^HANK_(ITEM$|ITERATION$|PARAM_)/.test(name))
    yield { rule: "variable-not-filled", at, message: `${quote(written)} stays as written here`, hint };
}

function* inServer(slot: Slot): Generator<Finding> {
  if (!isAsWritten(slot) || !isPlaceholder(slot.name)) return;
  const message = `${quote(slot.written)} is not filled in for an MCP server`;
  yield { rule: "placeholder-invalid", at: slot.at, message, hint: `write \${${shellNameOf(slot.name)}}` };
}

function* inSentinel(slot: Slot): Generator<Finding> {
  if (!isAsWritten(slot) || !isPlaceholder(slot.name)) return;
  const message = `a sentinel's prompt is an Eta template, which would run ${quote(slot.written)} as code`;
  yield { rule: "placeholder-invalid", at: slot.at, message, hint: "take it out: a sentinel learns only from events" };
}

function unfilledVariable({ written, name, at }: Slot): Finding {
  const message = `${written} is filled in only in prompts, and stays as written here`;
  return { rule: "variable-not-filled", at, message, hint: startAt(name) };
}

function startAt(variable: string): string {
  return `commands and patterns start in the workspace, so write ${variable === "DATA_DIR" ? "read_only_data_source" : '"."'}`;
}
