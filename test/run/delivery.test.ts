// Outputs, the archive, and what a rollback does with them.
import { readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hankOf, REMOTE, rehearsals, scripts } from "../support/execution.js";
import { git, readTree, scratch } from "../support/files.js";
import { codon, loop } from "../support/hanks.js";

async function ran(steps: object[], bodies: Record<string, string>, ...flags: string[]) {
  const project = rehearsals({ ...hankOf(...steps), ...scripts(bodies) });
  const { json } = await project.run("x", ...flags);
  const manifest = () =>
    JSON.parse(readFileSync(join(project.cwd, "x/.hankweave/archive-manifest.json"), "utf8")).entries;
  async function rollBack(target: string) {
    expect(await project.hank("rollback", target, "-e", "x")).toMatchObject({ code: 0 });
    const { workspace, archive } = project.files("x");
    expect(
      manifest()
        .map(({ archivePath }) => archivePath)
        .sort(),
    ).toEqual(Object.keys(archive).map((path) => `rigArchive/${path}`));
    const { "read_only_data_source/input.txt": _, ...own } = workspace;
    return [own, archive];
  }
  return {
    ...project,
    ...project.files("x"),
    json,
    manifest,
    rollBack,
    at: (path: string) => join(project.cwd, "x", path),
  };
}

describe("outputs", () => {
  const copying = (...copy: string[]) => codon("a", { outputFiles: [{ copy }] });

  test.each(["dir", "dir/**", "d*", "**/*"])(
    "%s copies ignored files too, and neither .git nor the data",
    async (pattern) => {
      const a = "mkdir -p dir/sub dir/.git; printf '*' > dir/.gitignore; printf 1 > dir/sub/a; touch dir/.git/config";
      const { output, json } = await ran([copying(pattern, "typo")], { a });
      expect([output, json.warnings]).toEqual([
        { "dir/.gitignore": "*", "dir/sub/a": "1" },
        ['outputFiles: "typo" matched no file'],
      ]);
    },
  );

  test("a pattern that spells out the data copies it", async () => {
    expect((await ran([copying("read_only_data_source/*.txt")], {})).output).toEqual({
      "read_only_data_source/input.txt": "input\n",
    });
  });

  test.each([
    [[], { "r.md": "a", "r_1.md": "b", "r_2.md": "c" }],
    [["--overwrite-output"], { "r.md": "c" }],
  ])("with %j, outputs of one name become %j", async (flags, expected) => {
    const a = "printf abbc | cut -c $((HANK_ITERATION + 1)) | tr -d '\\n' > r.md";
    const { cwd, output } = await ran([loop("l", 4, [copying("r.md")])], { a }, "-o", "new/out", ...flags);
    expect([output, readTree(join(cwd, "new/out"))]).toEqual([expected, expected]);
  });

  test.each([
    [[], { "r.md": "the user's", "r_1.md": "ours", other: "" }],
    [["--overwrite-output"], { "r.md": "ours", other: "" }],
  ])("with %j, a reused output meets the user's file as %j", async (flags, expected) => {
    const { run } = await ran([copying("r.md")], { a: "printf ours > r.md" }, ...REMOTE);
    const output = scratch({ "r.md": "the user's", other: "" });
    for (const _ of [1, 2]) await run("y", ...REMOTE, "-o", output, ...flags);
    expect(readTree(output)).toEqual(expected);
  });

  test("a link stays a link on any machine if it stays inside, and is left out if it could lead outside", async () => {
    const a =
      "mkdir out; cd out; echo 1 > a; ln -s ../out/a near; ln -s .. up; ln -s /etc absolute; ln -s ../../x far; ln -s up/../x winding";
    const { cwd, run } = await ran([copying("out", "out/absolute/passwd")], { a }, ...REMOTE);
    await run("y", ...REMOTE);
    for (const dir of ["x/output/out", "y/output/out"].map((path) => join(cwd, path)))
      expect([readdirSync(dir), readlinkSync(join(dir, "near"))]).toEqual([["a", "near", "up"], "../out/a"]);
  });

  test("nothing is written through a link in the output directory", async () => {
    const [output, outside] = [scratch(), scratch()];
    symlinkSync(outside, join(output, "dir"));
    const { json } = await ran([copying("dir")], { a: "mkdir dir; touch dir/a" }, "-o", output);
    expect([json.message, readdirSync(outside)]).toEqual([expect.stringContaining("which is a link"), []]);
  });

  test.each([
    ["data/input.txt", "cannot be created"],
    ["x/agentRoot/out", "inside the execution"],
  ])("--output %s is refused before the run", async (path, message) => {
    expect(await rehearsals(hankOf(codon("a"))).run("x", "-o", path)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

describe("the archive", () => {
  const archiving = (id: string, ...archiveOnSuccess: string[]) => codon(id, { archiveOnSuccess });

  test("takes regular files of any name and mode, and leaves ignored ones, links and no empty directory", async () => {
    const a = `mkdir -p work/empty keep; touch 'work/log-12:30.txt' work/--all keep/x.log; chmod 755 work/--all
      ln -s /etc link; echo '*.log' > .gitignore; ln -s /tmp ../rigArchive/a`;
    const { archive, at } = await ran([archiving("a", "work/**", "keep/**", "link", "link/**")], { a });
    expect(Object.keys(archive)).toEqual(["a/work/--all", "a/work/log-12:30.txt"]);
    expect(statSync(at("rigArchive/a/work/--all")).mode & 0o777).toBe(0o755);
    expect(readdirSync(at("agentRoot"))).toEqual([".gitignore", "keep", "link", "read_only_data_source"]);
  });

  test.each([
    ["0.11", {}],
    ["0.13", { "a/work/f": "" }],
  ])("under %s a bare directory name gives %j", async (compat, expected) => {
    expect(
      (
        await ran(
          [{ ...archiving("a", "work"), model: "anthropic/claude-haiku-4-5" }],
          { a: "mkdir work; touch work/f" },
          "--compat",
          compat,
        )
      ).archive,
    ).toEqual(expected);
  });

  test("has one manifest entry for a destination that is used again, on the disk and on the branch", async () => {
    const steps = [loop("l", 2, [codon("a"), codon("b")], { archiveOnSuccess: ["f"] })];
    const { cwd, archive, manifest, json } = await ran(steps, { a: 'printf "$HANK_ITERATION" > f' }, ...REMOTE);
    expect([archive, manifest()]).toMatchObject([
      { "l-loop/f": "1" },
      [{ codonId: "l", checkpointSha: json.codons[2].checkpoint }],
    ]);
    expect(JSON.parse(git(cwd, "--git-dir=origin.git", "show", "hank/test:archive-manifest.json")).entries).toEqual(
      manifest(),
    );
  });

  describe("after a rollback", () => {
    test("gives back the earliest version of a path, and keeps the others", async () => {
      const { rollBack } = await ran([codon("a"), archiving("b", "f"), archiving("c", "f")], {
        b: "printf b > f",
        c: "printf c > f",
      });
      expect(await rollBack("a")).toEqual([{ f: "b" }, { "c/f": "c" }]);
    });

    test("never overwrites what the target has, as a file or as a directory", async () => {
      const { rollBack } = await ran([codon("a"), archiving("b", "f", "g/*")], {
        a: "printf 1 | tee f > g",
        b: "rm g; mkdir g; printf 2 | tee f > g/inner",
      });
      expect(await rollBack("a")).toEqual([
        { f: "1", g: "1" },
        { "b/f": "2", "b/g/inner": "2" },
      ]);
    });

    test("to just before a move has given back what that moved", async () => {
      const { rollBack, json } = await ran([archiving("a", "f")], { a: "printf 1 > f" });
      expect(await rollBack(json.codons[0].checkpoint.slice(0, 10))).toEqual([{ f: "1" }, {}]);
    });

    test("does not give an iteration its own abandoned work", async () => {
      const { rollBack, archive, run, files, calls } = await ran([loop("l", 2, [archiving("e", "w/**")])], {
        e: "mkdir -p w; echo $HANK_CODON_ID >> w/log",
      });
      expect(await rollBack("e#0")).toEqual([{}, { "l-0/e-0/w/log": "e#0\n" }]);
      calls();
      await run("x");
      expect([calls(), files("x").archive]).toEqual([["e#1"], archive]);
    });
  });
});
