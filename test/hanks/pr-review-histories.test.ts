// Cheaper must not mean blinder. The reviewer here knows every fault, but reports one only when a new line gives it away.
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Files, startReviews } from "./planned-review.js";

/** A line is in the base, in the head commit, or in both. So is a file, under a name in each. */
interface Line {
  text: string;
  side: "base" | "head" | "both";
}
interface File {
  base?: string;
  head?: string;
  lines: Line[];
}

const NAMES = ["alpha", "beta", "gamma", "delta"];
const definition = (name: string, arity: number) => `export function ${name}(${"a".repeat(arity)}) {}`;
const call = (name: string, arity: number, id: number) => `${name}(${"a".repeat(arity)}); // ${id}`;
const CALL_OR_DEFINITION = new RegExp(`^(export function )?(${NAMES.join("|")})\\((a*)\\)`);

function startingFiles(): File[] {
  return [...NAMES, "main", "other"].map((name, index) => {
    const filler = (from: number) => Array.from({ length: 8 }, (_, n) => `// ${name} ${from + n}`);
    const own = NAMES.includes(name) ? [definition(name, 1)] : [call(NAMES[index % 2], 1, index)];
    const path = `dir${index % 2}/file${index}.js`;
    return {
      base: path,
      head: path,
      lines: [...filler(0), ...own, ...filler(8)].map((text) => ({ text, side: "both" })),
    };
  });
}

const linesOf = (file: File, side: "base" | "head") =>
  file[side] ? file.lines.filter((line) => line.side === side || line.side === "both") : [];
const treeOf = (files: File[], side: "base" | "head"): Files =>
  Object.fromEntries(
    files.flatMap((file) =>
      file[side]
        ? [
            [
              file[side],
              linesOf(file, side)
                .map(({ text }) => `${text}\n`)
                .join(""),
            ],
          ]
        : [],
    ),
  );

/** Each fault, with the word by which a new line gives it away. */
function faultsIn(files: File[]) {
  const lines = files.flatMap((file) =>
    linesOf(file, "head").map(({ text, side }, index, all) => {
      const [, defines, name, args] = CALL_OR_DEFINITION.exec(text) ?? [];
      return {
        path: file.head,
        line: index + 1,
        text,
        isAdded: side === "head",
        above: all[index - 1]?.text,
        defines,
        name,
        args,
      };
    }),
  );
  return lines.flatMap(({ path, line, text, isAdded, above, defines, name, args }) => {
    const fault = (clue: string, message: string) => ({ path, line, severity: "error", message, clue });
    const [, kind, id] = /^(slip|spend)(\d+)/.exec(text) ?? [];
    const others = lines.filter((other) => other.name === name && Boolean(other.defines) !== Boolean(defines));
    if (!isAdded) return [];
    if (kind === "slip") return fault(`slip${id}`, `Slip ${id}.`);
    if (kind === "spend")
      return above === `guard(spend${id});` ? [] : fault(`spend${id}`, `Spending ${id} has no guard.`);
    if (defines)
      return others.some((other) => other.args !== args) ? fault(name, `A caller of \`${name}\` breaks.`) : [];
    const fits = others.length > 0 && others.every((other) => other.args === args);
    return name && !fits ? fault(name, `Call ${text.split("// ")[1]} does not fit \`${name}\`.`) : [];
  });
}

/** `seen` gets the new lines. It says nothing of a finding that it is not asked about. */
function reviewerOf(files: File[], seen = new Set<string>()) {
  const faults = faultsIn(files);
  return (batch: string) => {
    const rows = batch.split("\n");
    const isFollowUp = rows.some((row) => row.startsWith("*"));
    const news = rows.filter(
      (row) => /^(\*|@@ A passage is gone)/.test(row) || (!isFollowUp && /^ *\d*[-+] /.test(row)),
    );
    for (const row of news) seen.add(row.replace(/^[* \d]*\+ /, ""));
    const listed = [...batch.matchAll(/^(CHECK|OPEN) (\w+) \(\w+, "(.*)" line \d+\): "(.*)"$/gm)];
    const isListed = (fault, [, , , path, message]) => fault.path === path && fault.message === message;
    const isShown = ({ clue }) => news.some((row) => new RegExp(`\\b${clue}\\b`).test(row));
    return {
      findings: faults.filter((fault) => isShown(fault) && !listed.some((entry) => isListed(fault, entry))),
      earlier: listed
        .filter(([, label]) => label === "CHECK")
        .map((entry) => ({
          id: entry[2],
          status: faults.some((one) => isListed(one, entry)) ? "open" : "fixed",
          message: "Seen.",
        })),
    };
  };
}

type Edit = (files: File[], pick: <T>(items: T[]) => T | undefined, id: number) => void;

/** Not between a guard and its spending, which only the removal of the guard parts. */
function insert(files: File[], pick, side: Line["side"], ...texts: string[]) {
  const { lines } = pick(files.filter(({ base, head }) => head && (base || side === "head"))) ?? { lines: [] };
  const at = pick([...lines.keys()].filter((index) => !lines[index].text.startsWith("spend"))) ?? 0;
  lines.splice(at, 0, ...texts.map((text) => ({ text, side })));
}

const allLines = (files: File[]) =>
  files.flatMap((file) => (file.head ? file.lines.map((line) => ({ file, line })) : []));

function take(files: File[], pick, wanted: (line: Line) => boolean, ...replacements: ((line: Line) => Line)[]) {
  const { file, line } = pick(allLines(files).filter(({ line }) => wanted(line))) ?? {};
  file?.lines.splice(file.lines.indexOf(line), 1, ...replacements.map((replace) => replace(line)));
}

const isCode = (side: Line["side"]) => (line: Line) => line.side === side && CALL_OR_DEFINITION.test(line.text);
const otherArity = (text: string) => text.replace(/\((a*)\)/, (_, args) => (args === "a" ? "(aa)" : "(a)"));

const EDITS: Record<string, Edit> = {
  "add a slip": (files, pick, id) => insert(files, pick, "head", `slip${id}();`),
  "add a guarded line": (files, pick, id) => insert(files, pick, "head", `guard(spend${id});`, `spend${id}();`),
  "add a call": (files, pick, id) => insert(files, pick, "head", call(pick(NAMES), pick([1, 2]), id)),
  "add enough for another batch": (files, pick, id) =>
    insert(files, pick, "head", ...[1, 2, 3].map((n) => `// ${id}.${n} ${"-".repeat(9000)}`)),
  "add a file": (files, _, id) =>
    void files.push({
      head: `new${id}.js`,
      lines: [`// new ${id}`, `slip${id}();`].map((text) => ({ text, side: "head" })),
    }),
  "take back a line": (files, pick) => take(files, pick, ({ side }) => side === "head"),
  "take back a guard": (files, pick) => take(files, pick, ({ text }) => text.startsWith("guard")),
  "remove a line": (files, pick) => take(files, pick, isCode("both"), (line) => ({ ...line, side: "base" })),
  "change a signature or a call": (files, pick) =>
    take(
      files,
      pick,
      isCode("both"),
      (line) => ({ ...line, side: "base" }),
      ({ text }) => ({ text: otherArity(text), side: "head" }),
    ),
  "rename a file": (files, pick, id) =>
    Object.assign(pick(files.filter(({ head }) => head)) ?? {}, { head: `moved${id}.js` }),
  "delete a file": (files, pick) => Object.assign(pick(files) ?? {}, { head: undefined }),
  "revert a file": (files, pick) => {
    const file = pick(files.filter(({ lines }) => lines.some(({ side }) => side !== "both")));
    if (file)
      Object.assign(file, {
        head: file.base,
        lines: linesOf(file, "base").map(({ text }) => ({ text, side: "both" })),
      });
  },
  "merge a new caller": (files, pick, id) => insert(files, pick, "both", call(pick(NAMES), pick([1, 2]), id)),
  "merge a new file with a caller": (files, pick, id) =>
    void files.push({
      base: `base${id}.js`,
      head: `base${id}.js`,
      lines: [{ text: call(pick(NAMES), 1, id), side: "both" }],
    }),
  "merge another signature or call": (files, pick) =>
    take(files, pick, isCode("both"), (line) => ({ ...line, text: otherArity(line.text) })),
  "merge a removal": (files, pick) => take(files, pick, isCode("both")),
  "rebase on a comment": (files, pick, id) => insert(files, pick, "both", `// base ${id}`),
  "rebase on a part of the change": (files, pick) => {
    const inBase = files.filter(({ base }) => base);
    take(
      inBase,
      pick,
      ({ side, text }) => side === "head" && text.startsWith("slip"),
      (line) => ({ ...line, side: "both" }),
    );
  },
};

const push = fc.record({
  edits: fc.array(
    fc.tuple(fc.constantFrom(...Object.keys(EDITS)), fc.array(fc.nat(99), { minLength: 4, maxLength: 4 })),
    {
      minLength: 1,
      maxLength: 5,
    },
  ),
  /** A force-push goes back to an earlier commit, and to its base. */
  backTo: fc.oneof({ weight: 5, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: fc.nat(9) }),
  run: fc.constantFrom("whole", "whole", "whole", "cancelled", "first batch fails", "later batches fail"),
});

/** A finding stays on its line where that is unchanged, which only a slip is sure to be. */
const comparable = (findings) =>
  [
    ...new Set(
      findings.map(({ path, line, message }) => `${message} ${path}${message.startsWith("Slip") ? `:${line}` : ""}`),
    ),
  ].sort();

test("after any history of pushes, the findings are those of a whole review of the last commit", {
  timeout: 3_600_000,
}, () => {
  const property = fc.property(fc.array(push, { minLength: 4, maxLength: 7 }), (pushes) => {
    const reviewPush = startReviews();
    const [commits, seen] = [[startingFiles()], new Set<string>()];
    let id = 100;
    const treesOf = (files: File[]) => ({ base: treeOf(files, "base"), head: treeOf(files, "head") });

    for (const [index, { edits, backTo, run: planned }] of pushes.entries()) {
      const files = structuredClone(commits.at(backTo === undefined ? -1 : backTo % commits.length));
      for (const [name, choices] of edits) {
        const left = [...choices];
        EDITS[name](files, (items) => items[left.pop() % items.length], id++);
      }
      commits.push(files);
      const run = index === pushes.length - 1 ? "whole" : planned;
      const isCancelled = run === "cancelled";
      const reviewer = reviewerOf(files, isCancelled ? undefined : seen);
      const fails = (batch: string) =>
        run === (batch.startsWith("SUMMARY") ? "first batch fails" : "later batches fail");
      const review = (batch: string) => (fails(batch) ? undefined : reviewer(batch));

      const { findings, unreviewed, batches } = reviewPush({ ...treesOf(files), review, isCancelled });

      if (isCancelled) continue;
      const unseen = allLines(files).filter(({ line }) => line.side === "head" && !seen.has(line.text));
      expect(unreviewed).toEqual(expect.arrayContaining(unseen.map(({ file }) => file.head)));
      if (unreviewed.length === 0)
        expect(comparable(findings)).toEqual(expect.arrayContaining(comparable(faultsIn(files))));
      if (!batches.some(fails)) expect([comparable(findings), unreviewed]).toEqual([comparable(faultsIn(files)), []]);
    }

    const last = { ...treesOf(commits.at(-1)), review: reviewerOf(commits.at(-1)) };
    const again = reviewPush(last);
    expect(again.batches).toEqual([]);
    expect(comparable(again.findings)).toEqual(comparable(startReviews()(last).findings));
  });

  fc.assert(property, { seed: 1, numRuns: process.env.HANK_TEST_MODE === "full" ? 150 : 15 });
});
