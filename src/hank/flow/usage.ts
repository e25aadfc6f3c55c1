import type { Text } from "../document.js";
import { beforeCopyOf, type Draft, type DraftCodon } from "../draft.js";
import { frontMatterOf, withCommentsBlank } from "../prompts.js";
import type { Source, Spot } from "../source.js";
import { type Mention, type Passage, workspacePath } from "./mention.js";
import { isNegated, mentionsInProse } from "./prose.js";
import { readScript, type Script } from "./shell.js";

/** A longer text is material, not instructions, and is not searched for paths. */
const LONGEST_TEXT = 200_000;
/** Codons can share a prompt file, so the hank's size does not bound the work. */
const LONGEST_TOTAL = 10_000_000;

/** What follows `../rigArchive/`, split at its slashes. */
interface ArchiveReference {
  parts: string[];
  at: Spot;
}

/** What a codon does with files, as far as its text shows. */
export interface FileUsage {
  codon: DraftCodon;
  /** One for each rig operation, in order. */
  rig: Script[];
  prompt: Mention[];
  /** The `beforeCopy` commands. */
  afterwards: Script[];
  archiveReferences: ArchiveReference[];
  /** Its prompts and commands, as written. */
  texts: string[];
}

interface Reading {
  text: string;
  mentions: Mention[];
  references: ArchiveReference[];
}

const passageOf = (field: Text): Passage => ({
  text: field.value.length > LONGEST_TEXT ? "" : field.value,
  placeOf: (offset, length) => field.part(offset, length),
});

export function usagesOf({ codons }: Draft): FileUsage[] {
  const lengths = codons.flatMap(({ prompts, systemPrompts }) =>
    [...prompts, ...systemPrompts].map(({ source }) => source?.text.length ?? 0),
  );
  if (lengths.reduce((sum, length) => sum + (length > LONGEST_TEXT ? 0 : length), 0) > LONGEST_TOTAL) return [];
  const readings = new Map<Source, Reading>();
  const readFile = (source: Source): Reading => {
    const reading = readings.get(source) ?? readPromptFile(source);
    readings.set(source, reading);
    return reading;
  };
  return codons.map((codon) => {
    const { field } = codon;
    const files = [...codon.prompts, ...codon.systemPrompts].flatMap(({ source }) =>
      source ? [readFile(source)] : [],
    );
    const inline = [field.get("appendSystemPromptText"), field.get("exhaustWithPrompt")];
    if (codon.prompts.length === 0) inline.unshift(field.get("promptText"));
    const prompts = [...files, ...inline.flatMap((text) => text.strings()).map((text) => readPrompt(passageOf(text)))];

    const commands: Passage[] = [];
    const run = (texts: Text[], isInWorkspace = true): Script[] =>
      texts.map(passageOf).map((passage) => {
        commands.push(passage);
        return isInWorkspace && passage.text ? readScript(passage) : { mentions: [], opaqueFrom: 0 };
      });
    const rig = field
      .get("rigSetup")
      .items()
      .flatMap((operation) => {
        if (operation.value?.type === "copy") return operation.get("copy").get("to").strings().map(copyTo);
        const command = operation.get("command");
        return run(command.get("run").strings(), command.value?.workingDirectory !== "lastCopied");
      });
    const attached = codon.ci?.get("attach").strings() ?? [];
    return {
      codon,
      rig,
      prompt: [...prompts.flatMap(({ mentions }) => mentions), ...attached.flatMap(attachedPath)],
      afterwards: run(beforeCopyOf(codon)),
      archiveReferences: [
        ...prompts.flatMap(({ references }) => references),
        ...[...commands, ...attached.map(passageOf)].flatMap((passage) => referencesIn(passage)),
      ],
      texts: [...prompts, ...commands].map(({ text }) => text),
    };
  });
}

export function mentionsOf({ rig, prompt, afterwards }: FileUsage): Mention[] {
  const within = (scripts: Script[]): Mention[] => scripts.flatMap(({ mentions }) => mentions);
  return [...within(rig), ...prompt, ...within(afterwards)];
}

function attachedPath(at: Text): Mention[] {
  const path = workspacePath(at.value);
  return path && !/[!*?]/.test(path) ? [{ path, at, verb: "reads", isHedged: false }] : [];
}

function copyTo(to: Text): Script {
  const path = workspacePath(to.value);
  return path ? { mentions: [{ path, at: to, verb: "writes", isHedged: false }] } : { mentions: [], opaqueFrom: 0 };
}

function readPromptFile(source: Source): Reading {
  const text = source.text.length > LONGEST_TEXT ? "" : source.text;
  const start = frontMatterOf(text)?.end ?? 0;
  return readPrompt({ text: text.slice(start), placeOf: (offset, length) => source.at(start + offset, length) });
}

function readPrompt({ text: written, placeOf }: Passage): Reading {
  const text = withCommentsBlank(written);
  const passage = { text, placeOf };
  return { text, mentions: mentionsInProse(passage), references: referencesIn(passage, (at) => !isNegated(text, at)) };
}

function referencesIn({ text, placeOf }: Passage, counts = (_offset: number): boolean => true): ArchiveReference[] {
  return [...text.matchAll(/\.\.\/rigArchive\/([^\s`"'),;|&]{1,200})/g)].flatMap(({ 1: rest = "", index }) => {
    const path = rest.replace(/(?<![./])[.:]$/, "");
    const at = placeOf(index, "../rigArchive/".length + path.length);
    return counts(index) ? [{ parts: path.split("/"), at }] : [];
  });
}
