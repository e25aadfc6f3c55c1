// The inventory, not the iteration's number, says what comes next: a ticket that one step skips goes to the next.
import { appendFileSync, writeFileSync } from "node:fs";
import { listTickets, readText, readTicket } from "./tickets.mjs";

const CHUNK_SIZE = 4;

const tickets = new Set(listTickets());
const chunk = JSON.parse(readText("inventory.json"))
  .filter(({ ticket, done }) => !done && tickets.has(ticket))
  .slice(0, CHUNK_SIZE)
  .map(({ ticket }) => ({ ticket, text: readTicket(ticket) }));

writeFileSync("chunk.json", `${JSON.stringify(chunk, null, 2)}\n`);
appendFileSync("findings.jsonl", "");
