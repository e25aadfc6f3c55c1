// Stands in for the agent: each line with a TODO is a problem.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

const item = process.env.HANK_ITEM;
const lines = readFileSync(item, "utf8").split("\n");
const problems = lines
  .filter((line) => line.includes("TODO"))
  .map((quote) => ({ quote, problem: "This is unfinished." }));
mkdirSync(dirname(`problems/${item}`), { recursive: true });
writeFileSync(`problems/${item}.json`, JSON.stringify(problems));
