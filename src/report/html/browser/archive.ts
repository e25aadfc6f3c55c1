import { counted } from "../../../base/format.js";
import { groupBy } from "../../../base/group-by.js";
import type { ArchivedFile } from "../model.js";
import { contentOf, report } from "./data.js";
import { comparison } from "./diff.js";
import { type DomChild, empty, h, lazyFold, paged, replace } from "./dom.js";
import { fileBody, fileTitle } from "./file.js";
import { href, type Route } from "./route.js";
import { codonLink } from "./status.js";
import { control, rename } from "./visit.js";

const ENTRIES_AT_FIRST = 200;
const OPEN_UP_TO = 30;
const byPath = new Intl.Collator("en", { numeric: true });
// In the tree's order: a directory's files stay together whatever its neighbours are called.
const sortKey = ({ path }: ArchivedFile): string => path.replaceAll("/", "\t");
const files = report.archive.files.toSorted((a, b) => byPath.compare(sortKey(a), sortKey(b)));

function indexOf({ path }: Route): number {
  return path === undefined ? 0 : files.findIndex((file) => file.path === path);
}

export function neighbourOfFile(route: Route, step: number): ArchivedFile | undefined {
  return files[indexOf(route) + step];
}

export function archivePage(route: Route): DomChild {
  const { unlisted } = report.archive;
  const count =
    counted(files.length + unlisted, "file") + (unlisted > 0 ? `, of which ${unlisted} are not listed here` : "");
  const title = h(
    "header",
    { class: "title" },
    h("h1", {}, "Archive"),
    h("p", { class: "facts" }, `rigArchive/ holds ${count}.`),
  );
  const selected = files[indexOf(route)];
  if (!selected) return [title, empty(files.length > 0 ? "This report has no such file." : "Nothing was archived.")];
  const tree = h("nav", { class: "card tree", "aria-label": "Archived files" }, branch(files, 0, selected));
  return [title, h("div", { class: "split" }, tree, viewer(selected, route))];
}

/** The entries of one directory. `members` are the files below it, and `depth` is how many parts its path has. */
function branch(members: ArchivedFile[], depth: number, selected: ArchivedFile): DomChild {
  const entries = [...groupBy(members, ({ path }) => path.split("/")[depth] ?? "")];
  const list = h("ul");
  const size = Math.max(ENTRIES_AT_FIRST, entries.findIndex(([, below]) => below.includes(selected)) + 20);
  const more = paged(list, entries, size, ([name, below]) => {
    const holdsSelected = below.includes(selected);
    const path = below[0].path;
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

function viewer(file: ArchivedFile, route: Route): HTMLElement {
  return h(
    "section",
    { class: route.path === undefined ? "card" : "card wanted" },
    h("h2", {}, fileTitle(file)),
    file.codonId !== undefined && h("p", { class: "compare" }, "Archived by ", codonLink(file.codonId)),
    versionsView(file, route) ?? fileBody(file),
  );
}

/** A file that other iterations have too. It opens as a diff against the one before it, if it was made from that one. */
function versionsView(file: ArchivedFile, route: Route): DomChild {
  const { version } = file;
  const versions = files.filter((each) => each.version?.of === version?.of && contentOf(each)?.text !== undefined);
  const place = versions.indexOf(file);
  if (!version || place < 0 || versions.length < 2) return undefined;

  const usual = version.isIndependent || route.q ? undefined : versions[place - 1];
  const chosen = control(route.with ?? usual?.path ?? "");
  const option = ({ path, version }: ArchivedFile): DomChild =>
    path !== file.path && h("option", { value: path, selected: path === chosen.value }, version?.label);
  const select = h("select", {}, h("option", { value: "" }, "nothing"), versions.map(option));
  const body = h("div");
  const show = (): void => {
    const pair = versions.filter(({ path }) => path === select.value || path === file.path);
    const [older, newer] = pair.map((each) => ({ label: each.version?.label ?? "", content: contentOf(each) }));
    chosen.value = select.value;
    replace(
      body,
      chosen.build(select.value, () => (older && newer ? comparison(older, newer) : fileBody(file))),
    );
  };
  select.addEventListener("change", () => {
    rename(href({ page: "archive", path: file.path, with: select.value }));
    show();
  });
  show();
  return [h("label", { class: "compare" }, "Compare with ", select), body];
}
