import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { disarm, startOf } from "../gate/log.js";
import type { Secrets } from "../gate/secrets.js";
import type { Host } from "../host.js";

const LONGEST_ANNOTATION = 4000;

export interface Problem {
  message: string;
  remedy?: string;
}

interface Annotation extends Problem {
  path?: string;
  line?: number;
}

/** What a step can tell the Actions runner. Secrets are removed from all of it. */
export interface Runner {
  /** Text, which the runner will not take for a command. */
  log(text: string): void;
  annotate(level: "error" | "warning" | "notice", annotation: Annotation): void;
  /** Lines that are already workflow commands. */
  command(lines: string): void;
  setOutputs(outputs: Record<string, string | number | null | undefined>): void;
  summarise(markdown: string): void;
}

export function createRunner(host: Pick<Host, "env" | "stdout">, secrets: Secrets): Runner {
  const print = (text: string): void => void host.stdout.write(text.endsWith("\n") || !text ? text : `${text}\n`);
  const appendTo = (file: string | undefined, text: string): void => {
    if (file) appendFileSync(file, text);
  };

  return {
    log: (text) => print(disarm(secrets.redact(text))),
    command: (lines) => print(secrets.redact(lines)),
    annotate(level, annotation) {
      const { path, line } = annotation;
      const text = startOf(disarm(secrets.redact(withRemedy(annotation))), LONGEST_ANNOTATION);
      const file = path && escapeData(disarm(secrets.redact(path))).replace(/[:,]/g, encodeURIComponent);
      print(`::${level}${file ? ` file=${file},line=${line ?? 1}` : ""}::${escapeData(text)}`);
    },
    setOutputs(outputs) {
      const end = randomUUID();
      const entries = Object.entries(outputs).map(([name, value]) => `${name}<<${end}\n${value ?? ""}\n${end}\n`);
      appendTo(host.env.GITHUB_OUTPUT, secrets.redact(entries.join("")));
    },
    summarise: (markdown) => appendTo(host.env.GITHUB_STEP_SUMMARY, `${secrets.redact(markdown)}\n`),
  };
}

export function withRemedy({ message, remedy }: Problem): string {
  return remedy ? `${message}\nhint: ${remedy}` : message;
}

function escapeData(text: string): string {
  return text.replace(/[%\r\n]/g, encodeURIComponent);
}
