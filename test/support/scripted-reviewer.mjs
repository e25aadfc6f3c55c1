// A model for pr-review that opens what the prompts name. It is plain JavaScript so that benchmarks can import it.

const DATA = "read_only_data_source";

const read = (paths) => ({ tools: paths.map((file_path) => ({ name: "Read", input: { file_path } })) });
const write = (path, value) => ({
  write: { path, content: typeof value === "string" ? value : JSON.stringify(value) },
});
const withoutLineNumbers = (text) => text.replace(/^ *\d+[\t→]/gm, "");

/** Like a real model, it never words anything the same way twice. */
function survey({ index }) {
  return [
    read(["changed-files.txt", "pull-request/meta.json", "github/issue.md"]),
    write("overview.md", `Overview, wording ${index}.`),
  ];
}

/** An added line that ends in `// BUG` is an error, and so is the import of a file that says `BROKEN`. It opens both. */
function review({ toolResults, index }) {
  const batch = withoutLineNumbers(toolResults.find((text) => text.includes(' FILE "')) ?? "");
  const [covered, findings, opened] = [[], [], new Set(["README.md"])];
  for (const [, at, text] of batch.matchAll(/^ *(\d+) (.*)$/gm)) {
    const [, path] = /^FILE "(.*?)"/.exec(text) ?? [];
    const [, imported] = /^\+import "\.\/(.*)"/.exec(text) ?? [];
    if (path) covered.push(path);
    if (imported) opened.add(imported);
    if (imported && toolResults.some((result) => result.includes("BROKEN"))) {
      findings.push({ path: covered.at(-1), at: Number(at), severity: "error", message: "That file is broken." });
    }
    if (!/^\+.*\/\/ BUG$/.test(text)) continue;
    const suggestion = text.slice(1).replace(" // BUG", "");
    findings.push({ path: covered.at(-1), at: Number(at), severity: "error", message: `Wrong ${index}.`, suggestion });
    opened.add(covered.at(-1));
  }
  return [
    read(["batch.txt", ...["AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md"].map((name) => `${DATA}/${name}`)]),
    read([...opened].map((path) => `${DATA}/${path}`)),
    write("batch-review.json", { covered, findings }),
  ];
}

/** It reads the dismissals and then ignores them, as a model may. */
function synthesise({ toolResults, index }) {
  const [candidates = "{}"] = /^\{$.*^\}$/ms.exec(withoutLineNumbers(toolResults.find(isCandidates) ?? "")) ?? [];
  const findings = (JSON.parse(candidates).findings ?? []).map(({ code, ...finding }) => finding);
  return [
    read(["overview.md", "candidates.json", "github/dismissed.md", "github/thread.md"]),
    read([...new Set(["README.md", ...findings.map(({ path }) => path)])].map((path) => `${DATA}/${path}`)),
    write("findings.json", findings),
    write("review.md", `Review, wording ${index}.`),
  ];
}

const isCandidates = (text) => text.includes('"changedFiles"');

export function codonOf({ prompt }) {
  if (prompt.includes("Write `overview.md`")) return "survey";
  return prompt.includes("Review the part of a pull request") ? "review" : "synthesise";
}

/** `finished` gets each codon whose last call reached the model, as it does for any codon that is paid for at all. */
export function scriptedReviewer(finished = []) {
  return (request) => {
    const codon = codonOf(request);
    const reply = { survey, review, synthesise }[codon](request)[request.step];
    if (!reply) finished.push(codon);
    return reply ?? "Done.";
  };
}
