import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";

const TICKETS = "read_only_data_source/tickets";

export const readText = (path) => new TextDecoder().decode(readFileSync(path));
export const readTicket = (ticket) => readText(`${TICKETS}/${ticket}`);

export function listTickets() {
  const names = existsSync(TICKETS) ? readdirSync(TICKETS, { recursive: true }) : [];
  return names.filter((name) => statSync(`${TICKETS}/${name}`).isFile()).sort();
}
