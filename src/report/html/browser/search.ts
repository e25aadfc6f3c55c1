import { counted } from "../../../base/format.js";
import type { PageCodon } from "../model.js";
import { report } from "./data.js";
import { textsOfDiff } from "./diff.js";
import { type DomChild, empty, h, paged } from "./dom.js";
import { textsOfFile } from "./file.js";
import { textsOfReview } from "./findings.js";
import { shownText } from "./markdown.js";
import { patternFor } from "./query.js";
import { href, type Route } from "./route.js";
import { problem, sentence, wordsOf } from "./sentence.js";
import { textsOfEntry } from "./transcript.js";

/** A page, or a part of one, with the texts that it can show. */
interface SearchSource {
  where: string;
  what: string;
  texts: (string | undefined)[];
  route: Route;
}

const CONTEXT = 70;

const said = (text = ""): string => wordsOf(sentence(text));

let sources: SearchSource[] | undefined;

function inCodon(codon: PageCodon): SearchSource[] {
  const { id, name, description, status, facts, problems, finalMessage, tasks, resets, notes, diff, patch } = codon;
  const source = (what: string, texts: SearchSource["texts"], route: Route = {}): SearchSource => ({
    where: id,
    what,
    texts,
    route: { page: "codon", id, ...route },
  });
  return [
    source("codon", [
      ...[id, name, status, said(description)],
      ...facts.map((fact) => said(fact.join(" "))),
      ...problems.map(problem).map(wordsOf),
      ...(finalMessage ? [shownText(finalMessage), finalMessage.text] : []),
      ...tasks.map((task) => `${task.id} ${said(task.title)}`),
      ...resets.map(({ text }) => `Context ${text}`),
      ...notes.flatMap((note) => [`${note.sentinelId} ${shownText(note)}`, note.text]),
    ]),
    ...codon.handoffs.map((file) => source(file.path, textsOfFile(file), { path: file.path })),
    source("transcript", codon.transcript.flatMap(textsOfEntry), { tab: "transcript" }),
    source("diff", [diff, patch].flatMap(textsOfDiff), { tab: "diff" }),
  ];
}

function everything(): SearchSource[] {
  const { outcome, facts, figures, history, concerns, review, description } = report;
  const overview = [
    ...[outcome.title, wordsOf(problem(outcome.cause ?? "")), ...facts],
    ...[outcome.remedy, description, ...history].map(said),
    ...figures.map(({ label, value }) => `${label} ${value}`),
    ...concerns.map(({ text }) => wordsOf(problem(text))),
    ...report.posts.map(({ words, name }) => `${words} ${name}`),
  ];
  const all: SearchSource[] = [
    { where: "overview", what: "run", texts: overview, route: {} },
    { where: "overview", what: "findings", texts: review ? textsOfReview(review) : [], route: {} },
    ...report.codons.flatMap(inCodon),
    ...report.archive.files.map((file): SearchSource => {
      const route: Route = { page: "archive", path: file.path };
      return { where: "archive", what: file.path, texts: textsOfFile(file), route };
    }),
  ];
  // A diff mostly repeats a handoff, so diffs come last.
  const isDiff = ({ route }: SearchSource): number => Number(route.tab === "diff");
  return all.sort((a, b) => isDiff(a) - isDiff(b));
}

export function searchPage({ q = "" }: Route): DomChild {
  const pattern = patternFor(q);
  if (!pattern) {
    return [h("h1", {}, "Search"), empty("Type to search the codons, handoffs, transcripts, diffs and archive.")];
  }
  sources ??= everything();
  const hits = sources.flatMap((source) => {
    const match = pattern.exec(source.texts.find((text) => text && pattern.test(text)) ?? "");
    return match ? { ...source, match } : [];
  });
  const list = h("div", { class: "card hits" });
  const more = paged(list, hits, 100, ({ where, what, route, match }) =>
    h(
      "a",
      { href: href({ ...route, q: q.trim() }) },
      h("span", { class: "id" }, where),
      h("span", { class: "tag" }, what),
      h("p", {}, excerpt(match)),
    ),
  );
  return [
    h("h1", { "aria-live": "polite" }, `${counted(hits.length, "place")} with “${q.trim()}”`),
    hits.length > 0 && list,
    more,
  ];
}

function excerpt({ input, index, 0: found }: RegExpExecArray): DomChild {
  const [start, end] = [Math.max(0, index - CONTEXT), index + found.length];
  const rest = input.slice(end, end + CONTEXT * 2);
  return [
    start > 0 && "…",
    input.slice(start, index),
    h("mark", {}, found),
    rest,
    end + rest.length < input.length && "…",
  ];
}
