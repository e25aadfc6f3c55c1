import { describe, expect, test } from "vitest";
import { codon, loop } from "../support/hanks.js";
import type { ModelRequest } from "../support/model-server.js";
import { lacks } from "../support/tools.js";
import { live, programs, rehearsed, statuses } from "../support/workbench.js";

const continuing = { continuationMode: "continue-previous" };
const notesIn = (request?: ModelRequest) => request?.text.match(/NOTE_\d+/g) ?? [];

for (const { title, model, missing } of programs()) {
  describe.skipIf(missing)(title, () => {
    test("a contextExceeded loop accumulates, ends on overflow, and a fresh codon sees none of it", async () => {
      const read = codon("read", { model, ...continuing, outputFiles: [{ copy: ["seen.txt"] }] });
      const bench = await live(
        [loop("all", "contextExceeded", [read, codon("sift", { model, ...continuing })]), codon("sum", { model })],
        (request) => {
          const { length } = notesIn(request);
          if (length < 2) return { text: `NOTE_${request.index}`, usage: { input: 50_000 * (length + 1) - 100 } };
          return request.step === 0 ? { bash: "echo all > seen.txt" } : { overflow: true };
        },
      );
      const result = await bench.run();

      expect(statuses(result)).toEqual(["read#0 completed", "sift#0 completed", "read#1 completed", "sum completed"]);
      const both = ["NOTE_0", "NOTE_1"];
      expect(bench.model.requests.map(notesIn)).toEqual([[], ["NOTE_0"], both, both, []]);
      expect(bench.model.requests.at(-1)?.text).not.toContain("Do read.");
      expect(bench.outputs()).toEqual({ "seen.txt": "all\n" });
      expect(result.json.codons[1].peakContextShare).toBe(0.5);
      expect(bench.events("loop.iteration.completed")).toMatchObject([
        { iteration: 0, isFinal: false, tokensUsed: 150_000 },
        { iteration: 1, isFinal: true, terminationReason: "context_exceeded" },
      ]);
    });

    test("under autoCompact a compaction ends a contextExceeded loop, and the codon runs to its end", async () => {
      let overflowed = false;
      const bench = await live(
        [loop("all", "contextExceeded", [codon("read", { model, ...continuing, autoCompact: true })])],
        ({ index, isCompaction }) => {
          if (isCompaction) return "A summary.";
          if (index === 0) return "Fine. ".repeat(20_000);
          if (overflowed) return "Finished after all.";
          overflowed = true;
          return { overflow: true };
        },
      );
      expect(statuses(await bench.run())).toEqual(["read#0 completed", "read#1 completed"]);
      expect(bench.events("codon.completed")[1].finalMessage).toBe("Finished after all.");
    });
  });
}

describe.skipIf(lacks("claude"))("with Claude Code", () => {
  test("a conversation goes into a loop, through it and out again", async () => {
    const steps = [codon("a"), loop("l", 2, [codon("b", continuing)]), codon("c", continuing)];
    const bench = await live(steps, ({ index }) => `NOTE_${index}`);
    expect((await bench.run()).code).toBe(0);
    expect(notesIn(bench.model.requests[3])).toEqual(["NOTE_0", "NOTE_1", "NOTE_2"]);
    const started = bench.events("codon.started");
    expect(started.map(({ previousSessionId }) => previousSessionId)).toEqual([
      undefined,
      ...started.slice(0, -1).map(({ sessionId }) => sessionId),
    ]);
  });

  test("exhaustWithPrompt extends one conversation until it overflows, or up to maxExtensions", async () => {
    const bench = await live(
      [
        codon("full", { exhaustWithPrompt: "More in <%AGENT_ROOT%>.<!-- unseen -->" }),
        codon("capped", { exhaustWithPrompt: "Again.", maxExtensions: 1 }),
      ],
      (request) => (notesIn(request).length === 2 ? { overflow: true } : `NOTE_${request.index}`),
    );
    expect(statuses(await bench.run())).toEqual(["full completed", "capped completed"]);
    const more = `More in ${bench.workspacePath()}.`;
    expect(bench.model.requests.map(({ prompt }) => prompt)).toEqual(["Do full.", more, more, "Do capped.", "Again."]);
    expect(bench.events("codon.extended")).toMatchObject([
      { codonId: "full", extensionNumber: 1, cumulativeCost: 0.0015 },
      { codonId: "full", extensionNumber: 2, cumulativeCost: 0.003 },
      { codonId: "capped", extensionNumber: 1 },
    ]);
    expect(bench.events("codon.completed").map(({ finalMessage }) => finalMessage)).toEqual(["NOTE_1", "NOTE_4"]);
  });

  test.each([
    [{ error: { status: 413, message: "Too large for your tokens per minute" } }, "tokens per minute"],
    [{ overflow: true }, "prompt is too long"],
  ])("a codon whose first call gets %j has failed, though it means to fill the window", async (reply, quoted) => {
    const bench = await live([codon("a", { exhaustWithPrompt: "More." })], () => reply);
    const { code, json } = await bench.run();
    expect([code, json.message]).toEqual([1, expect.stringContaining(quoted)]);
  });

  test("an overflow that the hank does not expect fails without a retry, and points to the patterns", async () => {
    const bench = await live([loop("l", 2, [codon("a", { onFailure: "retry" })])], () => ({ overflow: true }));
    const { code, json } = await bench.run();
    expect([code, json.codon, bench.model.requests.length]).toEqual([1, "a#0", 1]);
    expect(json.message).toContain("context window");
    expect(json.remedy).toMatch(/chunks.*map and a reduce.*layers.*autoCompact/);
  });
});

test("a rehearsal runs a contextExceeded loop twice, and extends once", async () => {
  const log = 'echo "$HANK_CODON_ID $(cat)" >> log';
  const steps = [loop("l", "contextExceeded", [codon("a", continuing)]), codon("b", { exhaustWithPrompt: "More." })];
  const bench = rehearsed(steps, { scripts: { a: log, b: log } });
  expect((await bench.run()).code).toBe(0);
  expect(bench.read("log")).toBe("a#0 Do a.\na#1 Do a.\nb Do b.\nb More.\n");
});

test("a codon cannot continue one whose failure was ignored", async () => {
  const bench = rehearsed([codon("a", { onFailure: "ignore" }), codon("b", { ...continuing, onFailure: "retry" })], {
    scripts: { a: "exit 1", b: "touch ran" },
  });
  expect((await bench.run()).json).toMatchObject({ codon: "b", message: expect.stringContaining('"a" failed') });
  expect([bench.read("ran"), bench.events("codon.retrying")]).toEqual([undefined, []]);
});

test("a failure that is ignored ends a contextExceeded loop, which would otherwise never end", async () => {
  const steps = [loop("l", "contextExceeded", [codon("a", { ...continuing, onFailure: "ignore" })]), codon("z")];
  expect(statuses(await rehearsed(steps, { scripts: { a: "exit 1" } }).run())).toEqual(["a#0 failed", "z completed"]);
});
