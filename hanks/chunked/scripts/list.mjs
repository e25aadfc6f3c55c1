import { writeFileSync } from "node:fs";
import { listTickets, readTicket } from "./tickets.mjs";

const tickets = listTickets().map((ticket) => ({ ticket, firstLine: /.{0,200}/.exec(readTicket(ticket))[0] }));
if (tickets.length === 0) {
  console.error("The data has no files in tickets/. Pass this hank's data directory, or one like it, as --data.");
  process.exit(1);
}
writeFileSync("tickets.json", `${JSON.stringify(tickets, null, 2)}\n`);
