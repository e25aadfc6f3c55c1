import {
  MAX_RECORD_BYTES,
  oversized,
  type ParsedRecord,
  parseRecord,
  type Recording,
} from "../../agents/answers/format.js";
import { digest } from "../../base/digest.js";
import { shortSha } from "../../base/format.js";
import { UserError } from "../../base/user-error.js";
import { BRANCH } from "../checkpoint/format.js";
import type { RecordingNote } from "../checkpoint/recording-note.js";
import type { Store } from "../checkpoint/store.js";
import type { Catalogue } from "../results/catalogue.js";

/** A step draws on this many of its latest attempts. Each holds all that it used, so older ones add little. */
const ATTEMPTS_KEPT = 5;

export interface Known {
  note: RecordingNote;
  /** The commits that each hold a part of it, in order. */
  commits: string[];
  /** Absent once a person has voided it. */
  standing?: { isFromFinishedRun: boolean };
}

/** The recordings that one execution's checkpoints have. */
export class Recordings {
  /** By id, the oldest first. */
  readonly known = new Map<string, Known>();
  private readonly byScope = new Map<string, Known[]>();

  constructor(
    private readonly store: Pick<Store, "readFile">,
    private readonly warn: (message: string) => void,
  ) {}

  /** Takes in the commits that it does not know yet. */
  load(catalogue: Catalogue): this {
    for (const { sha, recordings = [] } of catalogue.withRecordings) {
      for (const note of recordings) {
        const known = this.known.get(note.id) ?? this.add(note, catalogue.standingOf(note.base, note.step));
        known.note = { ...note, dropped: note.dropped || known.note.dropped };
        if (!known.commits.includes(sha)) known.commits.push(sha);
      }
    }
    return this;
  }

  add(note: RecordingNote, standing: Known["standing"]): Known {
    const known = { note: { ...note }, commits: [], standing };
    this.known.set(note.id, known);
    this.byScope.set(note.scope, [...(this.byScope.get(note.scope) ?? []), known]);
    return known;
  }

  /** Whether a codon, in any of its iterations or tasks, has answers to draw on. */
  covers(codonId: string): boolean {
    const codon = digest(codonId);
    return [...this.byScope.keys()].some((scope) => this.usable(scope).some(({ note }) => note.codon === codon));
  }

  hasDropped(scope: string): boolean {
    return this.byScope.get(scope)?.some(({ note }) => note.dropped) === true;
  }

  /** The oldest first. */
  usable(scope: string): Known[] {
    const all = this.byScope.get(scope) ?? [];
    const sinceDrop = all.slice(all.findLastIndex(({ note }) => note.dropped) + 1);
    return sinceDrop.filter(({ standing }) => standing).slice(-ATTEMPTS_KEPT);
  }

  async read({ note: { id }, commits }: Known): Promise<Recording | undefined> {
    const read = await Promise.all(commits.map(async (sha) => ({ sha, ...(await this.readCommit(sha)) })));
    for (const { sha, fault } of read)
      if (fault)
        this.warn(`the record of answers in commit ${shortSha(sha)} ${fault}, so some calls may be paid for again`);
    const parts = read.flatMap(({ recordings }) => recordings.filter((recording) => recording.id === id));
    return parts[0] && { ...parts[0], answers: parts.flatMap(({ answers }) => answers) };
  }

  private async readCommit(sha: string): Promise<ParsedRecord> {
    try {
      const file = await this.store.readFile(sha, BRANCH.answers, MAX_RECORD_BYTES);
      return file ? (oversized(file.size) ?? parseRecord(file.content)) : { recordings: [], fault: "is missing" };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { recordings: [], fault: `cannot be read (${error.message})` };
    }
  }
}
