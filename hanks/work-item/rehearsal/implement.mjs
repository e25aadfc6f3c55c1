// Runs once for each task, whose text ends the prompt.
import { appendFileSync, writeFileSync } from "node:fs";
import { conversionsIn, read, requestedIn } from "./notes.mjs";

/** A task may be tried again, so nothing is added twice. */
function addLine(path, line) {
  if (!read(path).includes(line)) appendFileSync(path, `${line}\n`);
}

function addConversion({ name, factor }) {
  const source = `import { scale } from "./scale.js";\n\nexport const ${name} = (value) => scale(value, ${factor});\n`;
  writeFileSync(`src/${name}.js`, source);
  addLine("src/index.js", `export { ${name} } from "./${name}.js";`);
  addLine("test/units.test.js", `test("${name}", () => assert.equal(units.${name}(1), ${factor}));`);
  return `added ${name}`;
}

function listConversions() {
  const names = [...read("src/index.js").matchAll(/export \{ (\w+) \}/g)].map(([, name]) => name);
  for (const name of names) addLine("README.md", `- \`${name}\``);
  return `listed ${names.length} conversions in the README`;
}

function perform(prompt) {
  const inFeedback = [...requestedIn(prompt)].map(([name, factor]) => ({ name, factor }));
  const conversion = [...conversionsIn(prompt), ...inFeedback].at(-1);
  if (conversion) return addConversion(conversion);
  return prompt.includes("List the conversions")
    ? listConversions()
    : "a rehearsal cannot mend this, and changed nothing";
}

console.log(`Task ${process.env.HANK_TASK_ID}: ${perform(read(0))}.`);
