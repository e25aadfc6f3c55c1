// A model for pr-review, and for a one-session review to compare it with. It is plain JavaScript so that benchmarks can
// import it. Both open the changed files, search for the changed names, and never word anything the same way twice.

const DATA = "read_only_data_source";
/** An added line that ends this way is an error. */
const FAULT = / \/\/ BUG$/;

const write = (path, value) => ({ write: { path, content: JSON.stringify(value) } });
const withoutLineNumbers = (text) => text.replace(/^ *\d+[\t→]/gm, "");

function lookAround(paths, changedLines) {
  const names = changedLines.flatMap((text) => /function (\w+)/.exec(text)?.[1] ?? []);
  const search = { pattern: `\\b(${[...new Set(names)].join("|")})\\b`, path: DATA, output_mode: "content" };
  const reads = [...new Set(paths)].map((path) => ({ name: "Read", input: { file_path: `${DATA}/${path}` } }));
  return { tools: [...reads, ...(names.length > 0 ? [{ name: "Grep", input: search }] : [])] };
}

function findingAt(path, line, text, wording) {
  const suggestion = text.replace(FAULT, "");
  return { path, line, severity: "error", message: `This goes wrong, in wording ${wording}.`, suggestion };
}

function review({ prompt, index }) {
  const [paths, changed, findings, earlier] = [[], [], [], []];
  const isFollowUp = /^\*/m.test(prompt);
  let last;
  for (const row of prompt.split("\n")) {
    const [, path] = /^(?:FILE|AROUND) "(.*?)"/.exec(row) ?? [];
    const [, star, line, mark, text] = /^(\*?) *(\d*)([-+~ ]) (.*)$/.exec(row) ?? [];
    const [, label, id] = /^(CHECK|OPEN) (\w+) /.exec(row) ?? [];
    if (path) paths.push(path);
    if (mark && paths.length > 0) last = { line: Number(line), text };
    if (mark && paths.length > 0 && (isFollowUp ? star : mark !== " ")) {
      changed.push(text);
      if (mark === "+" && FAULT.test(text)) findings.push(findingAt(paths.at(-1), last.line, text, index));
    }
    if (label !== "CHECK") continue;
    // An earlier finding follows its line.
    if (findings.at(-1)?.line === last.line) findings.pop();
    const [status, message] = FAULT.test(last.text) ? ["open", "It is still there"] : ["fixed", "It is mended"];
    earlier.push({ id, status, message: `${message}, in wording ${index}.` });
  }
  const summary = /^SUMMARY/m.test(prompt) ? `The change adds sums, in wording ${index}.` : undefined;
  return [lookAround(paths, changed), write(/`(\S+\.json)`/.exec(prompt)[1], { summary, findings, earlier })];
}

/** A reply is right if it says "on purpose". */
function secondOpinion({ prompt, index }) {
  const points = JSON.parse(/^\[$.*^\]$/ms.exec(prompt)[0]);
  const verdicts = points.map(({ id, task, path, line, code, replies }) => {
    if (task === "answer" && replies.at(-1).text.includes("on purpose"))
      return { id, status: "withdrawn", message: `You are right, in wording ${index}.` };
    if (task === "answer") return { id, status: path && "open", message: `Here is why, in wording ${index}.` };
    const stands = code.some((text) => text.startsWith(`${line} `) && FAULT.test(text));
    return { id, status: stands ? "open" : "fixed", message: `I have looked, in wording ${index}.` };
  });
  const paths = points.flatMap(({ path }) => path ?? []);
  return [...(paths.length > 0 ? [lookAround(paths, [])] : []), write("opinion.json", verdicts)];
}

function wholeDiff({ toolResults: [diff = ""], index }) {
  const [paths, changed, findings] = [[], [], []];
  let line;
  for (const row of withoutLineNumbers(diff).split("\n")) {
    if (row.startsWith("+++ b/")) paths.push(row.slice(6));
    else if (row.startsWith("@@")) line = Number(/\+(\d+)/.exec(row)[1]);
    else if (!row.startsWith("--- ")) {
      if (/^[-+]/.test(row)) changed.push(row);
      if (row.startsWith("+") && FAULT.test(row)) findings.push(findingAt(paths.at(-1), line, row.slice(1), index));
      if (!row.startsWith("-")) line++;
    }
  }
  const read = { tools: [{ name: "Read", input: { file_path: "pull-request/diff.patch" } }] };
  return [read, lookAround(paths, changed), write("findings.json", findings)];
}

export function codonOf({ prompt }) {
  if (prompt.includes("Review the attached batch")) return "review";
  return prompt.includes("`points.json`") ? "second-opinion" : "whole";
}

/** `finished` gets each codon whose last call reached the model, as it does for any codon that is paid for at all. */
export function scriptedReviewer(finished = []) {
  return (request) => {
    const codon = codonOf(request);
    const reply = { review, "second-opinion": secondOpinion, whole: wholeDiff }[codon](request)[request.step];
    if (!reply) finished.push(codon);
    return reply ?? "Done.";
  };
}
