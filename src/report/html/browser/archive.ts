import { counted } from "../../../format.js";
import type { FileRef } from "../model.js";
import { contentOf, report } from "./data.js";
import { textDiff } from "./diff.js";
import { type Child, card, empty, h, lazyFold, paged, replace } from "./dom.js";
import { fileBody, fileTitle } from "./file.js";
import { href, type Route } from "./route.js";

const ENTRIES_AT_FIRST = 200;
const OPEN_UP_TO = 30;
const byPath = new Intl.Collator("en", { numeric: true });
const files = report.archive.files.toSorted((a, b) => byPath.compare(a.path, b.path));

export function archivePage({ path, tab }: Route): Child {
  const { unlisted } = report.archive;
  const count =
    counted(files.length + unlisted, "file") + (unlisted > 0 ? `, of which ${unlisted} are not listed here` : "");
  const title = h(
    "header",
    { class: "title" },
    h("h1", {}, "Archive"),
    h("p", { class: "facts" }, `rigArchive/ holds ${count}.`),
  );
  const selected = files.find((file) => file.path === path) ?? files[0];
  if (!selected) return [title, empty("Nothing was archived.")];
  const tree = h("nav", { class: "card tree", "aria-label": "Archived files" }, branch(files, 0, selected));
  return [title, h("div", { class: "split" }, tree, viewer(selected, tab !== "file"))];
}

/** The entries of one directory. `members` are the files below it, and `depth` is how many parts its path has. */
function branch(members: FileRef[], depth: number, selected: FileRef): Child {
  const groups = new Map<string, FileRef[]>();
  for (const file of members) {
    const name = file.path.split("/")[depth] ?? "";
    if (!groups.get(name)?.push(file)) groups.set(name, [file]);
  }
  const entries = [...groups];
  const list = h("ul");
  const size = Math.max(ENTRIES_AT_FIRST, entries.findIndex(([, below]) => below.includes(selected)) + 20);
  const more = paged(list, entries, size, ([name, below]) => {
    const holdsSelected = below.includes(selected);
    const path = below[0]?.path ?? "";
    if (path.split("/").length === depth + 1) {
      return h(
        "li",
        {},
        h("a", { href: href({ page: "archive", path }), "aria-current": holdsSelected && "page" }, name),
      );
    }
    const open = holdsSelected || files.length <= OPEN_UP_TO || (depth > 0 && entries.length === 1);
    return h(
      "li",
      {},
      lazyFold({ open }, name, () => branch(below, depth + 1, selected)),
    );
  });
  return [list, more];
}

/** `revise-1/edit-1/draft.md` is iteration 1 of `revise/edit/draft.md`. */
function placeOf({ path }: FileRef): { iteration: string; family: string } | undefined {
  const [, loop, iteration, codon, rest] = /^([^/]+)-(\d+)\/([^/]+)-\2\/(.+)$/s.exec(path) ?? [];
  return iteration === undefined ? undefined : { iteration, family: `${loop}/${codon}/${rest}` };
}

/** A file that other iterations have too opens as a diff against the one before it. */
function viewer(file: FileRef, preferDiff: boolean): HTMLElement {
  const family = placeOf(file)?.family;
  const versions = files.filter(
    (each) => family && placeOf(each)?.family === family && contentOf(each)?.text !== undefined,
  );
  if (!versions.includes(file) || versions.length < 2) return card(fileTitle(file), fileBody(file));

  const previous = preferDiff ? versions[versions.indexOf(file) - 1] : undefined;
  const others = versions.filter((each) => each !== file);
  const options = others.map((each) =>
    h("option", { value: each.path, selected: each === previous }, `iteration ${placeOf(each)?.iteration}`),
  );
  const select = h("select", {}, h("option", { value: "" }, "nothing"), options);
  const body = h("div");
  const show = (): void => {
    const other = others.find(({ path }) => path === select.value);
    replace(body, other ? comparison(other, file) : fileBody(file));
  };
  select.addEventListener("change", show);
  show();
  return card(fileTitle(file), h("label", { class: "compare" }, "Compare with ", select), body);
}

function comparison(from: FileRef, to: FileRef): Child {
  const [before, after] = [contentOf(from), contentOf(to)];
  const isCut = before?.cut || after?.cut;
  return [textDiff(before?.text ?? "", after?.text ?? ""), isCut && empty("Only the start of each file was compared.")];
}
