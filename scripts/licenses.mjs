// Completes dist/licenses.txt. ncc lists only the packages that the main bundle imports as modules.
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { buildSync } from "esbuild";

const NOTICES = "dist/licenses.txt";
const read = (path) => readFileSync(path, "utf8");
const { packages } = JSON.parse(read("package-lock.json"));
const namedIn = (path) =>
  read(path)
    .split("\n")
    .filter((line) => `node_modules/${line}` in packages);
const withDependencies = (name) => [
  name,
  ...Object.keys(packages[`node_modules/${name}`].dependencies ?? {}).flatMap(withDependencies),
];

function inReportPage() {
  const entryPoints = ["src/report/html/browser/main.ts"];
  const { metafile } = buildSync({ entryPoints, bundle: true, write: false, metafile: true });
  return Object.keys(metafile.inputs).flatMap((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []);
}

function notice(name) {
  const dir = `node_modules/${name}`;
  const file = readdirSync(dir).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} is bundled, and has no licence file`);
  return `\n\n${name}\n${packages[dir].license}\n${read(`${dir}/${file}`)}`;
}

const unseen = new Set([
  ...namedIn("dist/sentinel-worker/licenses.txt"),
  ...readdirSync("dist/libraries", { recursive: true })
    .filter((path) => path.endsWith("licenses.txt"))
    .flatMap((path) => namedIn(`dist/libraries/${path}`)),
  ...inReportPage(),
  // The generators turn these into source: the price table, and the schema validators.
  "@pydantic/genai-prices",
  "ajv",
  // It is published with its dependencies built in.
  ...withDependencies("tar"),
]);
for (const name of namedIn(NOTICES)) unseen.delete(name);
appendFileSync(NOTICES, [...unseen].sort().map(notice).join(""));
