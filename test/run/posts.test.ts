import { expect, test } from "vitest";
import { readPosts } from "../../src/hank/posts.js";
import { diagnosticsOf } from "../hank/fixtures/fixture.js";
import { codon, command, loop } from "../support/hanks.js";
import { rehearsed, statuses } from "../support/workbench.js";

const LIMITS = { file: "posts.json", labels: ["bug", "Café"], issues: 1 };
const issue = (key: unknown, more = {}) => ({ issue: { key, title: "T", body: "B", ...more } });
const writes = (posts: unknown) => `printf %s '${JSON.stringify(posts)}' > posts.json`;
const poster = (script: string, options = {}) =>
  rehearsed([codon("a")], { scripts: { a: script }, sidecar: { a: { posts: LIMITS } }, ...options });

test("a label is matched as GitHub matches it, and gets the sidecar's spelling", () => {
  expect(readPosts([{ label: " BUG " }, { label: "cafe\u0301" }, issue(" k ")], LIMITS)).toEqual({
    posts: [{ label: "bug" }, { label: "Café" }, issue("k")],
    faults: [],
  });
});

test.each([
  [{ label: "bug" }, "must be a list"],
  [["bug"], 'item 1 "bug", where it must have either'],
  [[{ label: "bug", ...issue("k") }], "where it must have either"],
  [[{ comment: "Hello" }], "where it must have either"],
  [[{ label: "bug" }, { label: "urgent" }], 'item 2 the label "urgent", but may have only "bug" or "Café"'],
  [[{ label: ["bug"] }], 'the label ["bug"]'],
  [[{ issue: null }], "the issue null"],
  [[issue(7)], '"key" is missing, blank or not a string'],
  [[issue("k", { title: " \u0007 " })], '"title" is missing, blank'],
  [[issue("k", { body: null })], '"body" is missing'],
  [[issue("k", { assignees: ["ada"] })], 'the field "assignees"'],
  [[issue("k"), issue("k")], 'a second issue with the key "k"'],
  [[issue("k"), issue("l")], "has 2 issues, but may have 1"],
])("%j is refused with its cause", (value, cause) => {
  expect(readPosts(value, LIMITS).faults).toEqual([expect.stringContaining(cause)]);
});

test.each([
  [{ file: "posts.json" }, "sidecar-invalid"],
  [{ file: "posts.json", labels: ["x".repeat(51)] }, "sidecar-invalid"],
  [{ file: "../posts.json", issues: 1 }, "sidecar-path-unsafe"],
])("the validator refuses %j", (posts, rule) => {
  const files = { "hank.json": { hank: [codon("a")] }, "hank.ci.json": { version: 1, steps: { a: { posts } } } };
  expect(diagnosticsOf({ files })).toMatchObject([{ rule }]);
});

test("an agent mends a malformed file, and the terminal says what would be posted, for a reused codon too", async () => {
  const good = `printf '\\357\\273\\277%s\\r\\n' '${JSON.stringify([{ label: "bug" }, issue("k")])}' > posts.json`;
  const bench = poster(`if grep -q "not valid JSON at line 1"; then ${good}; else echo "[{" > posts.json; fi`);

  for (const status of ["completed", "reused"]) {
    const result = await bench.run();
    expect([result.code, statuses(result), result.json.whole]).toEqual([0, [`a ${status}`], true]);
    expect(result.json.posts).toEqual([{ label: "bug" }, issue("k")]);
    expect(result.stderr).toContain('Would post the label "bug"\nWould post the issue "T" (key "k")');
  }
});

test("a secret fails the codon however it is escaped, and is not shown", async () => {
  const secret = "made-up-token-4d1f9b27c3";
  const escaped = writes([issue("k", { body: secret })]).replace("made", "\\u006dade");
  const { code, json, stdout, stderr } = await poster(escaped, { env: { GITHUB_TOKEN: secret } }).run();

  expect([code, json.posts]).toEqual([1, undefined]);
  expect(json.message).toContain("posts.json holds a secret");
  expect(stdout + stderr).not.toContain(secret.slice(4));
});

test("the file of posts does not hide a final message that says the work is not ready", async () => {
  const { json } = await poster(`${writes([])}; echo "Not ready"`).run();
  expect(json.missing).toMatchObject([{ kind: "not-ready" }]);
});

test("an agent that leaves no file has left work undone, and runs again", async () => {
  const bench = poster("true");
  const { code, json } = await bench.run();
  expect([code, json.whole, json.missing]).toMatchObject([0, false, [{ kind: "handoff", codon: "a" }]]);
  expect(statuses(await bench.run())).toEqual(["a completed"]);
});

test.each([
  [false, writes([{ label: "urgent" }]), 1, "the script step did not pass its check: posts.json has in item 1"],
  ["false", writes([{ label: "urgent" }]), 1, "nothing is posted, because posts.json from a has in item 1"],
  ["false", "true", 0, undefined],
])("with no agent, under if: %j, what a rig leaves is held to the same limits: %s", async (when, rig, code, cause) => {
  const sidecar = { a: { if: when, posts: LIMITS } };
  const result = await rehearsed([codon("a", { rigSetup: [command(rig)] })], { sidecar }).run();
  expect([result.code, result.json.whole]).toEqual([code, code === 0]);
  expect(result.json.message).toEqual(cause && expect.stringContaining(cause));
});

test("the iterations of a parallel loop each post, within one cap, though their files are archived", async () => {
  const script = `echo '[{"label":"bug"},{"issue":{"key":"'$HANK_ITEM'","title":"T","body":"B"}}]' > posts.json`;
  const bench = (issues: number) =>
    rehearsed([loop("all", 5, [codon("a", { archiveOnSuccess: ["posts.json"] })])], {
      scripts: { a: script },
      files: { "data/b.txt": "b\n" },
      sidecar: {
        all: { parallel: true, each: "read_only_data_source/*" },
        a: { posts: { ...LIMITS, file: "./posts.json", issues } },
      },
    });
  const wide = bench(2);
  const expected = [{ label: "bug" }, ...["a", "b"].map((name) => issue(`read_only_data_source/${name}.txt`))];

  expect((await wide.run()).json.posts).toEqual(expected);
  expect((await wide.run()).json.posts).toEqual(expected);
  const { code, json } = await bench(1).run();
  expect([code, json.posts]).toEqual([1, []]);
  expect(json.message).toBe("nothing is posted, because the iterations of a ask for more than 1 issue in all");
});
