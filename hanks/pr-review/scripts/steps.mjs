// The three scripts of a review. Each returns what it has to say for the log.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readAnswers } from "./answers.mjs";
import { cut, listFiles, quote, visible } from "./batches.mjs";
import { GONE, recordOf } from "./compare.mjs";
import { asJson, readText, write } from "./files.mjs";
import { writeMemory } from "./memory.mjs";
import { watchesOf } from "./names.mjs";
import { findPassages, idOf, withinLimit } from "./passages.mjs";
import { isOpen, planReview } from "./plan.mjs";
import { applyOpinion, keepLocked, matchWithGitHub, pointsOf } from "./points.mjs";
import { reviewOf, standing, summaryOf, unreviewedOf, updatesOf } from "./write-up.mjs";

const LONGEST_QUOTE = 6000;

/** Removes whatever an agent may have put there. */
function replace(root, path, text) {
  rmSync(join(root, path), { recursive: true, force: true });
  if (text !== undefined) write(join(root, path), text);
}

/** Writes `brief.md` and `batches/`. */
export function plan(root, settings) {
  const planned = planReview(root, settings);
  const { batches, mostBatches, meta, isFollowUp } = planned;
  replace(root, "batches");
  mkdirSync(join(root, "batches"));
  for (const { item, text } of batches.slice(0, mostBatches)) write(join(root, item), text);
  replace(root, "changed-files.txt", `${listFiles(planned).join("\n")}\n`);

  const quoted = (heading, text = "") => {
    const lines = cut(text.trim(), LONGEST_QUOTE).split(/\r?\n/);
    return text.trim() ? `${heading}\n${lines.map((line) => `> ${visible(line)}\n`).join("")}` : [];
  };
  const brief = [
    quoted("Title:", meta?.title),
    quoted("Description:", meta?.body),
    quoted("What was asked for, from github/issue.md:", readText(join(root, "github/issue.md"))),
  ];
  replace(root, "brief.md", brief.flat().join("\n") || "The change has no description.\n");

  const past = unreviewedOf(planned, new Set(batches.slice(mostBatches).flatMap(({ shows }) => [...shows])));
  const counts = `Changed files: ${listFiles(planned).length}. Batches${isFollowUp ? " since the last review" : ""}: ${batches.length}.`;
  return past.length === 0 ? counts : `${counts} These will not be reviewed in full: ${past.map(quote).join(", ")}`;
}

function gatherAll(root, settings) {
  const planned = planReview(root, settings);
  const answers = readAnswers(planned);
  const dismissed = matchWithGitHub(planned, answers.findings);
  return { planned, ...answers, points: pointsOf(planned, answers, dismissed) };
}

/** Writes `points.json`, if there is anything for a second opinion. */
export function gather(root, settings) {
  const { points } = gatherAll(root, settings);
  replace(root, "opinion.json");
  replace(root, "points.json", points.length > 0 ? asJson(points.map(({ entry }) => entry)) : undefined);
  return `Points for a second opinion: ${points.length}.`;
}

/** Writes the review, and `memory/` for the next one. */
export function conclude(root, settings) {
  const { planned, findings: all, unread, summary, points } = gatherAll(root, settings);
  const replies = applyOpinion(root, points);
  keepLocked(all);
  // A new finding that the second opinion drops was never made.
  const findings = all.filter((finding) => !finding.isNew || finding.posted || isOpen(finding));
  const [open, unreviewed, opening] = [standing(findings), unreviewedOf(planned, unread), summaryOf(planned, summary)];
  replace(root, "updates.json", asJson(updatesOf(findings, replies, settings.threadsFrom ?? "warning")));
  replace(root, "unreviewed.json", asJson(unreviewed));
  replace(root, "summary.md", `${opening.join("\n\n")}\n`);
  replace(root, "findings.json", asJson(open));
  replace(root, "review.md", `${reviewOf(opening, open, unreviewed).join("\n\n")}\n`);
  remember(planned, findings, unread, summary);
  return `Open findings: ${open.length}. Files not reviewed: ${unreviewed.length}.`;
}

/** What no reviewer answered for is remembered as unread, and so is planned again. */
function remember({ root, data, files, passages, isSearched, branch, prompts }, findings, unread, summary) {
  const isPending = (file) => unread.has(file) || file.rows.some((row) => unread.has(row));
  const records = files.flatMap((file) => (!file.isDropped || isPending(file) ? recordOf(file, unread) : []));
  const rowsOf = new Map(records.map(({ path, rows }) => [path, rows]));
  const kept = findings
    .filter(({ state }) => state !== "fixed")
    .map(({ key, id, state, reason, isTouched, path, line, endLine, severity, message, suggestion }) => {
      const at = rowsOf.get(path)?.findLastIndex(({ mark, number }) => mark !== GONE && number === line) ?? -1;
      const place = { path, line, endLine, at: at < 0 ? undefined : at };
      // If GitHub never heard of a withdrawal, the next run tells it.
      const fate = { state, reason: state === "withdrawn" ? reason : undefined, isTouched: isTouched || undefined };
      return { key, id, ...fate, ...place, severity, message, suggestion };
    });

  const inChange = files.filter(({ isDropped }) => !isDropped);
  const whole = new Set(inChange.flatMap(({ path, isWhole }) => (isWhole ? path : [])));
  const now = findPassages(
    data,
    watchesOf(inChange, kept.filter(isOpen)),
    (path) => isSearched(path) && !whole.has(path),
  );
  const pending = passages.filter((passage) => unread.has(passage));
  const unseen = new Set(pending.filter(({ isGone }) => !isGone).map(idOf));
  const noted = [...now.filter((passage) => !unseen.has(idOf(passage))), ...pending.filter(({ isGone }) => isGone)];
  writeMemory(root, { branch, prompts, summary, findings: kept, ...withinLimit(noted), records });
}
