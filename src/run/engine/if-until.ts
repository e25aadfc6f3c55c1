/** The sidecar's `if` and `until`: commands whose exit code is an answer. Each sees what a check of its codon would. */
import type { Emit } from "../../base/events.js";
import { programsIn } from "../../hank/flow/shell.js";
import type { CommandFailure } from "../../workspace/workspace.js";
import type { CodonParts } from "./attempts.js";
import { complaintOf } from "./checks.js";
import type { Engine } from "./engine.js";
import { describeCommand, failed, failedForGood, failedInSetup, type Outcome } from "./outcome.js";

type Asker = Pick<Engine, "workspace" | "files" | "ceilings" | "redact">;

/** How dash and bash say that they could not run a program, and that they could not read the command. */
const NOT_RUN =
  /^\/bin\/sh: (?:(?:line )?\d+: )?(.+): (?:(?:command )?not found|No such file or directory|Permission denied)$/gm;
const NOT_READ = /^\/bin\/sh: (?:-c: )?(?:line )?\d+: (?:syntax error|bad substitution|.*: bad substitution)/im;
const NOT_RUN_CODES = [126, 127];

/** How the codon ends, if its agent is not to start. */
export async function askIf(engine: Asker, codon: CodonParts): Promise<Outcome | undefined> {
  const command = codon.place.codon.ci.if;
  if (command === false) return checkScript(engine, codon);
  // Work that an agent has begun, or that a person has sent back, is not dropped.
  const { writes, tasks, feedback } = codon.draft.result;
  if (command === undefined || tasks || feedback || writes.some(({ by }) => by === "agent")) return undefined;

  const answer = await ask(engine, codon, "if", command);
  if (!answer || "kind" in answer) return answer;
  if (answer.exit?.code === 1) return { kind: "done", noAgent: "declined" };
  const remedy = answer.remedy ?? "have it exit with 0 to start the agent, and with 1 not to";
  return failedInSetup(`"if" gave no answer: ${describeCommand(answer)}`, remedy);
}

/** Notes in the result whether the loop ends here. Says how the codon ends, if that cannot be told. */
export async function askUntil(engine: Asker, codon: CodonParts): Promise<Outcome | undefined> {
  const command = codon.place.codon.ci.until;
  if (command === undefined) return undefined;
  const answer = await ask(engine, codon, "until", command);
  if (answer && "kind" in answer) return answer;
  codon.draft.extend({ until: { held: !answer, said: answer && describeCommand(answer) } });
  return undefined;
}

/** Nothing for a yes, the failure for any other code that the command chose, and an outcome where it chose none. */
async function ask(
  { workspace, files, ceilings }: Asker,
  { place, spending }: CodonParts,
  option: "if" | "until",
  command: string,
): Promise<CommandFailure | Outcome | undefined> {
  const { commandOptions } = spending;
  const lines: string[] = [];
  const emit: Emit = (type, data) => {
    if ("line" in data) lines.push(data.line);
    commandOptions.emit(type, data);
  };
  files.showTo("agent", place);
  const failure = await workspace.runCommand(place, command, { ...commandOptions, emit });
  if (ceilings.stop) return { kind: "stopped", stop: ceilings.stop };

  const fault = faultOf(command, failure, [...lines, failure?.outputTail].join("\n"));
  return fault ? failedForGood(`"${option}" could not be asked: ${fault.message}`, fault.remedy) : failure;
}

/** After a `!` or before a `|`, a program that is missing gives an ordinary code, so the shell's own words count too. */
function faultOf(
  command: string,
  failure: CommandFailure | undefined,
  printed: string,
): { message: string; remedy: string } | undefined {
  const install = "mend its name, install it in an earlier step of the job or in a rig, or make it executable";
  const [name] = missingPrograms(command, printed);
  if (name) return { message: `the command "${name}" was not found, or cannot be run`, remedy: install };
  if (!failure) return undefined;
  const message = describeCommand(failure);
  const code = failure.exit?.code ?? 0;
  if (NOT_RUN_CODES.includes(code))
    return { message: `a command was not found, or cannot be run: ${message}`, remedy: install };
  if (code === 2 && NOT_READ.test(printed)) return { message, remedy: "write it so that /bin/sh can read it" };
  return failure.exit ? undefined : { message, remedy: "mend that, and run again" };
}

/** Those that the command names, and that the shell says it could not run. */
export function missingPrograms(command: string, printed: string): string[] {
  const programs = programsIn(command);
  return [...printed.matchAll(NOT_RUN)].map(([, name = ""]) => name).filter((name) => programs.includes(name));
}

/** A script step's contract is its rig's to meet, and nobody is there to mend what it finds. */
async function checkScript({ workspace, files, ceilings, redact }: Asker, codon: CodonParts): Promise<Outcome> {
  const { place, spending } = codon;
  const { expects, posts } = place.codon.ci;
  files.showTo("agent", place);
  const parts = { place, workspace, redact, commandOptions: spending.commandOptions };
  const complaint = await complaintOf(parts, { ...expects, posts }, ceilings.signal);
  if (complaint === undefined) return { kind: "done", noAgent: "script" };
  if (ceilings.stop) return { kind: "stopped", stop: ceilings.stop };
  return failed(
    `the script step did not pass its check: ${complaint}`,
    `have its rig leave what "expects" asks for${posts ? ' and "posts" allows' : ""}`,
  );
}
