import { readFileSync, writeFileSync } from "node:fs";

const inventory = JSON.parse(readFileSync("tickets.json", "utf8")).map(({ ticket }) => ({ ticket, done: false }));
writeFileSync("inventory.json", `${JSON.stringify(inventory, null, 2)}\n`);
console.log(`Listed ${inventory.length} tickets.`);
