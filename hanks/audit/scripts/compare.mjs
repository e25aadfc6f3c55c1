// Sorts today's problems into the known and the new. A model words the same problem differently each time, so a problem is
// known by its file and the text of its line.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";

const DATA = "read_only_data_source";
const PROBLEMS = `problems/${DATA}`;

const readJson = (file) => JSON.parse(readFileSync(file, "utf8").replace(/^\uFEFF/, ""));
const writeJson = (file, value) => writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`);
const squeezed = (text) => text.replace(/\s+/g, " ").trim();
const nameOf = ({ file, text }) => JSON.stringify([file, text]);

function problemsIn(file) {
  const lines = readFileSync(`${DATA}/${file}`, "utf8").split("\n").map(squeezed);
  return readJson(`${PROBLEMS}/${file}.json`).map(({ quote, problem }) => {
    const wanted = squeezed(quote.trim().split("\n")[0]);
    const index = lines.findIndex((line) => line.includes(wanted));
    return { file, text: lines[index] ?? wanted, place: index < 0 ? file : `${file}:${index + 1}`, problem };
  });
}

if (!existsSync(PROBLEMS)) {
  console.error(`No file matches "${process.env.HANK_PARAM_FILES}". Set the parameter "files" to a glob in the data.`);
  process.exit(1);
}
const files = readdirSync(PROBLEMS, { recursive: true })
  .map((path) => path.replace(/\.json$/, ""))
  .filter((file) => statSync(`${PROBLEMS}/${file}.json`, { throwIfNoEntry: false })?.isFile());
const today = [...new Set(files)].sort().flatMap(problemsIn);
const last = existsSync("previous/known.json") ? readJson("previous/known.json") : { reports: 0, problems: [] };
const known = new Set(last.problems.map(nameOf));
const fresh = today.filter((problem) => !known.has(nameOf(problem)));

const title = `${fresh.length || "No"} new ${fresh.length === 1 ? "problem" : "problems"} in the audit`;
const body = [
  ...fresh.map(({ place, problem }) => `- \`${place}\`: ${squeezed(problem)}`),
  `\nProblems that were reported before and still stand: ${today.length - fresh.length}.`,
].join("\n");
// A run that is reused has the same key, and opens no second issue. The count gives a new one to a problem that comes back.
const reports = last.reports + (fresh.length > 0 ? 1 : 0);
const key = `${reports}-${createHash("sha256").update(fresh.map(nameOf).join()).digest("hex").slice(0, 12)}`;

writeJson("known.json", { reports, problems: today.map(({ file, text }) => ({ file, text })) });
writeJson("posts.json", fresh.length > 0 ? [{ issue: { key, title, body } }] : []);
writeFileSync("new.md", `# ${title}\n\n${body.trim()}\n`);
