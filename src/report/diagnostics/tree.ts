import { counted, grouped } from "../../base/format.js";
import { oneLine } from "../../base/gate/log.js";
import { groupBy } from "../../base/group-by.js";
import type { FileFlow } from "../../hank/diagnostic.js";
import type { Codon, CodonBudget, Hank, Loop, Step } from "../../hank/hank.js";
import type { ContainerBudget } from "../../hank/schema/hank.js";
import type { Paint } from "./style.js";

const LONGEST_LINE = 200;

export function renderTree(hank: Hank, handoffs: readonly FileFlow[], paint: Paint): string {
  const received = groupBy(handoffs, ({ to }) => to);
  const lines = [paint("bold", oneLine([hank.name, ...budgetOf(hank.budget)].join(" · "), LONGEST_LINE))];
  const draw = (steps: Step[], indent: string, numbering: string): void => {
    for (const [index, step] of steps.entries()) {
      const isLast = index === steps.length - 1;
      const inner = indent + (isLast ? "   " : "│  ");
      const number = `${numbering}${index + 1}`;
      const facts = oneLine((step.type === "loop" ? loopFacts(step) : codonFacts(step)).join(" · "), LONGEST_LINE);
      lines.push(
        `${indent}${isLast ? "└─" : "├─"} [${number}] ${paint("bold", oneLine(step.id, LONGEST_LINE))}  ${facts}`,
      );
      const reads = received.get(step.id)?.map(({ from, paths }) => `reads ${paths.join(", ")} from ${from}`) ?? [];
      // A fixed word opens each line, so that a hank's text can never start one.
      for (const detail of [...reads, ...filesOf(step)]) {
        lines.push(`${inner}${step.type === "loop" ? "│" : " "}   ${paint("dim", oneLine(detail, LONGEST_LINE))}`);
      }
      if (step.type === "loop") draw(step.codons, inner, `${number}.`);
    }
  };
  draw(hank.steps, "", "");
  return `${lines.join("\n")}\n`;
}

export function loopFacts({ terminateOn, ci, budget }: Loop): string[] {
  const times = terminateOn.type === "iterationLimit" ? counted(terminateOn.limit, "iteration") : undefined;
  const end = ci.each ? `each of ${ci.each}, up to ${times}` : (times ?? "until the context is full");
  return [`loop: ${end}`, ...(ci.parallel ? ["parallel"] : []), ...budgetOf(budget)];
}

function codonFacts({ model, continuationMode, rigSetup, sentinels, budget, ci }: Codon): string[] {
  return [
    `${model.harness === "pi" ? "pi/" : ""}${model.provider}/${model.id}`,
    continuationMode,
    rigSetup.length > 0 && counted(rigSetup.length, "rig"),
    sentinels.length > 0 && counted(sentinels.length, "sentinel"),
    ...budgetOf(budget),
    ci.phase && `phase ${ci.phase}`,
    ci.tasks && `tasks in ${ci.tasks.file}`,
    ci.posts && `posts from ${ci.posts.file}`,
    ci.approval && "waits for approval",
  ].filter((fact) => typeof fact === "string");
}

function filesOf(step: Step): string[] {
  const lists = {
    checkpoints: step.type === "codon" ? step.checkpointedFiles : [],
    outputs: step.type === "codon" ? step.outputFiles.flatMap(({ copy }) => copy) : [],
    archives: step.archiveOnSuccess,
  };
  return Object.entries(lists).flatMap(([verb, globs]) => (globs.length > 0 ? [`${verb} ${globs.join(", ")}`] : []));
}

function budgetOf(budget: (CodonBudget & ContainerBudget) | undefined): string[] {
  const { maxDollars, maxTimeSeconds, maxOutputTokens, maxContextTokens, shares = {} } = budget ?? {};
  const limits = [
    maxDollars && `$${maxDollars}`,
    maxTimeSeconds && `${maxTimeSeconds} s`,
    maxOutputTokens && `${grouped(maxOutputTokens)} output tokens`,
    maxContextTokens && `${grouped(maxContextTokens)} context tokens`,
    ...Object.entries(shares).map(([id, share]) => `${Math.round(share * 100)}% for ${id}`),
  ].filter(Boolean);
  return limits.length > 0 ? [`budget ${limits.join(", ")}`] : [];
}
