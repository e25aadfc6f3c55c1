import { grouped } from "../../base/format.js";
import type { Finding } from "../diagnostic.js";
import type { Field } from "../document.js";
import type { Draft, DraftCodon } from "../draft.js";
import type { TextTarget } from "../files.js";
import { frontMatterOf } from "../prompts.js";
import type { Source } from "../source.js";
import { didYouMean, quote } from "../wording.js";

const LARGE_BYTES = 1_048_576;
const METADATA_KEYS = ["name", "description", "version", "author", "tags"];

export function* checkPrompts(draft: Draft): Generator<Finding> {
  const { root, codons, globalPrompts } = draft;
  yield* conflict("global-prompt-conflict", root.get("globalSystemPromptFile"), root.get("globalSystemPromptText"));
  for (const codon of codons) yield* checkFields(codon);

  const prompts = codons.flatMap((codon) => codon.prompts);
  const all = [...globalPrompts, ...prompts, ...codons.flatMap((codon) => codon.systemPrompts)];
  for (const file of all) yield* checkFile(file, draft);
  for (const file of prompts) yield* checkSize(file);
  for (const source of sourcesOf(prompts)) yield* checkFrontMatter(source);
}

function sourcesOf(files: TextTarget[]): Set<Source> {
  return new Set(files.flatMap((file) => (file.source && file.isText ? [file.source] : [])));
}

function* conflict(rule: Finding["rule"], file: Field<string | string[]>, text: Field<string>): Generator<Finding> {
  if (file.value === undefined || !text.value) return;
  yield {
    rule,
    at: text.name,
    message: `${quote(text.key)} cannot stand beside ${quote(file.key)}`,
    hint: "keep one of them; the file field takes a list, so the text can move into a file",
    related: { at: file.name, message: "the file is named here" },
  };
}

function* checkFields({ field, label }: DraftCodon): Generator<Finding> {
  const [file, text] = [field.get("promptFile"), field.get("promptText")];
  const hasFiles = file.strings().length > 0;
  if (file.isAbsent && (text.isAbsent || text.value === "")) {
    const hint = 'add "promptFile", or a "promptText" that is not empty';
    yield { rule: "prompt-required", at: text, message: `${label} has no prompt`, hint };
  } else if (Array.isArray(file.value) && file.value.length === 0 && !text.value) {
    const message = `"promptFile" lists no file, so ${label} gets an empty prompt`;
    yield { rule: "prompt-file-empty", at: file, message, hint: "list a file" };
  } else if (hasFiles && text.value) {
    const message = `"promptText" has no effect, because ${label} also has "promptFile"`;
    yield { rule: "field-ignored", at: text.name, message, hint: "remove it, or move the text into a prompt file" };
  }
  yield* conflict("system-prompt-conflict", field.get("appendSystemPromptFile"), field.get("appendSystemPromptText"));
}

function* checkFile(file: TextTarget, { files }: Draft): Generator<Finding> {
  const { ref: at } = file;
  if (!file.source) {
    const message = `the prompt file ${quote(at.value)} ${file.problem}`;
    yield { rule: "prompt-file-missing", at, message, hint: files.hintForMissing(file) };
  } else if (!file.isText) {
    const message = `${quote(at.value)} is not UTF-8 text, so the model would get it garbled`;
    yield { rule: "prompt-file-encoding", at, message, hint: "save it as UTF-8, not UTF-16 or a code page" };
  }
}

function* checkSize(file: TextTarget): Generator<Finding> {
  if (!file.source) return;
  const { ref: at } = file;
  if (file.source.text === "") {
    const message = `the prompt file ${quote(at.value)} is empty`;
    yield { rule: "prompt-file-empty", at, message, hint: "write the prompt, or take the file off the list" };
  } else if (file.bytes > LARGE_BYTES) {
    const message = `the prompt file ${quote(at.value)} has ${grouped(file.bytes)} bytes, which may fill the context`;
    yield {
      rule: "prompt-file-large",
      at,
      message,
      hint: "copy the material in with a rig, and point the agent at it",
    };
  }
}

function* checkFrontMatter(source: Source): Generator<Finding> {
  const rule = "prompt-front-matter";
  for (const { key, value, offset } of frontMatterOf(source.text)?.entries ?? []) {
    const at = source.at(offset, Math.max(key.length, 1));
    if (!METADATA_KEYS.includes(key)) {
      const hint = didYouMean(key, METADATA_KEYS) ?? `remove it; the keys are ${METADATA_KEYS.join(", ")}`;
      yield {
        rule,
        at,
        message: `${quote(key)} is not a front matter key, which fails the codon when it starts`,
        hint,
      };
    } else if (key === "tags" && !Array.isArray(value)) {
      yield { rule, at, message: `"tags" must be a list, not ${quote(value)}`, hint: "write it as tags: [one, two]" };
    } else if (key !== "tags" && Array.isArray(value)) {
      yield { rule, at, message: `${quote(key)} must be text, not the list ${quote(value)}`, hint: "put it in quotes" };
    }
  }
}
