/**
 * What goes from run to run. `carry/` on the branch describes the last finished run: the files that it got, those that it
 * left, a hash of its data and parameters, and one of the discussion. A run that may reuse it, on the same data and
 * parameters, gets what it got. Any other gets what it left.
 */
import { digest } from "../../base/digest.js";
import { compilePatterns, unmatchedPatterns } from "../../base/files/patterns.js";
import { counted, grouped, someOf } from "../../base/format.js";
import { allFiles, EMPTY_TREE, subtree, type Tree } from "../../base/git/tree.js";
import { DISCUSSION_FILES, isDiscussion, PREVIOUS_DIR } from "../../base/layout.js";
import { UserError } from "../../base/user-error.js";
import { codonsOf, type Hank } from "../../hank/hank.js";
import type { Inputs, PreviousFiles } from "../../workspace/inputs.js";
import { entriesIn, type Snapshot } from "../../workspace/snapshot/snapshot.js";
import { BRANCH, DamagedHistory } from "../checkpoint/format.js";
import type { Ledger } from "../checkpoint/ledger.js";
import type { Checkpoints } from "../checkpoint/open.js";
import type { Publisher } from "../checkpoint/publisher.js";
import type { Edits } from "../checkpoint/repository.js";

const [GOT, LEFT, RAN_ON, HEARD] = ["got", "left", "inputs", "discussion"];
/** They are held in memory, and laid down for each rig and agent. */
const [MAX_FILES, MAX_BYTES] = [1000, 10 * 2 ** 20];
const LIMIT = `${grouped(MAX_FILES)} files and ${MAX_BYTES / 2 ** 20} MiB`;

export const NOTHING_CARRIED: Edits = [[BRANCH.carry, undefined]];

type Branch = Pick<Checkpoints, "store" | "ledger">;

interface CarryRequest {
  hank: Hank;
  slug: string;
  rehearse: boolean;
  startNew: boolean;
  isRerun?: boolean;
  followsDiscussion?: boolean;
  /** It only goes on with the last run, or delivers it. */
  keepsAll?: boolean;
  /** An eval's run is always like a first one, or it would depend on which variant ran before it. */
  sample?: object;
  /** In place of what the last run left. */
  inherited?: Tree;
}

export class Carry {
  previous: PreviousFiles = new Map();
  /** Tells people what `previous/` holds. */
  note?: string;
  private got = EMPTY_TREE;
  private edits = NOTHING_CARRIED;

  private constructor(
    private readonly branch: Branch,
    private readonly patterns: string[],
    private readonly runsOn: string,
    private readonly hears: string,
  ) {}

  /** `inputs` are without `previous/`. */
  static async open(branch: Branch, request: CarryRequest, { hashes, own }: Inputs): Promise<Carry> {
    const { hank, slug, rehearse, startNew } = request;
    if (hank.carry.length === 0) return new Carry(branch, [], "", "");
    const data = Object.entries(hashes).filter(([path]) => !own.has(path) && !isDiscussion(path));
    const carry = new Carry(
      branch,
      hank.carry,
      digest([data.sort(), hank.params.map(({ name, value }) => [name, value])]),
      digest(DISCUSSION_FILES.map((path) => hashes[path])),
    );
    const { state } = branch.ledger;
    if (request.sample) return carry;
    // Starting new is the way past another hank's checkpoints, and past damaged ones.
    if (state?.rehearsal !== rehearse || (startNew && state.slug !== slug)) return carry;
    await carry.load(request, state.status === "completed").catch((error: unknown) => {
      if (!startNew || !(error instanceof DamagedHistory)) throw error;
      carry.note = `there is no ${PREVIOUS_DIR}/, because ${error.message}`;
    });
    return carry;
  }

  /** For the run's first commit. A resume and the parts of a matrix then make the same choice. */
  atStart(): Edits {
    return this.edits;
  }

  /** For the last commit of a run that completed. */
  async atEnd(snapshot: Snapshot, publisher: Publisher, warn: (message: string) => void): Promise<Edits> {
    const { patterns, got, runsOn, hears } = this;
    if (patterns.length === 0) return [];
    const { matches, reaches } = compilePatterns([patterns]);
    const found = [...entriesIn(snapshot.entries.get(BRANCH.workspace), reaches)];
    const sizes = found.flatMap(([path, entry]) => (entry.kind === "file" && matches(path) ? entry.size : []));
    if (!fits(sizes))
      throw new UserError(
        `"carry" names ${counted(sizes.length, "file")} of ${grouped(sum(sizes))} bytes, and the limit is ${LIMIT}`,
        "carry fewer or smaller files",
      );

    const left = await publisher.publishCarried(snapshot);
    const paths = Array.from(allFiles(left), ([path]) => path);
    for (const pattern of unmatchedPatterns(patterns, paths))
      warn(`carry: "${pattern}" matched no saved file at the end of the run, so the next run gets none`);
    const { repository } = this.branch.store;
    const hashes = { [RAN_ON]: repository.writeFile(runsOn), [HEARD]: repository.writeFile(hears) };
    const entries = Object.entries({ [GOT]: got, [LEFT]: left, ...hashes });
    return [[BRANCH.carry, repository.editTree(EMPTY_TREE, entries)]];
  }

  private async load(
    { hank, startNew, isRerun, followsDiscussion, keepsAll, inherited }: CarryRequest,
    isAfterFinish: boolean,
  ): Promise<void> {
    const { store, ledger } = this.branch;
    // Such a codon fetches what is not in the data, so no two runs are on the same.
    const fetchesAnew = isAfterFinish && !keepsAll && codonsOf(hank).some(({ ci }) => ci.reuse === false);
    const stored = (name: string): Promise<string | undefined> => store.history.text(ledger.tip ?? "", inCarry(name));
    // With what the last run got, every step that sees the discussion would do that run's work again.
    const hearsMore = followsDiscussion && !keepsAll && !ledger.state?.pause && (await stored(HEARD)) !== this.hears;
    const mayReuse = !hearsMore && (isRerun || !(startNew || fetchesAnew));
    const isSame = mayReuse && (await stored(RAN_ON)) === this.runsOn;
    const got = inherited ?? subtree(subtree(await ledger.treeAt(), BRANCH.carry), isSame ? GOT : LEFT);

    this.previous = await this.read(got);
    this.got = got;
    this.edits = mayReuse ? [] : [GOT, RAN_ON].map((name) => [inCarry(name), undefined]);
    if (this.previous.size === 0) return;
    const origin = isSame ? "got, since the data and the parameters are the same" : "left";
    this.note = `${someOf([...this.previous.keys()], 3)}: what the last finished run ${origin}`;
  }

  private async read(tree: Tree): Promise<PreviousFiles> {
    const { repository, history } = this.branch.store;
    const files = [...allFiles(tree)];
    const sizes = await repository.sizesOf(files.slice(0, MAX_FILES).map(([, { id }]) => id));
    if (!fits(files.map(([, { id }]) => sizes.get(id) ?? 0))) throw new DamagedHistory(`they carry more than ${LIMIT}`);
    const previous = new Map<string, { content: Buffer; mode: number }>();
    for (const [path, file] of files) {
      const mode = file.mode === "100755" ? 0o755 : 0o644;
      previous.set(`${PREVIOUS_DIR}/${path}`, { content: await history.content(file, path), mode });
    }
    return previous;
  }
}

/** For a finished run that is rolled back or not delivered. The next run then gets what that one got. */
export async function withoutWhatItLeft(ledger: Ledger): Promise<Edits> {
  if (ledger.state?.status !== "completed") return [];
  return [[inCarry(LEFT), subtree(subtree(await ledger.treeAt(), BRANCH.carry), GOT)]];
}

const inCarry = (name: string): string => `${BRANCH.carry}/${name}`;
const sum = (sizes: number[]): number => sizes.reduce((total, size) => total + size, 0);
const fits = (sizes: number[]): boolean => sizes.length <= MAX_FILES && sum(sizes) <= MAX_BYTES;
