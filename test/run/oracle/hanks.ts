// Small random hanks whose scripts write a hash of all that they can see, so that any difference spreads to the outputs.
import fc from "fast-check";
import { hankOf, sidecar } from "../../support/execution.js";
import { codon, command, loop } from "../../support/hanks.js";

/** Lists each entry's kind, mode and target, and each file's checksum. */
export const LISTING = `find . ../rigArchive "$HOME" \\( -name .git -o -name nonce -o -path ./read_only_data_source -o -path ./h \\
  -o -path ./log -o -path ./data -o -path ./origin.git \\) -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} + | sed "s|$HOME|~|" | sort`;

/** Files whose content the key does not know make a result count as itself, and so they do here. */
const nonce = (dir: string) => `date +%s%N > ${dir}/nonce`;

const WRITES = {
  saved: 'echo "$seen" > "saved/$me"',
  constant: 'echo same > "saved/$me.same"',
  append: 'echo "$me" >> "saved/$me.log"',
  remove: 'rm -f saved/a.same kit/a "saved/$me.log"',
  link: 'ln -sfn "$me.same" "saved/$me.link"',
  mode: 'echo 1 > "saved/$me.sh"; chmod 750 "saved/$me.sh"',
  emptyDirectory: 'mkdir -p "saved/$me.dir"',
  nested: '[ ! -d saved/clone ] || echo "$seen" > "saved/clone/$me"',
  stray: 'echo "$seen" > "../rigArchive/$me.md"',
  unsaved: 'echo "$seen" > "$me.txt"',
  ignored: `mkdir -p deps; echo "$seen" > "deps/$me"; ${nonce("deps")}`,
  home: `echo "$me" > ~/"$me"; ${nonce("~")}`,
};
type Write = keyof typeof WRITES;
const UNCOPIED: Write[] = ["ignored", "home"];

const RIGS = {
  kit: (id: string) => `mkdir -p kit && echo ${id} > kit/${id}`,
  clone: () =>
    `git init -q --template= saved/clone && echo cloned > saved/clone/README && ${nonce("saved/clone/.git")}`,
};

const shape = fc.record({
  kind: fc.constantFrom("codon", "codon", "loop", "each", "parallel", "fan-out", "tasks"),
  writes: fc.subarray(Object.keys(WRITES) as Write[], { minLength: 1, maxLength: 3 }),
  rig: fc.constantFrom(undefined, "kit", "kit", "clone"),
  archives: fc.boolean(),
  readsData: fc.boolean(),
});

export const hanks = fc.record({
  shapes: fc.array(shape, { minLength: 2, maxLength: 3 }),
  isRepo: fc.constantFrom(false, false, false, true),
  namesUnsaved: fc.boolean(),
});
export type Generated = typeof hanks extends fc.Arbitrary<infer Value> ? Value : never;
type Shape = Generated["shapes"][number];

export const idsOf = ({ shapes }: Generated) => [..."abc".slice(0, shapes.length), "z"];
export const isParallel = (one?: Shape) => one?.kind === "parallel" || one?.kind === "fan-out";

/** Iterations that run side by side share HOME and must not write one file, so they leave some things out. */
const writesOf = (one: Shape) =>
  one.writes.filter((name) => !isParallel(one) || !["home", "ignored", "nested", "remove"].includes(name));
export const writesUncopied = (one?: Shape) => !!one && writesOf(one).some((name) => UNCOPIED.includes(name));
export const writesUnsaved = (one?: Shape) => !!one && writesOf(one).includes("unsaved");

/** It logs what stands for its key once it has finished, unless the test has asked it to fail or to hang. */
function script(one: Shape, isLast: boolean): string {
  const isFanOut = one.kind === "fan-out";
  const data = one.readsData ? "cat read_only_data_source/*.txt;" : "";
  return `set -e
id=\${HANK_CODON_ID%#*}
me=$id${isFanOut ? '$(basename "$HANK_ITEM")' : "$HANK_ITERATION"}$HANK_TASK_ID
seen=$({ head -n 1; ${data} cat "\${HANK_ITEM:-/dev/null}"; ${isFanOut ? "true" : LISTING}; } | cksum)
nonces=$(${isFanOut ? "true" : "cat deps/nonce ~/nonce saved/clone/.git/nonce 2> /dev/null | cksum"})
mkdir -p saved
${writesOf(one)
  .map((name) => WRITES[name])
  .join("\n")}
${one.archives ? 'mkdir -p work; echo "$seen" >> work/log' : ""}
${isLast ? 'echo "$seen" > final' : ""}
[ ! -e "$CALLS.fail-$id" ]
[ ! -e "$CALLS.hang-$id" ] || { touch "$CALLS.hanging"; while [ -e "$CALLS.hang-$id" ]; do sleep 0.05; done; exit 1; }
echo "$id $me $seen $nonces" >> "$CALLS"`;
}

export function filesOf(generated: Generated, prompts: Record<string, number>) {
  const last: Shape = { kind: "codon", writes: [], rig: undefined, archives: false, readsData: false };
  const shapes = [...generated.shapes, last];
  const options = {};
  const files = {};
  const steps = idsOf(generated).map((id, index) => {
    const one = shapes[index];
    const rigs = [
      ...(index === 0 && !generated.isRepo ? ["echo deps > .gitignore"] : []),
      ...(one.rig && !(one.rig === "clone" && isParallel(one)) ? [RIGS[one.rig](id)] : []),
      ...(one.kind === "tasks" ? [`printf -- '- [ ] one\\n- [ ] two\\n' > tasks-${id}.md`] : []),
    ];
    const names = id === "z" && generated.namesUnsaved ? " Read a.txt, b.txt and c.txt." : "";
    const own = codon(id, {
      promptText: `Version ${prompts[id] ?? 0}.${names}`,
      rigSetup: rigs.length > 0 ? rigs.map((run) => command(run)) : undefined,
      checkpointedFiles: ["saved/**"],
      archiveOnSuccess: one.archives ? ["work/**"] : undefined,
      outputFiles: id === "z" ? [{ copy: ["final"] }] : undefined,
    });
    files[`h/rehearsal/${id}.sh`] = script(one, id === "z");
    options[id] = {
      reads: one.readsData ? ["*.txt"] : [],
      tasks: one.kind === "tasks" ? { file: `tasks-${id}.md` } : undefined,
    };
    if (one.kind === "codon" || one.kind === "tasks") return own;
    const each = one.kind === "each" || one.kind === "fan-out" ? "read_only_data_source/items/*" : undefined;
    options[`${id}s`] = { each, parallel: isParallel(one) || undefined };
    return loop(`${id}s`, each ? 3 : 2, [own]);
  });
  return { ...hankOf(...steps), ...sidecar(options), ...files };
}
