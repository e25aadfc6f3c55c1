import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { UserError } from "../../../src/base/user-error.js";
import { parseChecklist, setBox } from "../../../src/run/tasks/checklist.js";

const parse = (text: string) => parseChecklist(Buffer.from(text), "tasks.md");
const ids = (text: string) => parse(text).map(({ id }) => id);
const ticked = (text: string, id: string, title: string) =>
  Buffer.from(setBox(Buffer.from(text), { id, title }, true, "the task list")).toString();

const LIST = `# Tasks

- [x] 1. Add the schema
- [ ] 2. Write the \`parser\`
  - Keep it pure
  - _Depends on:_ 1
- [ ] 3. Ship it
  _Depends on:_ 1, 2
`;

describe("reading", () => {
  test("a task has its number, title, sub-lines, dependencies and tick", () => {
    expect(parse(LIST)).toEqual([
      { id: "1", title: "Add the schema", text: "- [x] 1. Add the schema", dependsOn: [], ticked: true },
      {
        id: "2",
        title: "Write the parser",
        text: "- [ ] 2. Write the `parser`\n  - Keep it pure\n  - _Depends on:_ 1",
        dependsOn: ["1"],
        ticked: false,
      },
      {
        id: "3",
        title: "Ship it",
        text: "- [ ] 3. Ship it\n  _Depends on:_ 1, 2",
        dependsOn: ["1", "2"],
        ticked: false,
      },
    ]);
  });

  test.each([
    ["CRLF and a BOM", `\ufeff${LIST.replaceAll("\n", "\r\n")}`],
    ["CR alone", LIST.replaceAll("\n", "\r")],
    ["stars", LIST.replaceAll("- ", "* ")],
    ["pluses and a capital X", LIST.replaceAll("- ", "+ ").replace("[x]", "[X]")],
    ["tabs", LIST.replaceAll("  ", "\t")],
    ["no-break spaces", LIST.replaceAll(" ", "\u00a0")],
    ["blank lines", LIST.replaceAll("\n", "\n\n")],
    ["front matter", `---\ntitle: Tasks\n---\n${LIST}`],
    ["numbers as list marks", LIST.replace(/- (\[.\]) (\d)\./g, "$2. $1").replaceAll("  ", "   ")],
    ["1. on every item", LIST.replace(/- (\[.\]) \d\./g, "1. $1").replaceAll("  ", "   ")],
    ["no numbers", LIST.replace(/\] \d\./g, "]")],
    [
      "look-alikes",
      `\`\`\`md\n- [ ] 1. No\n\`\`\`\n<!--\n- [ ] 2. No\n-->\n> - [ ] 3. No\n\n${LIST}\n~~~\n-[ ] No\n~~~`,
    ],
  ])("a list with %s reads like a clean one", (_, text) => {
    const facts = (source: string) => parse(source).map(({ text: _text, ...rest }) => rest);
    expect(facts(text)).toEqual(facts(LIST));
  });

  test.each([
    ["7) Go", "7", "Go"],
    ["2.1 Go", "2.1", "Go"],
    ["T003 Go", "T003", "Go"],
    ["**T3:** Go", "T3", "Go"],
    ["Task 4 — Go", "4", "Go"],
    ["[T5] Go", "T5", "Go"],
    ["API-2: Go", "API-2", "Go"],
    ["3 retries at most", "1", "3 retries at most"],
    ["S3 bucket", "1", "S3 bucket"],
    ["Go <!-- soon -->", "1", "Go <!-- soon -->"],
  ])("%s has the id %s", (line, id, title) => {
    expect(parse(`- [ ] ${line}`)).toMatchObject([{ id, title }]);
  });

  test.each([
    ["**Depends on:** 1 and 2", ["T1", "T2"]],
    ["- *Depends on*: Task 1, task 3.", ["T1", "T3"]],
    ["_Depends on: #1, #2_", ["T1", "T2"]],
    ["(depends on T2)", ["T2"]],
    ["Dependencies: 1–3", ["T1", "T2", "T3"]],
    ["Blocked by: T1 (the schema), T3 (the API)", ["T1", "T3"]],
    ["_Depends on:_ 2 · _Requirements:_ 1.1, 3", ["T2"]],
    ["_Requirements:_ 1.1; _Depends on:_ 2", ["T2"]],
    ["Depends on: none", []],
    ["Depends on: —", []],
    ["Requires: Node 20", []],
    ["Dependencies: base64", []],
    ["Depends on how the parser turns out", []],
    ["```\n  Depends on: 9\n  ```", []],
  ])("the sub-line %j names %j", (line, dependsOn) => {
    expect(parse(`- [ ] T1 A\n- [ ] T2 B\n- [ ] T3 C\n- [ ] T4 D\n  ${line}`)[3]?.dependsOn).toEqual(dependsOn);
  });

  test("a nested checkbox without a number is a step of its task", () => {
    const text = "- [ ] Build\n  - [ ] compiles\n  1. [x] links\n- [ ] Ship";
    expect(ids(text)).toEqual(["1", "2"]);
    expect(parse(text)[0]?.text).toBe("- [ ] Build\n  - [ ] compiles\n  1. [x] links");
  });

  test("numbered subtasks are tasks, which wait for what their parent needs and come before it", () => {
    const tasks = parse(
      "- [ ] 1. A\n- [ ] 2. B\n  - Depends on: 1\n  - [ ] 2.1 C\n  - [ ] 2.2 D\n    - Depends on: 2.1",
    );
    expect(tasks.map(({ id, dependsOn }) => [id, dependsOn])).toEqual([
      ["1", []],
      ["2", ["1", "2.1", "2.2"]],
      ["2.1", ["1"]],
      ["2.2", ["2.1", "1"]],
    ]);
    expect(tasks[3]?.text).toBe("- [ ] 2.2 D\n  - Depends on: 2.1");
  });

  test("checkboxes under plain bullets and headings are tasks", () => {
    expect(ids("## One\n- Back end\n  - [ ] A\n  - [ ] B\n## Two\n- [ ] C")).toEqual(["1", "2", "3"]);
  });

  test("a star after the box makes a task optional, with its subtasks", () => {
    const text =
      "- [ ] 1. A\n  - [ ] 1.1 B\n  - [ ]* 1.2 Test it\n- [ ]\\* 2. C\n  - [ ] 2.1 D\n- [x]* 3. E\n- [ ] *4.* F";
    expect(parse(text).map(({ id, title, optional, ticked }) => [id, title, optional, ticked])).toEqual([
      ["1", "A", undefined, false],
      ["1.1", "B", undefined, false],
      ["1.2", "Test it", true, false],
      ["2", "C", true, false],
      ["2.1", "D", true, false],
      ["3", "E", true, true],
      ["4", "F", undefined, false],
    ]);
    expect(ticked(text, "1.1", "B")).toBe(text.replace("[ ] 1.1", "[x] 1.1"));
  });

  test.each([
    ...["[!]", "[?]", "[>]", "[o]", "[WIP]", "[in progress]", "[🚧]", "**[ ]**", "_[ ]_", "\\[ \\]", "［ ］"].map(
      (mark) => `- ${mark} B`,
    ),
    ...["- ( ) B", "- ⬜ B", "- TODO: B", "- B [ ]", "- T2 [ ] B", "- \u200b[ ] B", "a. [ ] B", "**[ ]** B", "— [ ] B"],
    ...["- Back end: [x] schema [ ] parser", "- Add the [ ] parser", "- **Todo:** B"],
    ...[
      "Back end: [x] schema [ ] parser",
      "**Back end:** [x] a, [ ] b",
      "✅ schema ⬜ parser",
      "- Todo - B",
      "- todo B",
    ],
    ...["- Export [ ] is still to do", "- Export [ ] pending", "- Back end: [x] schema [ ] marks as read"],
    ...["### [ ] B", "| T2 | B | [ ] |", '<input type="checkbox"> B'],
  ])("%j is refused by its line, in the list or apart from it", (line) => {
    for (const gap of ["\n\n\n\n", "\n\n## More\n\n"]) {
      expect(() => parse(`- [ ] A${gap}${line}`)).toThrow(/^tasks.md:5: .* looks like a task/);
    }
  });

  test.each([
    "- [ ] A\n- [later] B",
    "- [ ] A\n- `[ ]` B",
    "- [ ] T1 A\n- T2 B",
    "1. [ ] A\n2. B",
    "- [ ] 1. A\n  - [!] 1.1 B\n  - [ ] 1.2 C",
  ])("an item without a box among tasks is refused: %j", (text) => {
    expect(() => parse(text)).toThrow(/^tasks.md:2: .* looks like a task/);
  });

  test.each([
    "- **[P]**: can run in parallel\n- **[Story]**: its user story\n\n# Tasks\n- [ ] T1 [P] A",
    "- `[ ]` is open\n- [!] = blocked\n\nTick each [ ] as you go.\n\n- [ ] A",
    "- [ ] A\n  - [?] maybe cache it\n  - TODO: ask\n  - [NOTE] small",
    "- [ ] A\n- [The design](design.md)\n- a remark\n- ~~[ ] 2. dropped~~\n- [done] 3. B",
    "- [ ] A\n\n## Sources\n- [1] A paper\n\n> [!NOTE]\n> Keep it small",
  ])("legends, links and remarks are no tasks: %j", (text) => {
    expect(parse(text)).toHaveLength(1);
  });

  test.each([
    ...["2.1 [ ] B", "2.1. [ ] B", "T3 [ ] B", "**2.1** [ ] B", "Task 4: [ ] B", "(b) [ ] B", "ii. [ ] B", "→ [ ] B"],
    ...["Step 2 - [ ] B", "Back end: [ ] add it", "Write the printer [ ]", "**[ ]** B", "a. [ ] B", "2.1 ☐ B"],
  ])("%j is refused by its line, right below a task or apart from it", (line) => {
    for (const above of ["# Tasks\n\n- [ ] 1. A\n", "# Tasks\n- [x] 1. A\n\n", "- [ ] 1. A\n\n## More\n"]) {
      expect(() => parse(`${above}${line}`)).toThrow(/^tasks.md:4: .* looks like a task/);
    }
  });

  test.each(["2.1 [ ] B", "- 2.1 [ ] B", "* T3 [] B"])("%j is refused inside a task too", (line) => {
    expect(() => parse(`- [x] 2. A\n  ${line}`)).toThrow(/^tasks.md:2: .* looks like a task/);
  });

  test.each([
    "## Order\n\nUS2 comes last, depends on US1",
    "## Order\n\n- **US2 (P2)**: Can start after setup - Depends on US1",
    "## Order\n\nThe second is harder; depends on T1.",
    "## Phase 2\n\n**Depends on:** T1, T2",
    "## Packages\n\nRequires: 18",
    "## Packages\n\nDepends on: S3",
    "Ship last, depends on US1",
    "Legend: [ ] open, [x] done",
    "**Status:** ✅ done · ⬜ not started",
    "Status: ✅ done, ⬜ planned",
    "Legend: [x] shipped, [ ] remaining",
    "Tick each box [x] when done, and leave it [ ] otherwise.",
    "Use [x] for done and [ ] for open tasks",
    "Note: [ ] marks an open task",
    "A new task starts with [ ] and a number.",
    "## Notes\n\n- Change [ ] to [x] when a task is done",
    "## Notes\n\n- Todo lists are sorted by date",
    "## Notes\n\n1. Status: [ ] means open",
  ])("prose after the tasks refuses nothing: %j", (prose) => {
    expect(parse(`- [ ] T1 A\n- [ ] T2 B\n\n${prose}`).map(({ dependsOn }) => dependsOn)).toEqual([[], []]);
  });

  test.each([
    ["(depends on US1)", []],
    ["(depends on T1, US1)", ["T1"]],
    ["Uploads - depends on S3", []],
    ["Bump Python - depends on 3.12", []],
    ["(blocked by #412)", []],
    ["Requires: 1.1, 2.3", []],
    ["Requires: 2", []],
    ["Requires: 1", ["T1"]],
    ["Edit compose.yml (`depends_on: db`)", []],
  ])("prose in a task refuses nothing: %j", (line, dependsOn) => {
    expect(parse(`- [ ] T1 A\n- [ ] T2 B\n  ${line}`)[1]?.dependsOn).toEqual(dependsOn);
  });

  test.each([
    ["## One\n1. [ ] A\n2. [ ] B\n## Two\n1. [ ] C\n## Three\n1. [ ] D", ["1", "2", "1b", "1c"]],
    ["- [ ] Set up\n- [ ] 1. A\n- [ ] 2. B\n  Depends on: 1", ["1b", "1", "2"]],
    ["## 🚧 Phase 1\n- [ ] A\n## ⏳ Phase 2\n- [ ] B", ["1", "2"]],
  ])("numbers and marks that the author gave to no task refuse nothing: %j", (text, expected) => {
    expect(ids(text)).toEqual(expected);
    const last = parse(text).at(-1) ?? expect.unreachable();
    expect(parse(ticked(text, last.id, last.title)).at(-1)?.ticked).toBe(true);
  });

  test("a list of a thousand tasks, each waiting for the next, is read", () => {
    const items = Array.from({ length: 999 }, (_, n) => `- [ ] ${n + 1}. Edit \`a_b\`\n  _Depends on:_ ${n + 2}\n`);
    expect(parse(`${items.join("")}- [ ] 1000. Last`)).toHaveLength(1000);
  });

  test.each([
    ["- [ ] A\n  Depends on: 2\n- [ ] B\n  Depends on: 1", "tasks.md:1: task 1 depends on itself: 1 -> 2 -> 1"],
    ["- [ ] A\n- [ ] B\n  Depends on: 7", "tasks.md:3: there is no task 7"],
    ["- [ ] 1. A\n- [ ] T01 B", "tasks.md:2: the task on line 1 is also number T01"],
    ["- [ ] A\n  Depends on: the schema", "tasks.md:2: cannot read"],
    ["- [ ] A\n- [ ] B\n  Depends on:\n  - 1", "tasks.md:3: cannot read"],
    ["- [ ] A\n- [ ] B\n\nDepends on: 1", 'tasks.md:4: "Depends on: 1" belongs to no task'],
    ["- [ ] A\n## Next\nDepends on: 3\n- [ ] B\n- [ ] C", 'tasks.md:3: "Depends on: 3" belongs to no task'],
    ["- [ ] T1 A\n- [ ] T2 B (depends on T10)", "tasks.md:2: there is no task T10"],
    ["- [ ] T001 A\n- [ ] T002 B (depends on T9)", "tasks.md:2: there is no task T9"],
    ["1. [ ] A\n## Two\n1. [ ] B\n2. [ ] C\n   Depends on: 1", "tasks.md:5: several tasks are number 1"],
    ["- [ ] A\n## 🚧 Write B", 'tasks.md:2: "## 🚧 Write B" looks like a task'],
    ["- [ ] A\n- [] B", 'tasks.md:2: "- [] B" looks like a task'],
    ["- [ ] A\n-[ ] B", 'tasks.md:2: "-[ ] B" looks like a task'],
    ["- [ ] A\n\n```\n- [ ] B\n", 'tasks.md:4: "- [ ] B" looks like a task'],
    ["\x1b[32m- [ ] A\x1b[0m\n- [ ] B", 'tasks.md:1: "- [ ] A" looks like a task'],
    ["# Tasks\n- just a note", "tasks.md has no tasks"],
    ["", "tasks.md has no tasks"],
    ["- [ ] A\n".repeat(1001), "tasks.md:1001: a list can have at most 1000 tasks"],
    ["x".repeat(300_000), "over the limit of 256 KiB"],
    [`${"> ".repeat(5000)}x`, "too intricate"],
  ])("a faulty list is refused (%#)", (text, message) => {
    expect(() => parse(text)).toThrow(UserError);
    expect(() => parse(text)).toThrow(message);
  });
});

describe("ticking", () => {
  test("one byte changes whatever the line endings and encoding, and unticking changes it back", () => {
    const tail = fc.uint8Array({ maxLength: 8, min: 0x80 }).map((bytes) => Buffer.from(bytes).toString("latin1"));
    const item = fc.tuple(fc.constantFrom("-", "*", "+"), tail, fc.constantFrom("\n", "\r\n", "\r", "\n\n"));
    fc.assert(
      fc.property(fc.array(item, { minLength: 1, maxLength: 6 }), fc.nat(), (items, pick) => {
        const body = items.map(([mark, rest, end]) => `${mark} [ ] Same [ ] ${rest}${end}`).join("");
        const before = Buffer.from(`\xef\xbb\xbf${body}`, "latin1");
        const index = pick % items.length;
        const task = parseChecklist(before, "tasks.md")[index] ?? expect.unreachable();
        const after = setBox(before, task, true, "tasks.md");
        expect(after.filter((byte, at) => byte !== before[at])).toEqual(Buffer.from("x"));
        expect(parseChecklist(after, "tasks.md").map((each) => each.ticked)).toEqual(items.map((_, n) => n === index));
        expect(setBox(after, task, false, "tasks.md")).toEqual(before);
      }),
      { seed: 7 },
    );
  });

  test.each([
    ["put a task above it", "- [ ] New\n- [ ] A\n- [ ] B", "- [ ] New\n- [ ] A\n- [x] B"],
    ["renumbered it", "- [ ] 2. New\n- [ ] 3. B", "- [ ] 2. New\n- [x] 3. B"],
    ["reworded it", "- [ ] 1. A\n- [ ] 2. Better", "- [ ] 1. A\n- [x] 2. Better"],
    ["added a remark", "- [ ] A\n- [ ] B (done)", "- [ ] A\n- [x] B (done)"],
    ["ticked it itself", "- [ ] A\n- [X] B", "- [ ] A\n- [X] B"],
    ["quoted it", "```\n- [ ] B\n```\n- [ ] A\n- [ ] B", "```\n- [ ] B\n```\n- [ ] A\n- [x] B"],
    ["broke another task", "- [ ] A\n  Depends on: 9\n- [ ] B", "- [ ] A\n  Depends on: 9\n- [x] B"],
  ])("the task is found after an agent %s", (_, edited, expected) => {
    expect(ticked(edited, "2", "B")).toBe(expected);
  });

  test("a task that is gone is an error, although another now has its position", () => {
    expect(() => ticked("- [ ] A\n- [ ] C", "2", "B")).toThrow('Task 2 ("B") is no longer in the task list');
  });
});
