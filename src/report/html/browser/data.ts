import type { Codon, Content, FileRef, Report } from "../model.js";

export const report: Report = JSON.parse(document.getElementById("report")?.textContent ?? "");

export const codonsById = new Map(report.codons.map((codon) => [codon.id, codon]));

/** The iterations of each of `report.nodes`. */
export const codonsByNode: Codon[][] = report.nodes.map(() => []);
for (const codon of report.codons) codonsByNode[codon.node]?.push(codon);

export function contentOf({ content }: FileRef): Content | undefined {
  return content === undefined ? undefined : report.contents[content];
}
