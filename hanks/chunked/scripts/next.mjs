// The inventory, not the iteration's number, says what comes next: a ticket that one step skips goes to the next.
import { appendFileSync, writeFileSync } from "node:fs";
import { listTickets, readText, readTicket } from "./tickets.mjs";

// Hankweave sets no parameter.
const size = Number(process.env.HANK_PARAM_CHUNK_SIZE ?? 4);
if (!Number.isInteger(size) || size < 1) {
  console.error("The parameter chunk-size must be a whole number above 0.");
  process.exit(1);
}

const tickets = new Set(listTickets());
const chunk = JSON.parse(readText("inventory.json"))
  .filter(({ ticket, done }) => !done && tickets.has(ticket))
  .slice(0, size)
  .map(({ ticket }) => ({ ticket, text: readTicket(ticket) }));

writeFileSync("chunk.json", `${JSON.stringify(chunk, null, 2)}\n`);
appendFileSync("findings.jsonl", "");
