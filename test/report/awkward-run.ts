import { codon, Journal, loop, sha } from "./journal.js";
import { storedRun } from "./stored-run.js";

export const COMMIT = sha("head 2");

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

const brief = (supplier: string) => `# Award

Buy from **${supplier}** before
Friday. [UNCERTAIN: the quote is *undated*] See [the terms](https://example.org/fine-print).

| Part | Supplier | Pieces | Unit | Freight | Duty | Total | Days |
|---|---|--:|--:|--:|--:|--:|--:|
| BRK-100 | ${supplier} | 500,000 | $4.1025 | $1,250.00 | $312.50 | $2,052,812.50 | 21 |

${lines(30, (index) => `Paragraph ${index} of the assessment.\n`)}`;

/** A second run with all that is hard to show: odd files, long ones, loops, and codons that went wrong. */
export async function awkwardRun() {
  const journal = new Journal([
    codon("gather"),
    loop("revise", 3, codon("edit")),
    { ...loop("fan", 2, codon("item")), parallel: true },
    codon("watched", { mentions: ["note-*"] }),
    codon("unanswered"),
    codon("brief", { handoff: "brief.md", model: "sonnet" }),
  ]);
  const run = await storedRun(journal);

  journal.start().begin("gather").call("gather", 0.25);
  await run.finish("gather", {
    "a-prices.csv": "name;price\na;1,5\n",
    "b-ids.json": '{"id":1234567890123456789,"rate":1.10}',
    "c-parts.json": JSON.stringify([
      {
        id: "BRK-100",
        tags: ["steel", "zinc, bright"],
        quotes: [
          { by: "Acme", usd: 4 },
          { by: "Bolt & Co", usd: 5 },
        ],
      },
      { id: "GSK-210", tags: [], quotes: [{ by: "Cedar", usd: 6, terms: { net: 30 } }] },
    ]),
    "d-long.csv": `n,name\n${lines(700, (index) => `${index},${index === 650 ? "quokka" : "plain"}`)}`,
    "e-huge.csv": `n,total\n${lines(30_000, (index) => `${index},123456789`)}`,
    ...Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`note-${index}.md`, `Note ${index}`])),
  });
  journal.begin("brief");
  await run.finish("brief", { "brief.md": brief("Bolt") });
  journal.end().start({ reused: ["gather"], redo: { codonId: "edit#0", reason: "its prompt changed" } });

  for (const [folder, id, count] of [
    ["revise", "edit", 3],
    ["fan", "item", 2],
  ] as const) {
    for (let index = 0; index < count; index++) {
      const text = `${id} draft number ${index}\n`;
      journal.begin(`${id}#${index}`).call(`${id}#${index}`, 0.25);
      run.archive({ [`${folder}-${index}/${id}-${index}/draft.md`]: text });
      await run.finish(`${id}#${index}`, {});
    }
  }

  journal.begin("watched").call("watched", null, 190_000);
  for (let index = 0; index < 23; index++) {
    const note = {
      triggerNumber: index,
      outputType: "text",
      cost: 0,
      tokens: { input: 1, output: 1 },
      eventCount: 1,
    } as const;
    journal.emit("sentinel.output", { codonId: "watched", sentinelId: "narrator", content: `Step ${index}.`, ...note });
  }
  const budgetExceeded = { currency: "duration", limit: 60, used: 61 } as const;
  const pages = Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`page-${index}.txt`, `Page ${index}`]));
  const log = lines(700, (index) => (index === 650 ? "wallaby" : "line"));
  await run.finish("watched", { "log.txt": log, ...pages }, { status: "truncated", cost: null, budgetExceeded });

  const failureReason = { type: "api-error", retriable: false, message: "the gateway answered 502" } as const;
  journal.begin("unanswered");
  await run.finish(
    "unanswered",
    {},
    { status: "failed", success: false, cost: 0, failureReason, failureIgnored: true },
  );

  const say = (content: string) => journal.emit("assistant.action", { codonId: "brief", action: "message", content });
  const usage = { codonId: "brief", inputTokens: 1, outputTokens: 1, cacheCreationTokens: 0, cacheReadTokens: 0 };
  const result = { toolName: "Read", truncated: false, originalLength: 0, executionTimeMs: 1, isError: false };
  journal.begin("brief");
  say("I will read the prices.").emit("token.usage", { ...usage, totalCost: 0, replayed: { savedUsd: 0.4 } });
  journal.emit("tool.result", { codonId: "brief", toolUseId: "t", result: "a;1,5", ...result });
  say("Acme is cheaper now.").emit("token.usage", {
    ...usage,
    totalCost: 0.5,
    paidBecause: "after `Read a.csv` gave something else",
  });
  journal.call("brief", 1.25, 60_000);
  await run.finish("brief", { "brief.md": brief("Acme") }, { cost: 1.75 });
  journal.end({ status: "completed" }, null);
  const findings = Array.from({ length: 7 }, (_, index) => ({
    path: "src/cart.ts",
    line: 40 + index,
    endLine: 41 + index,
    severity: index === 0 ? "error" : "notice",
    message: index === 6 ? "The <b>numbat</b> is never fed." : "The total ignores the discount.",
    ...(index === 0 && { suggestion: "return total - discount;", threadUrl: "https://example.org/thread/1" }),
  }));
  return run.report({ review: { findings, dismissed: 2, unreviewed: ["vendor/big.js"], problems: [] } });
}
