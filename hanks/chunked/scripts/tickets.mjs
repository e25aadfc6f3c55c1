import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";

const TICKETS = "read_only_data_source/tickets";

export const readText = (path) => new TextDecoder().decode(readFileSync(path));
export const readTicket = (ticket) => readText(`${TICKETS}/${ticket}`);

export function listTickets() {
  const names = existsSync(TICKETS) ? readdirSync(TICKETS, { recursive: true }) : [];
  return names.filter((name) => statSync(`${TICKETS}/${name}`).isFile()).sort();
}

/** The tickets that have a finding. */
export function readFindings() {
  const found = new Set();
  for (const [index, line] of readText("findings.jsonl").split("\n").entries()) {
    try {
      if (line.trim() !== "") found.add(JSON.parse(line).ticket);
    } catch {
      console.error(`Line ${index + 1} of findings.jsonl is not a JSON object.`);
      process.exit(1);
    }
  }
  return found;
}
