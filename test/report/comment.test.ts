import fc from "fast-check";
import { expect, test } from "vitest";
import { descendants, parseMarkdown } from "../../src/base/gate/markdown-tree.js";
import { createSecrets } from "../../src/base/gate/secrets.js";
import {
  COMMENT_BYTES,
  renderComment,
  renderSummary,
  renderWaiting,
  SUMMARY_BYTES,
} from "../../src/report/comment/render.js";
import type { View } from "../../src/report/comment/view.js";
import { gatherHandoffs } from "../../src/report/handoffs.js";
import { codon, Journal, loop, sha } from "./journal.js";

const SECRET = "sk-made-up-0123456789";
const REPO = "https://github.test/o/r";
const UNHURRIED = { timeLimitMs: 100_000 };

async function viewOf(journal: Journal, fields: Partial<View> = {}): Promise<View> {
  const { state } = journal;
  const links = {
    run: `${REPO}/actions/runs/1`,
    artifact: `${REPO}/actions/runs/1#artifacts`,
    commit: (id: string) => `${REPO}/commit/${id}`,
    source: (path: string) => `${REPO}/blob/head/${encodeURI(path)}`,
    checkpoint: (id: string) => `${REPO}/commit/${id}`,
    file: (id: string, path: string) => `${REPO}/blob/${id}/${encodeURI(path)}`,
  };
  const files = await gatherHandoffs(journal.store, state);
  return { state, files, links, command: "/hank", notes: [], secrets: createSecrets([SECRET]), ...fields };
}

const commentOn = async (journal: Journal, fields?: Partial<View>) => renderComment(await viewOf(journal, fields));
const single = (files: Record<string, string | Uint8Array>) =>
  commentOn(new Journal([codon("a")]).start().run("a", { files }).end());
const short = (comment = "") => comment.replace(/\(https:[^)]*\)/g, "(url)");

test("a comment leads with the outcome and the final handoff, then what needs a person, then the table", async () => {
  const journal = new Journal([codon("survey"), codon("review", { handoff: "review.md" })]).start();
  journal.run("survey", { files: { "parts.csv": "part,price\nbolt,0.12\n" } });
  journal.run("review", { files: { "a.md": "Aside.", "review.md": "Old." } }).end();
  journal.start({ reused: ["survey"], redo: { codonId: "review", reason: "src/a.ts changed" } });
  journal.begin("review").call("review", 0.25, 90_000).warn("archiveOnSuccess matched nothing", "review");
  journal.finish("review", {
    files: { "a.md": "Aside.", "review.md": "# Verdict\n\nMerge. [UNCERTAIN: no tests\nfor rows[0]]" },
  });
  expect(short(await commentOn(journal.end({ status: "completed" }, 0.25)))).toMatchInlineSnapshot(`
    "## ✅ Demo: Completed

    Commit [\`1f1ebb7\`](url) · 2 codons · 1m 05s · $0.25 · **2 notes to look at below**

    <details open>
    <summary><b><code>review.md</code></b> from <code>review</code></summary>

    ### Verdict

    Merge. \\[UNCERTAIN: no tests
    for rows\\[0]]

    [Open the file](url)

    </details>

    ### Needs a look

    - ⚠️ \`review\`: archiveOnSuccess matched nothing
    - ❓ **Uncertain:** no tests for rows\\[0] (\`review.md\`)

    <details>
    <summary>Codons, checkpoints and reuse</summary>

    ### Codons

    | Codon | Status | Model | Time | Cost | Peak context | Checkpoint |
    | --- | --- | --- | --: | --: | --: | --- |
    | \`survey\` | ♻️ reused · from 2026-03-01 | haiku | ~~3.0s~~ | ~~$0.25~~ |  | [\`9ac2e5b\`](url) |
    | \`review\` | ✅ completed | haiku | 3.0s | $0.25 | 45% | [\`933f6d4\`](url) |

    Reused 1 codon from 2026-03-01 12:00 UTC, which saved $0.25 and 3.0s. Redone from review: src/a.ts changed.

    **Handoffs since the last run:** changed \`review.md\`; 1 came out the same.

    <details>
    <summary><code>parts.csv</code> from <code>survey</code> (21 B)</summary>

    | part | price |
    | --- | --- |
    | bolt | 0.12 |

    [Open the file](url)

    </details>

    <details>
    <summary><code>a.md</code> from <code>review</code> (6 B)</summary>

    Aside.

    [Open the file](url)

    </details>

    </details>

    [Report and files](url) · [Latest checkpoint](url) · [Log](url) · Run 2, isolated by bubblewrap · $0.50 over 2 runs"
  `);
});

const FOUND = { path: "src/a.ts", line: 4, endLine: 4, severity: "error", message: "`sum` subtracts." };

function reviewed(findings: object[], fields: object = {}, status = "completed", files = {}, view = {}) {
  const journal = new Journal([codon("draft"), codon("review", { findings: "findings.json" })]).start();
  journal.run("draft", { files: { "draft.json": JSON.stringify(findings.slice(0, 9)) } });
  const written = { "review.md": "# Review\n\nAdds `sum`,\nfor the cart.\n\nLeft out: `yarn.lock`.", ...files };
  journal.run("review", { files: { ...written, "findings.json": JSON.stringify(findings.slice(0, 9)) }, status }).end();
  return commentOn(journal, { ...view, review: { findings, dismissed: 0, unreviewed: [], problems: [], ...fields } });
}

test("a review says what the change does, then the verdict, then each finding once", async () => {
  const found = { ...FOUND, id: "f12345", endLine: 6, threadUrl: `${REPO}/pull/7#discussion_r1` };
  const comment = await reviewed([found], { dismissed: 1, takesQuestions: true });
  expect(comment).toContain(`(${REPO}/blob/head/src/a.ts#L4-L6)`);
  expect(comment.match(/subtracts/g)).toHaveLength(1);
  expect(short(comment).replace(/<\/summary>.*?<\/details>/gs, "")).toMatchInlineSnapshot(`
    "## ❌ Demo: 1 error

    Commit [\`d5c094b\`](url) · 2 codons · 1m 05s · $0.50

    Adds \`sum\`, for the cart.

    **Verdict:** 1 error. The check passes, since \`fail-on\` is not set.

    - ❌ [\`src/a.ts:4-6\`](url) \`sum\` subtracts. · [Thread](url) · \`f12345\`

    _Not counted: 1 dismissed finding. To ask or object, reply in a thread or comment \`/hank ask TEXT\`. To dismiss a finding, someone with write access comments \`/hank dismiss ID\`._

    Left out: \`yarn.lock\`.

    <details>
    <summary>Codons, checkpoints and reuse

    [Report and files](url) · [Latest checkpoint](url) · [Log](url) · Run 1, isolated by bubblewrap"
  `);
});

test("after a push, findings come as new, still open, mended and withdrawn", async () => {
  const older = (message: string, fields = {}) => ({ ...FOUND, message, isOlder: true, ...fields });
  const settled = [
    older("Mended.", { isMended: true, threadUrl: REPO }),
    older("Mistaken.", { isMended: false, reason: "The caller checks.", foundIn: null }),
  ];
  const comment = short(await reviewed([FOUND, older("Stands.")], { settled }));
  expect(comment.slice(comment.indexOf("**Verdict"), comment.indexOf("\n\nLeft out"))).toMatchInlineSnapshot(`
    "**Verdict:** 2 errors. The check passes, since \`fail-on\` is not set.

    **New** (1)

    - ❌ [\`src/a.ts:4\`](url) \`sum\` subtracts.

    **Still open** (1)

    - ❌ [\`src/a.ts:4\`](url) Stands.

    **Mended** (1)

    - ✅ [\`src/a.ts:4\`](url) Mended. · [Thread](url)

    **Withdrawn** (1)

    - ↩️ \`src/a.ts:4\` Mistaken. · The caller checks."
  `);
});

test("no command is advised where no workflow would hear it", async () => {
  const found = [{ ...FOUND, id: "f12345", threadUrl: REPO }];
  expect(await reviewed(found, { takesQuestions: true }, undefined, {}, { isDeaf: true })).not.toContain("/hank");
  const failed = new Journal([codon("a")]).start().end({ status: "failed", message: "No." });
  expect(await commentOn(failed, { isDeaf: true })).not.toContain("/hank");
});

test.each([
  ["## ✅ Demo: No findings", [], {}],
  ["## ✅ Demo: 1 notice", [{ ...FOUND, severity: "notice" }], {}],
  ["## ⚠️ Demo: 1 warning", [{ ...FOUND, severity: "warning" }], {}],
  ["## ❌ Demo: 2 errors, 1 warning", [FOUND, FOUND, { ...FOUND, severity: "warning" }], {}],
  ["## ⚠️ Demo: Partial, with 1 file not reviewed. Nothing found so far", [], { unreviewed: ["big.ts"] }],
  ["## ⚠️ Demo: Partial, with findings that could not be read", [], { problems: ["is not JSON"] }],
  ["## ⚠️ Demo: Partial, with 1 codon truncated. Nothing found so far", [], {}, "truncated"],
])("a review is headed %j", async (heading, findings, fields, status = "completed") => {
  expect((await reviewed(findings, fields, status)).split("\n")[0]).toBe(heading);
});

test.each([
  ["cites lines", "Mend it.\n\n- `src/b.ts:9` was dismissed."],
  ["quotes a finding", "Mend it.\n\n- `sum` subtracts."],
  ["opens with a finding", "In src/a.ts:4, `sum` is wrong."],
])("a reviewer's handoff that %s is folded away", async (_, text) => {
  const comment = await reviewed([FOUND], {}, undefined, { "review.md": text });
  expect(comment.replace(/<details>.*<\/details>/s, "")).not.toMatch(/dismissed|is wrong|subtracts.*subtracts/s);
  expect(comment).toContain("<code>review.md</code>");
});

test("of 3,000 findings ten show, and those without a thread come next", async () => {
  const threaded = Array.from({ length: 2999 }, () => ({ ...FOUND, message: "<".repeat(900), threadUrl: REPO }));
  const comment = await reviewed(
    [...threaded, { ...FOUND, message: "The last." }].map((f, n) => (n < 10 ? { ...f, message: "Short." } : f)),
  );
  expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(COMMENT_BYTES);
  expect(comment).toMatch(/(.*Short\..*\n){10}\n<details>\n<summary>2990 more<\/summary>\n\n.*The last\./);
  expect(comment).toMatch(/_\d+ more in the artifact\._/);
});

test("a failure gives its cause, the program's output and the next step before anything else", async () => {
  const journal = new Journal([codon("a"), codon("b")])
    .start()
    .run("a", { files: { "a.md": "Early notes." } })
    .begin("b");
  journal.end({
    status: "failed",
    codonId: "b",
    message: "the command `npm ci` exited with 3\nnpm ERR! missing",
    remedy: "mend **the rig**",
  });
  expect(short(await commentOn(journal, { notes: ["the push was refused"] }))).toMatchInlineSnapshot(`
    "## ❌ Demo: Failed at b

    Commit [\`d5c094b\`](url) · 1 of 2 codons · 1m 05s · $0.50 · **1 note to look at below**

    **Cause:** the command \`npm ci\` exited with 3

    \`\`\`
    npm ERR! missing
    \`\`\`

    **Next step:** mend **the rig**. Then re-run the job, or comment \`/hank retry\`. Finished codons are kept.

    ### Needs a look

    - ⚠️ the push was refused

    ### Codons

    | Codon | Status | Model | Time | Cost | Checkpoint |
    | --- | --- | --- | --: | --: | --- |
    | \`a\` | ✅ completed | haiku | 3.0s | $0.25 | [\`6ea59ab\`](url) |
    | \`b\` | ❌ failed | haiku | 0.0s | $0.00 |  |

    <details>
    <summary><code>a.md</code> from <code>a</code> (12 B)</summary>

    Early notes.

    [Open the file](url)

    </details>

    [Report and files](url) · [Latest checkpoint](url) · [Log](url) · Run 1, isolated by bubblewrap"
  `);
});

test("an approval shows the file, the checkpoint and the command, even if another codon wrote the file", async () => {
  const journal = new Journal([codon("design"), codon("build")]).start();
  journal.run("design", { files: { "design.md": "Use a queue." }, handoffs: [] });
  expect(renderWaiting(await viewOf(journal))).toBeUndefined();
  journal.end({
    status: "paused",
    reason: "approval",
    codonId: "design",
    checkpoint: sha("design 1"),
    file: "design.md",
  });
  expect(short(renderWaiting(await viewOf(journal, { command: "/hank work" })))).toMatchInlineSnapshot(`
    "## ✋ Demo: Waiting for approval of design

    <details open>
    <summary><b><code>design.md</code></b> from <code>design</code></summary>

    Use a queue.

    [Open the file](url)

    </details>

    **Next step:** someone with write access comments \`/hank work approve\` to go on. To have it reworked instead, comment \`/hank work revise TEXT\`.

    Commit [\`d5c094b\`](url) · Checkpoint [\`5023c0f\`](url) · No runner is held while it waits"
  `);
});

test("a run that gives the same handoffs again says that none changed", async () => {
  const ending = { files: { "a.md": "Same." } };
  const journal = new Journal([codon("a")]).start().run("a", ending).end().start().run("a", ending).end();
  expect(await commentOn(journal)).toContain("No handoff changed since the last run");
});

test("a question is shown with the command that answers it", async () => {
  const journal = new Journal([codon("a")])
    .start()
    .run("a", { status: "pending", files: { "QUESTION.md": "Red or blue?" } });
  journal.end({ status: "paused", reason: "question", codonId: "a", checkpoint: sha("a 1") });
  expect(renderWaiting(await viewOf(journal))).toMatch(
    /a has a question[\s\S]*Red or blue\?[\s\S]*`\/hank answer TEXT`/,
  );
});

test("without a handoff the final message leads, but not ahead of a file that the sidecar names", async () => {
  const run = (handoff?: string) =>
    new Journal([codon("a", { handoff }), codon("check")])
      .start()
      .run("a", { files: { "a.md": "The file." } })
      .run("check", { finalMessage: "The message." })
      .end();
  expect(await commentOn(run())).toMatch(/The message[\s\S]*### Codons[\s\S]*The file/);
  expect(await commentOn(run("a.md"))).toMatch(/The file[\s\S]*### Codons[\s\S]*The message/);
});

test("CSV and JSON become small tables, however they were saved, and binary files are named", async () => {
  const rows = Array.from({ length: 40 }, (_, index) => `p${index},"a, b|c"\r\n`).join("");
  const comment = await single({
    "t.csv": `\ufeffpart,note\r\n${rows}`,
    "ledger.json": `\ufeff${JSON.stringify({
      total: 2,
      items: [
        { id: 1, tags: ["x", "y"] },
        { id: 2, constructor: null },
      ],
    })}`,
    "broken.json": '{"a": ',
    "logo.png": new Uint8Array([137, 0, 1]),
  });
  expect(comment).toContain("| part | note |\n| --- | --- |\n| p0 | a, b\\|c |");
  expect(comment).toContain("10 of 40 rows");
  expect(comment).toContain("| total | 2 |");
  expect(comment).toContain("| id | tags | constructor |\n| --- | --- | --- |\n| 1 | x, y |  |\n| 2 |  | null |");
  expect(comment).toContain('```json\n{"a":\n```');
  expect(comment).toMatch(/logo\.png[\s\S]*A binary file of 3 B/);
});

test("a handoff's values reach the comment as they were written", async () => {
  const comment = await single({
    "prices.csv": "name;price\na;1,5\n",
    "ids.json": '{"id":1234567890123456789,"rate":1.10}',
    "parts.json": '[{"id":1,"quotes":[{"by":"a","usd":1.50}]}]',
  });
  expect(comment).toContain("| name | price |\n| --- | --- |\n| a | 1,5 |");
  expect(comment).toContain("| id | 1234567890123456789 |\n| rate | 1.10 |");
  expect(comment).toContain("- id: 1\n  quotes:\n    - by: a\n      usd: 1.50");
});

test("a note that later handoffs repeat is gathered once, whatever their format", async () => {
  const note = '[UNCERTAIN: "net" is undefined]';
  const journal = new Journal([codon("a"), codon("b")])
    .start()
    .run("a", { files: { "a.json": JSON.stringify([note]), "a.csv": `"${note.replaceAll('"', '""')}"` } });
  const comment = await commentOn(journal.run("b", { files: { "b.md": `${note} [UNCERTAIN: reason]` } }).end());
  expect(comment.match(/^- ❓.*/gm)).toEqual(['- ❓ **Uncertain:** "net" is undefined (`a.json`)']);
});

test("tasks, resets with their sizes and sentinels' notes are folded below the table", async () => {
  const journal = new Journal([codon("a")]).start().begin("a").task("a", "1", "done").task("a", "2");
  journal.emit("context.reset", {
    codonId: "a",
    kind: "compact",
    boundary: "window",
    checkpoint: "",
    tokensBefore: 150_000,
    tokensAfter: 9000,
  });
  journal.emit("sentinel.output", {
    codonId: "a",
    sentinelId: "critic",
    triggerNumber: 1,
    outputType: "text",
    content: "Going in circles.",
    cost: 0,
    tokens: { input: 1, output: 1 },
    eventCount: 1,
  });
  const comment = await commentOn(journal);
  expect(comment).toContain("⏳ running · 1 of 3 tasks · 1 reset");
  expect(comment).toContain("- ✅ `1` Task 1\n- ▫️ `2` Task 2 _(running)_");
  expect(comment).toContain("- `a`: compacted near the window's limit, 150k → 9k tokens");
  expect(comment).toContain("- `critic`: Going in circles.");
});

test("a long loop folds into a row, and keeps a row for the iteration that went wrong", async () => {
  const journal = new Journal([loop("batch", 8000, codon("x"))]).start();
  for (let index = 0; index < 300; index++)
    journal.run(`x#${index}`, {
      files: { "r.md": `Result ${index}` },
      status: index === 5 ? "truncated" : "completed",
    });
  const comment = await commentOn(journal.end({ status: "paused", reason: "cost", message: "spent $75" }));
  const rows = comment.match(/^\| `.*/gm) ?? [];
  expect(rows).toHaveLength(2);
  expect(rows[0]).toMatch(/299 completed, 1 truncated, 7700 pending.*15m 00s \| \$75\.00/);
  expect(rows[1]).toContain("`x#5` | ✂️ truncated");
  expect(comment).toMatch(/Result 299[\s\S]*\d+ more in `report.html`/);
});

test("a rehearsal says so and shows no cost, and an unknown cost reads as unknown", async () => {
  const rehearsed = await commentOn(
    new Journal([codon("a")]).start({ rehearsal: true }).run("a", { cost: 0 }).end({ status: "completed" }, 0),
  );
  expect(rehearsed).toContain("Demo (rehearsal): Completed");
  const unpriced = await commentOn(
    new Journal([codon("a")]).start().run("a", { cost: null }).end({ status: "completed" }, null),
  );
  expect(unpriced).toMatch(/cost unknown[\s\S]*\| unknown \|/);
  expect(rehearsed + unpriced).not.toContain("$0");
});

test("a 200 KB handoff with emoji and an open fence is cut, closed and linked", async () => {
  const journal = new Journal([codon("a")])
    .start()
    .run("a", { files: { "big (1).md": `\`\`\`\n${"🎉 party 👨‍👩‍👧\n".repeat(7000)}` } })
    .end();
  const view = await viewOf(journal);
  const comment = renderComment(view);
  expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(COMMENT_BYTES);
  expect(comment).toContain(`/workspace/big%20%281%29.md)`);
  expect(comment).not.toContain("\ufffd");
  expect(parseMarkdown(comment, UNHURRIED)?.children.filter(({ type }) => type === "table")).toHaveLength(1);
  expect(Buffer.byteLength(renderSummary(view))).toBeLessThanOrEqual(SUMMARY_BYTES);
});

test("1,000 written codons each keep a row, and 10,000 still fit", async () => {
  const comments = [1000, 10_000].map((count) => {
    const ids = Array.from({ length: count }, (_, index) => `codon-${index}`);
    const journal = new Journal(ids.map((id) => codon(id))).start();
    for (const id of ids.slice(0, 1000)) journal.run(id);
    return commentOn(journal.end({ status: "cancelled" }));
  });
  const [thousand = "", tenThousand = ""] = await Promise.all(comments);
  expect(thousand.match(/^\| `codon-\d+` \| .*completed/gm)).toHaveLength(1000);
  expect(tenThousand).toMatch(/\| \d+ more \| \d+ pending \|/);
  for (const comment of [thousand, tenThousand]) expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(COMMENT_BYTES);
});

/** Puts the text in every place that a hank or an agent can fill. */
function filledWith(text: string, codons: number, fails: boolean) {
  const ids = Array.from({ length: codons }, (_, index) => `c${index}`);
  const journal = new Journal(ids.map((id) => codon(id))).start({
    hank: { name: text, file: "" },
    redo: { codonId: text, reason: text },
  });
  journal.emit("phase.changed", { phase: text });
  for (const codonId of ids) {
    journal.emit("codon.preparing", { codonId, codonName: text, model: text }).warn(`${codonId} ${text}`, codonId);
    journal.emit("task.ended", { codonId, taskId: "1", title: text, status: "done" });
    journal.emit("sentinel.output", {
      codonId,
      sentinelId: text,
      triggerNumber: 1,
      outputType: "text",
      content: text,
      cost: 0,
      tokens: { input: 1, output: 1 },
      eventCount: 1,
    });
    const files = {
      "n.md": `${text} [UNCERTAIN: ${codonId} ${text.slice(0, 500)}]`,
      "t.json": JSON.stringify({ [text]: [{ [text]: text }] }),
      [`${text.slice(0, 80)}.txt`]: text,
    };
    journal.finish(codonId, { files, finalMessage: text });
  }
  return journal.end(fails ? { status: "failed", message: text, remedy: text } : { status: "completed" });
}

test("no text from a run mentions, closes, loads, commands, leaks or leaves its fold", async () => {
  const text = `@org/team fixes #1 ![x](https://x.test/x.png) </details><img src=x> <!-- hank:x -->\n/hank approve\n| ${SECRET}`;
  const findings = [{ ...FOUND, path: text, message: text }];
  const review = { findings, dismissed: 0, unreviewed: [text], problems: [] };
  for (const fails of [false, true]) {
    const comment = await commentOn(filledWith(text, 1, fails), { notes: [text], review });
    const nodes = [...descendants(parseMarkdown(comment, UNHURRIED) ?? { type: "root", children: [] })];
    const values = (type: string) =>
      nodes.flatMap((node) => (node.type === type && "value" in node ? [node.value] : [])).join("\n");
    expect(values("text")).toContain("fixes");
    expect(values("text") + values("html")).not.toMatch(/@org|#1/);
    expect(new Set(values("html").match(/(?<=<\/?)[^\s/>]+/g))).toEqual(new Set(["details", "summary", "code", "b"]));
    expect(values("html").match(/<details/g)?.length).toBe(values("html").match(/<\/details/g)?.length);
    expect(nodes.map(({ type }) => type)).not.toContain("image");
    expect(comment).not.toMatch(/<!-- hank|^\s*\/hank|sk-made-up/m);
  }
});

test("whatever the text, the comment fits and keeps its status and every codon's row", async () => {
  const piece = fc.constantFrom("<", "🎉", "`", "|", "word ", "\n", "&", "@a ");
  const text = fc
    .tuple(fc.array(piece, { minLength: 1, maxLength: 4 }), fc.constantFrom(3, 300, 1500))
    .map(([pieces, times]) => pieces.join("").repeat(times));
  await fc.assert(
    fc.asyncProperty(text, fc.constantFrom(1, 20), fc.boolean(), async (value, codons, fails) => {
      const comment = await commentOn(filledWith(value, codons, fails), { notes: [value] });
      expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(COMMENT_BYTES);
      expect(comment).toMatch(fails ? /^## ❌.*Failed/ : /^## ✅.*Completed/);
      expect(comment.match(/^\| `c\d+` \|/gm)).toHaveLength(codons);
    }),
    { seed: 1, numRuns: 12 },
  );
});

test("a matrix reads as one run: the split's work is paid for, not reused", async () => {
  const journal = new Journal([codon("survey"), loop("each", 1, codon("review"))]);
  journal.start().run("survey").warn("the split's warning");
  journal.end({ status: "paused", reason: "matrix", message: "1 iteration went to 1 shard" }, 0.25);
  expect(renderComment(await viewOf(journal))).toContain("1 iteration went to 1 shard.");

  const iteration = { loopId: "each", iteration: 0, item: "batches/a|b.patch" };
  journal.start({ reused: ["survey"], joins: true });
  journal.emit("codon.preparing", { codonId: "review#0", codonName: "", model: "haiku", loop: iteration });
  const comment = renderComment(await viewOf(journal.finish("review#0").end(undefined, 0.5)));
  expect(comment).toMatch(/2 codons · 1m 1\ds · \$0\.75/);
  expect(comment).toContain("the split's warning");
  expect(comment).toContain("| `review#0` · `batches/a\\|b.patch` |");
  expect(comment).not.toMatch(/reused/i);
});

test("whoever is asked to approve sees the doubts in earlier handoffs", async () => {
  const journal = new Journal([codon("research"), codon("design")]);
  journal.start().run("research", { files: { "notes.md": "[UNCERTAIN: which database]" } });
  journal.run("design", { files: { "design.md": "A design" } });
  journal.end({ status: "paused", reason: "approval", codonId: "design", checkpoint: sha("design 1") });
  expect(renderWaiting(await viewOf(journal))).toContain("**Uncertain:** which database (`notes.md`)");
});

test("a comment shows script steps, agents that did not start, attached files and an until that never held", async () => {
  const journal = new Journal([codon("plan"), { ...loop("rounds", 11, codon("fix")), until: "npm test" }]).start();
  journal.begin("plan").finish("plan", { noAgent: "script" });
  const until = { held: false, said: "FAIL <b>@octocat</b>" };
  journal.begin("fix#0").emit("codon.attached", { codonId: "fix#0", paths: ["a", "b"] });
  journal.finish("fix#0", { status: "truncated", until });
  for (let index = 1; index < 11; index++) journal.run(`fix#${index}`, { noAgent: "declined", until });
  const last = { loopId: "rounds", iteration: 10, durationMs: 0, costUsd: 0, tokensUsed: 0, isFinal: true };
  const comment = await commentOn(journal.emit("loop.iteration.completed", last).end());
  expect(comment).toMatch(/^## .*Partial, with 1 codon truncated and 1 loop whose "until" never held/);
  expect(comment).toMatch(/never held in 11 iterations: FAIL/);
  expect(comment).not.toContain("<b>@octocat");
  expect(comment).toMatch(
    /`plan`.*script step.*\n.*10 codons without an agent · "until" did not hold.*\n.*2 files attached/,
  );
});
