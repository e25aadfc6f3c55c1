// A loop that ran to its limit proves nothing. This holds the findings against the data itself.
import { listTickets, readFindings } from "./tickets.mjs";

const [tickets, found] = [listTickets(), readFindings()];
const missed = tickets.filter((ticket) => !found.has(ticket));
for (const ticket of missed) console.error(`${JSON.stringify(ticket)} was never triaged.`);
if (missed.length > 0) {
  console.error("If the loop ran out, raise its limit or budget in hank.json.");
  process.exit(1);
}
console.log(`All ${tickets.length} tickets were triaged.`);
