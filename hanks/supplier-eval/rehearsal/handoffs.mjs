import { writeFileSync } from "node:fs";

export const writeJson = (path, value) => writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);

export function bridge({ reader, sees, doesNotSee, decisions, constraints, openQuestions = [] }) {
  const confidence = openQuestions.length > 0 ? "medium" : "high";
  return { reader, sees, doesNotSee, decisions, constraints, openQuestions, confidence };
}

export function envelope(supplier, source, { decisions, openQuestions, ...quote }) {
  return {
    supplier,
    source,
    ...quote,
    bridge: bridge({
      reader: "validate-and-repair",
      sees: "Every envelope, the survey's notes and the bill of materials.",
      doesNotSee: `The quote itself, ${source}.`,
      decisions,
      constraints: [`Prices are for one piece, in ${quote.currency}.`, "Part numbers are as the supplier wrote them."],
      openQuestions,
    }),
  };
}
