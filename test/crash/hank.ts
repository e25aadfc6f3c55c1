import type { Tree } from "../support/files.js";
import { codon, command, copy, loop } from "../support/hanks.js";

const CONTINUES = { continuationMode: "continue-previous" };

/** Every script appends, so work that is applied twice, or on top of a half-done try, changes the result. */
const script = (body: string) =>
  `set -e
echo "$HANK_CODON_ID$HANK_TASK_ID" >> "$CALLS"
${body}`;

const logged = (body: string) => script(`echo "$HANK_CODON_ID$HANK_TASK_ID" >> history.md\n${body}`);

export const CRASH_HANK: Tree = {
  "data/a.txt": "alpha\n",
  "data/b.txt": "beta\n",
  "h/template/seed.txt": "seed\n",
  "h/hank.json": {
    hank: [
      codon("plan", {
        rigSetup: [copy("template", "kit"), command("echo rigged >> kit/seed.txt")],
        checkpointedFiles: ["*.md"],
        outputFiles: [{ copy: ["tasks.md"] }],
      }),
      loop(
        "revise",
        2,
        [
          codon("draft", {
            rigSetup: [command("mkdir work && cp kit/seed.txt work/")],
            checkpointedFiles: ["work/*.md"],
          }),
          codon("polish", {
            ...CONTINUES,
            outputFiles: [{ beforeCopy: [command("echo checked >> work/draft.md")], copy: ["work/draft.md"] }],
            archiveOnSuccess: ["work/**"],
          }),
        ],
        { archiveOnSuccess: ["tally.md"] },
      ),
      codon("build", { checkpointedFiles: ["src/**"] }),
      loop("map", 2, [codon("item", { checkpointedFiles: ["*.md"], archiveOnSuccess: ["item.md"] })]),
      codon("finish", { outputFiles: [{ copy: ["history.md", "all.md"] }], archiveOnSuccess: ["kit/**"] }),
    ],
  },
  "h/hank.ci.json": {
    version: 1,
    steps: {
      build: { tasks: { file: "tasks.md", verify: 'test -e "src/$HANK_TASK_ID"' } },
      map: { parallel: true, each: "read_only_data_source/*" },
    },
  },
  "h/rehearsal/plan.sh": logged("printf -- '- [ ] one\\n- [ ] two\\n' >> tasks.md"),
  "h/rehearsal/draft.sh": logged('echo "draft $HANK_ITERATION" >> work/draft.md'),
  // The scratch file is in no checkpoint until it is archived.
  "h/rehearsal/polish.sh": logged("echo polished >> work/draft.md; echo x >> work/scratch.txt; echo x >> tally.md"),
  "h/rehearsal/build.sh": logged('mkdir -p src; cat kit/seed.txt >> "src/$HANK_TASK_ID"'),
  "h/rehearsal/item.sh": script('tr a-z A-Z < "$HANK_ITEM" >> item.md'),
  "h/rehearsal/finish.sh": logged("cat ../rigArchive/map-*/*/item.md kit/seed.txt >> all.md"),
};

/** What must not run again once the commit that ends it is durable, by that commit's subject. */
export const UNITS: { calls: string[]; endsWith: RegExp; inParallel?: boolean }[] = [
  { calls: ["plan"], endsWith: /^completed:plan /m },
  ...[0, 1].map((n) => ({
    calls: [`draft#${n}`, `polish#${n}`],
    endsWith: new RegExp(`^completed:polish#${n} `, "m"),
  })),
  ...[1, 2].map((n) => ({ calls: [`build${n}`], endsWith: new RegExp(`^task:build task ${n}`, "m") })),
  ...[0, 1].map((n) => ({
    calls: [`item#${n}`],
    endsWith: new RegExp(`^iteration: map ${n}$`, "m"),
    inParallel: true,
  })),
  { calls: ["finish"], endsWith: /^completed:finish /m },
];
