/** A job's log is one text. Setting up, later steps and the logs of services can be far longer than what failed. */
import { digest } from "../../base/digest.js";
import { printable } from "../../base/gate/log.js";
import type { Secrets } from "../../base/gate/secrets.js";
import { excerpt } from "./excerpt.js";

const LONGEST_LOG = 64_000;
const MOST_STEPS = 8;
/** It differs in every run, and would have an unchanged failure paid for again. */
const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm;
/** The runner's first words for a step, and for each part of its own clean-up. */
const STEP_START =
  /^(?=##\[group\]Run |Post job cleanup\.|Print service container logs: |Stop and remove container: |Cleaning up orphan processes)/m;
/** The step's command, inputs and variables. */
const HEADER = /^##\[group\]Run .*?^##\[endgroup\]\n/ms;
const ERROR = /^##\[error\]/m;
const EXIT = /^##\[error\]Process completed with exit code.*\n?/m;

export interface FailedSteps {
  text: string;
  /** The same for two jobs whose failed steps print the same, but for numbers and ids. */
  likeness: string;
}

/** Where the log marks no error, its end is the best guess. */
export function failedStepsIn(log: string, secrets: Secrets): FailedSteps {
  // Secrets go first, because the split could halve one.
  const whole = printable(secrets.redact(log.replace(TIMESTAMP, "")));
  const steps = whole.split(STEP_START).map(untilExit);
  // A step that only says `exit 1` reports what the one before it found.
  const isVerdict = (step = ""): boolean => EXIT.test(step) && step.replace(HEADER, "").replace(EXIT, "").trim() === "";
  const failed = steps.filter((step, index) => ERROR.test(step) || isVerdict(steps[index + 1]));
  if (failed.length === 0) return { text: excerpt(whole, LONGEST_LOG, "end", secrets), likeness: likenessOf([whole]) };

  // A step that passes can mark errors too, as a linter's does, so one with an exit code is the last to be left out.
  const exited = (index: number): number => Number(EXIT.test(failed[index] ?? ""));
  const kept = [...failed.keys()].sort((a, b) => exited(b) - exited(a)).slice(0, MOST_STEPS);
  const shown = failed.filter((_, index) => kept.includes(index));
  const rest = failed.length > shown.length ? `, and of those ${MOST_STEPS}` : "";
  const texts = shown.map((step) => excerpt(step, Math.floor(LONGEST_LOG / shown.length), "ends", secrets));
  return {
    text: [`[This holds only the steps that failed${rest}.]\n`, ...texts].join("\n"),
    likeness: likenessOf(failed),
  };
}

function untilExit(step: string): string {
  const exit = [...step.matchAll(new RegExp(EXIT, "gm"))].at(-1);
  return exit ? step.slice(0, exit.index + exit[0].length) : step;
}

function likenessOf(steps: string[]): string {
  return digest(
    steps.map((step) => step.replace(HEADER, "").replace(/[\da-f.-]+/gi, (run) => (/\d/.test(run) ? "0" : run))),
  );
}
