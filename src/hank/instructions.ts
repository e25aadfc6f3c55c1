import type { Codon, Hank } from "./hank.js";
import { withUnixLines } from "./prompts.js";

/** The hank with a further section in every codon's system prompt. There it counts for reuse as any prompt does. */
export function withSystemSection(hank: Hank, heading: string, text: string): Hank {
  const body = withUnixLines(text).trim();
  if (body === "") return hank;
  const extend = (codon: Codon): Codon => ({
    ...codon,
    systemPrompt: [codon.systemPrompt?.trimEnd(), `# ${heading}`, body].filter(Boolean).join("\n\n"),
  });
  const steps = hank.steps.map((step) =>
    step.type === "loop" ? { ...step, codons: step.codons.map(extend) } : extend(step),
  );
  return { ...hank, steps };
}
