/** Whether the hank and the data are those that an older format's commit was made with. Both store hashes of each. */
import { digest, slowDigest } from "../../base/digest.js";
import { ATTRIBUTES_FILE, isDiscussion } from "../../base/layout.js";
import { isBuiltin } from "../../hank/builtin.js";
import { isModelCredential } from "../../hank/credentials.js";
import type { Place } from "../../hank/plan/place.js";
import { passedByKind } from "../../sandbox/environment.js";
import type { KeyParts } from "../../store/checkpoint/state.js";
import type { Store } from "../../store/checkpoint/store.js";
import type { RunFacts } from "../../store/results/cursor.js";
import { changedNames, explain, listChanged } from "../../store/results/explain.js";
import { hashParts, portable } from "../../store/results/key.js";
import { HANK_FILE_PREFIX } from "../../store/results/own-files.js";
import { hashInputs, type InputHashes, type Inputs } from "../../workspace/inputs.js";
import type { PlanOptions } from "../prepare.js";

/** The parts of a key that an older format hashed as we do. The fixtures hold us to that. */
const OF_THE_RUN = ["mode", "replay", "workspace", "environment"];
const OF_THE_CODON =
  `compat prompt systemPrompt exhaustWithPrompt model continuationMode rigSetup rigSources rehearsal env
  budget checkpointedFiles outputFiles archiveOnSuccess sentinels sidecar`.split(/\s+/);
const SINCE_VERSION_2 = ["modelDefinition", "maxExtensions", "autoCompact", "toolkit", "loop"];

/** Says what has changed for a codon since a commit, if anything has. */
export type ChangeFinder = (sha: string, place: Place) => Promise<string | undefined>;

/** The hashes of the data, as that version can be compared with. */
export function dataAmong(hashes: InputHashes, { own }: Inputs, version: number): InputHashes {
  const isData = (path: string): boolean =>
    !path.startsWith(HANK_FILE_PREFIX) && !own.has(path) && !isDiscussion(path) && path !== ATTRIBUTES_FILE;
  return Object.fromEntries(
    Object.entries(hashes)
      .filter(([path]) => isData(path))
      .map(([path, hash]) => [path, hash.replace(version > 1 ? /(?<=^link:\w+):.*/ : /^link:|:.*|\+x$/g, "")]),
  );
}

export async function changeFinder(
  store: Store,
  version: number,
  facts: RunFacts,
  options: PlanOptions,
): Promise<ChangeFinder> {
  const { hank, definitions } = facts;
  // Version 1 left the files that rigs copy out of the data.
  const inputs =
    version > 1 ? facts.inputs : await hashInputs({ ...options, hank: { ...hank, steps: [] }, context: undefined });
  const comparable = (hashes: InputHashes): InputHashes => dataAmong(hashes, inputs, version);
  const now = comparable(inputs.hashes);

  const passed = Object.entries(passedByKind(options).values).filter(
    ([name]) => !/(^|_)BASE_URL$/i.test(name) && !isModelCredential(name),
  );
  const environment = passed.length > 0 ? slowDigest(Object.fromEntries(passed)) : undefined;
  // A built-in hank changes with the release. One of a single codon has its instructions in its prompt.
  const isOurs = isBuiltin(options.hankPath) && hank.steps.length > 1;
  const names = isOurs ? OF_THE_RUN : [...OF_THE_RUN, ...OF_THE_CODON, ...(version > 1 ? SINCE_VERSION_2 : [])];
  const pick = (parts: KeyParts): KeyParts =>
    Object.fromEntries(Object.entries(parts).filter(([name]) => names.includes(name)));

  const filesAt = new Map<string, Promise<InputHashes>>();
  return async (sha, place) => {
    const { id, ci } = place.codon;
    const before = (await store.readState(sha)).fingerprints[id];
    if (!before) return "it is new";
    const files = {
      before: await (filesAt.set(sha, filesAt.get(sha) ?? store.history.inputs(sha)).get(sha) ?? {}),
      now: definitions.files,
    };
    const { environment: _, ...defined } = definitions.codons[id] ?? {};
    // Both formats hashed a temperature of 0 where none was written.
    const sentinels = place.codon.sentinels.map((one) => ({ ...one, llmParams: { temperature: 0, ...one.llmParams } }));
    const asHashedThen = hashParts(
      version === 1
        ? { environment, sidecar: ci, sentinels }
        : { environment, sentinels: portable({ ...place.codon, sentinels }, hank).sentinels },
    );
    if (version === 1 && digest(ci) === digest({})) delete defined.sidecar;
    const parts = { before: pick(before), now: pick({ ...defined, ...asHashedThen }) };
    return (
      explain(parts, files, place, hank, facts.inputs) ||
      listChanged(changedNames({ before: comparable(files.before), now }))
    );
  };
}
