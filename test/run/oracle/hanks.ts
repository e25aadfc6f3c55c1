// Small random hanks whose agents write a hash of all that they can see, so that any difference spreads to the outputs.
import fc from "fast-check";
import { hankOf, sidecar } from "../../support/execution.js";
import { codon, command, loop } from "../../support/hanks.js";

/** Lists each entry's kind, mode and target, and each file's checksum. A cache is relied on only where the prompts name it. */
export const listing = (namesCaches: boolean) =>
  `find . ../rigArchive \\( -name .git -o -name nonce -o -path ./read_only_data_source -o -path ./h -o -path ./log \\
  -o -path ./origin.git ${namesCaches ? "" : "-o -path ./deps"} \\) -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} + | sort`;

/** Whatever its `reads` says, an agent searches all the data that it can, and tries a file that it may not have declared. */
const SEARCH = "grep -r '' read_only_data_source | sort; cat read_only_data_source/input.txt 2> /dev/null;";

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
const CACHES: Write[] = ["ignored", "home"];

const RIGS = {
  kit: (id: string) => `mkdir -p kit && echo ${id} > kit/${id}`,
  fromData: (id: string) => `mkdir -p kit && cp read_only_data_source/input.txt kit/${id}`,
  clone: () =>
    `git init -q --template= saved/clone && echo cloned > saved/clone/README && ${nonce("saved/clone/.git")}`,
};

const shape = fc.record({
  kind: fc.constantFrom("codon", "codon", "loop", "each", "parallel", "fan-out", "fan-out", "tasks", "tasks"),
  writes: fc.subarray(Object.keys(WRITES) as Write[], { minLength: 1, maxLength: 3 }),
  rig: fc.constantFrom(undefined, "kit", "fromData", "clone"),
  archives: fc.boolean(),
  reads: fc.constantFrom({}, { reads: [] }, { reads: ["*.txt"] }, { reads: [], trackReads: true }),
  asks: fc.subarray(["if", "until"]),
});

export const hanks = fc.record({
  shapes: fc.array(shape, { minLength: 2, maxLength: 3 }),
  isRepo: fc.constantFrom(false, false, false, true),
  namesCaches: fc.boolean(),
});
export type Generated = typeof hanks extends fc.Arbitrary<infer Value> ? Value : never;
type Shape = Generated["shapes"][number];

export const idsOf = ({ shapes }: Generated) => [..."abc".slice(0, shapes.length), "z"];
export const isParallel = (one?: Shape) => one?.kind === "parallel" || one?.kind === "fan-out";

/** Iterations that run side by side share HOME and must not write one file, so they leave some things out. */
const writesOf = (one: Shape) =>
  one.writes.filter((name) => !isParallel(one) || !["home", "ignored", "nested", "remove"].includes(name));
export const writesCaches = (one?: Shape) => !!one && writesOf(one).some((name) => CACHES.includes(name));
export const writesUnsaved = (one?: Shape) => !!one && writesOf(one).includes("unsaved");

const LAST: Shape = { kind: "codon", writes: [], rig: undefined, archives: false, reads: { reads: [] }, asks: [] };

/** An agent first looks, which prints a hash, and then acts on `$seen`. That logs what stands for its key. */
export function agentOf(generated: Generated, id: string): { look: string; act: string } {
  const one = generated.shapes[idsOf(generated).indexOf(id)] ?? LAST;
  return {
    look: `{ echo "$SITE_BASE_URL"; ${SEARCH} cat "\${HANK_ITEM:-/dev/null}"; ${listing(generated.namesCaches)}; } | cksum`,
    act: `set -e
me=${id}${one.kind === "fan-out" ? '$(basename "$HANK_ITEM")' : '$(echo "$HANK_CODON_ID" | tr -dc 0-9)'}$HANK_TASK_ID
others=$(cat saved/clone/.git/nonce h/hank.json 2> /dev/null | cksum)
mkdir -p saved
${writesOf(one)
  .map((name) => WRITES[name])
  .join("\n")}
${one.archives ? 'mkdir -p work; echo "$seen" >> work/log' : ""}
${id === "z" ? 'echo "$seen" > final' : ""}
[ ! -e "$CALLS.fail-${id}" ]
if rm "$CALLS.retry-${id}" 2> /dev/null; then exit 1; fi
if [ -e "$CALLS.kill-${id}" ] && [ "$HANK_TASK_ID" != 1 ]; then
  touch "$CALLS.hanging"; while [ -e "$CALLS.kill-${id}" ]; do sleep 0.05; done; exit 1
fi
echo "${id} $me $seen $others" >> "$CALLS"`,
  };
}

export function filesOf(generated: Generated, prompts: Record<string, number>) {
  const shapes = [...generated.shapes, LAST];
  const options = {};
  const files = {};
  const steps = idsOf(generated).map((id, index) => {
    const one = shapes[index];
    const rigs = [
      ...(index === 0 && !generated.isRepo ? ["echo deps > .gitignore"] : []),
      ...(one.rig && !(one.rig === "clone" && isParallel(one)) ? [RIGS[one.rig](id)] : []),
      ...(one.kind === "tasks" ? [`printf -- '- [ ] one\\n- [ ] two\\n' > tasks-${id}.md`] : []),
    ];
    const names = generated.namesCaches ? " Read deps/." : "";
    const own = codon(id, {
      promptText: `Do ${id}, version ${prompts[id] ?? 0}.${names}`,
      onFailure: "retry",
      retryConfig: { maxAttempts: 1, delayMs: 1 },
      rigSetup: rigs.length > 0 ? rigs.map((run) => command(run)) : undefined,
      checkpointedFiles: ["saved/**"],
      archiveOnSuccess: one.archives ? ["work/**"] : undefined,
      outputFiles: id === "z" ? [{ copy: ["final"] }] : undefined,
    });
    const { look, act } = agentOf(generated, id);
    files[`h/rehearsal/${id}.sh`] = `seen="$(head -n 1) $(${look})"\n${act}`;
    // The answer hangs on all that the command can see.
    const question = (name: string) => (one.asks.includes(name) ? `${look} | grep -q '^[0-9]*[0-5] '` : undefined);
    options[id] = {
      if: question("if"),
      ...one.reads,
      tasks: one.kind === "tasks" ? { file: `tasks-${id}.md` } : undefined,
    };
    if (one.kind === "codon" || one.kind === "tasks") return own;
    const each = one.kind === "each" || one.kind === "fan-out" ? "read_only_data_source/items/*" : undefined;
    options[`${id}s`] = { each, parallel: isParallel(one) || undefined, until: question("until") };
    return loop(`${id}s`, each ? 3 : 2, [own]);
  });
  return { ...hankOf(...steps), ...sidecar(options), ...files };
}
