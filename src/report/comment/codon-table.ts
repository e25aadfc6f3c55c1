import { sumCosts } from "../../base/costs.js";
import { counted, date, duration, money, percent, shortSha } from "../../base/format.js";
import { type CodonState, fullCost, shownStatus } from "../codon-state.js";
import { isLong, notableIn, type ShownStep } from "../steps.js";
import { describeEffort, describeStatuses, describeUntil } from "../wording.js";
import { codeInCell, linesWithin, link, sizeOf, tableRow, text } from "./markup.js";
import type { View } from "./view.js";

const ICONS = {
  completed: "✅",
  reused: "♻️",
  truncated: "✂️",
  failed: "❌",
  cancelled: "⏹️",
  skipped: "⏭️",
  pending: "▫️",
  running: "⏳",
};

/** A codon, or a long loop with all of its codons. */
interface Row {
  id: string;
  /** The file that an iteration of an `each` loop works on. */
  item?: string;
  status: string;
  notes: string[];
  codons: CodonState[];
}

interface Column {
  title: string;
  isFigure?: boolean;
  cell(row: Row): string;
}

/**
 * Every codon has a row. A table that would take most of the room gives up its links, then all but the
 * status. Only a hank of thousands of written codons has its last rows counted instead.
 */
export function codonTable(view: View, steps: ShownStep[], maxBytes: number): string {
  const rows = steps.flatMap(rowsOf);
  if (rows.length === 0) return "";
  const { id, status, model, time, cost, context, checkpoint } = columnsOf(view);
  const paid = view.state.rehearsal ? [] : [cost];
  const sha = { ...checkpoint, cell: (row: Row) => shortSha(lastCheckpoint(row) ?? "") };
  for (const columns of [
    [id, status, model, time, ...paid, context, checkpoint],
    [id, status, time, ...paid, sha],
  ]) {
    const table = draw(columns, rows, maxBytes * 0.7);
    if (table.rows === rows.length) return table.markdown;
  }
  const table = draw([id, { title: "Status", cell: (row) => row.status }], rows, maxBytes - 200);
  const rest = rows.slice(table.rows).flatMap((row) => row.codons);
  if (rest.length === 0) return table.markdown;
  return `${table.markdown}\n${tableRow([`${rest.length} more`, describeStatuses({ codons: rest, unlisted: 0 })])}`;
}

function draw(all: Column[], rows: Row[], maxBytes: number): { markdown: string; rows: number } {
  const columns = all.filter((column) => rows.some((row) => column.cell(row) !== ""));
  const titles = tableRow(columns.map(({ title }) => title));
  const head = `${titles}\n${tableRow(columns.map(({ isFigure }) => (isFigure ? "--:" : "---")))}`;
  const lines = linesWithin(rows, maxBytes - sizeOf(head), (row) => tableRow(columns.map(({ cell }) => cell(row))));
  return { markdown: [head, ...lines].join("\n"), rows: lines.length };
}

function rowsOf(step: ShownStep): Row[] {
  if (!step.loop || !isLong(step)) return step.codons.map(codonRow);
  const iterations = new Set(
    step.codons.flatMap(({ status, loop }) => (status === "pending" ? [] : [loop?.iteration])),
  );
  const withoutAgent = step.codons.filter(({ noAgent }) => noAgent).length;
  const notes = [
    ...(iterations.size > 0 ? [counted(iterations.size, "iteration")] : []),
    ...(withoutAgent > 0 ? [`${counted(withoutAgent, "codon")} without an agent`] : []),
    ...describeUntil(step.codons.findLast(({ until }) => until)),
  ];
  const loop = { id: step.loop.id, status: `🔁 ${describeStatuses(step)}`, notes, codons: step.codons };
  return [loop, ...notableIn(step).map(codonRow)];
}

function codonRow(codon: CodonState): Row {
  const status = shownStatus(codon);
  const notes = [
    ...(codon.reused && codon.endedAt ? [`from ${date(codon.endedAt).slice(0, 10)}`] : []),
    ...(codon.failure?.ignored ? ["ignored"] : []),
    ...describeEffort(codon),
  ];
  return { id: codon.id, item: codon.loop?.item, status: `${ICONS[status]} ${status}`, notes, codons: [codon] };
}

function lastCheckpoint({ codons }: Row): string | undefined {
  return codons.findLast((codon) => codon.checkpoint)?.checkpoint;
}

type ColumnName = "id" | "status" | "model" | "time" | "cost" | "context" | "checkpoint";

function columnsOf(view: View): Record<ColumnName, Column> {
  /** Blank before the work, and struck out where this run did not have to do it. */
  const figure = (title: string, show: (codons: CodonState[]) => string): Column => ({
    title,
    isFigure: true,
    cell({ codons }) {
      const begun = codons.filter((codon) => codon.startedAt !== undefined);
      const fresh = begun.filter((codon) => !codon.reused);
      if (fresh.length > 0) return show(fresh);
      return begun.length > 0 ? `~~${show(begun)}~~` : "";
    },
  });
  const elapsed = ({ status, startedAt = 0, durationMs }: CodonState): number =>
    status === "running" ? Math.max(0, view.state.updatedAt - startedAt) : durationMs;

  return {
    id: { title: "Codon", cell: ({ id, item }) => codeInCell(view, id) + (item ? ` · ${codeInCell(view, item)}` : "") },
    status: { title: "Status", cell: ({ status, notes }) => [status, ...notes].join(" · ") },
    model: {
      title: "Model",
      cell: ({ codons }) => text(view, [...new Set(codons.map(({ model }) => model.split("/").at(-1)))].join(", "), 60),
    },
    time: figure("Time", (codons) => duration(codons.reduce((sum, codon) => sum + elapsed(codon), 0))),
    cost: figure("Cost", (codons) => money(sumCosts(codons.map(fullCost))).replace("<", "&lt;")),
    context: {
      title: "Peak context",
      isFigure: true,
      cell({ codons }) {
        const peak = codons.reduce((most, codon) => Math.max(most, codon.peakContextShare ?? 0), 0);
        return peak > 0 ? percent(peak).replace("<", "&lt;") : "";
      },
    },
    checkpoint: {
      title: "Checkpoint",
      cell(row) {
        const sha = lastCheckpoint(row);
        return sha ? link(`\`${shortSha(sha)}\``, view.links.checkpoint?.(sha)) : "";
      },
    },
  };
}
