import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { AttemptAnswers } from "../../agents/answers/attempt.js";
import {
  formatRecord,
  MAX_RECORD_BYTES,
  oversized,
  type Recording,
  type StoredAnswer,
  scopeKey,
} from "../../agents/answers/format.js";
import type { AttemptRequest, BegunAttempt, RecordSource } from "../../agents/answers/source.js";
import { digest } from "../../base/digest.js";
import { writeAtomically } from "../../base/files/atomic.js";
import { someOf } from "../../base/format.js";
import type { Secrets } from "../../base/gate/secrets.js";
import type { TreeFile } from "../../base/git/tree.js";
import type { Layout } from "../../base/layout.js";
import { once } from "../../base/memoized.js";
import { messageOf } from "../../base/user-error.js";
import type { Checkpoints } from "../checkpoint/open.js";
import type { RecordingNote } from "../checkpoint/recording-note.js";
import type { OtherExecution } from "../checkpoint/source.js";
import type { Store } from "../checkpoint/store.js";
import { catalogueOf } from "../results/borrowing.js";
import type { Catalogue } from "../results/catalogue.js";
import { Drafts, type RecordingDraft } from "./drafts.js";
import { type Known, Recordings } from "./recordings.js";

export interface RecordParts extends Pick<Checkpoints, "store"> {
  layout: Layout;
  secrets: Secrets;
  /** The other executions whose answers it may use. */
  sources: readonly OtherExecution[];
  warn(message: string): void;
}

/** What the next commit must carry. */
export interface Unsaved {
  notes: RecordingNote[];
  file: TreeFile;
}

/** An execution's recorded answers. Like its results they are found in the branch's history, and voided with them. */
export class AnswerRecord implements RecordSource {
  /** What a killed run had paid for since its last commit. */
  readonly forgottenUsd: number;
  /** Warnings about the files that earlier runs left on this machine. */
  readonly faults: string[] = [];
  private readonly own: Recordings;
  private readonly files: Drafts;
  private readonly drafts = new Map<string, RecordingDraft>();
  private readonly changed = new Set<RecordingDraft>();
  /** This run's recordings, and those of the unfinished results that it went on from. */
  private readonly begun = new Set<string>();
  private readonly passedOver = new Set<string>();

  constructor(
    private readonly parts: RecordParts,
    catalogue: Catalogue,
    startsNew: boolean,
  ) {
    this.files = new Drafts(parts.layout.answersDir);
    this.own = new Recordings(parts.store, parts.warn).load(catalogue);
    const saved = (id: string): number => this.own.known.get(id)?.note.answers ?? 0;
    for (const draft of this.files.find(saved, (fault) => this.faults.push(fault))) {
      this.drafts.set(draft.note.id, draft);
      if (!this.own.known.has(draft.note.id))
        this.own.add(draft.note, catalogue.standingOf(draft.note.base, draft.note.step));
      if (draft.unsaved.length > 0) this.changed.add(draft);
    }
    if (startsNew) for (const known of this.own.known.values()) known.standing = undefined;
    const unsaved = [...this.changed].flatMap((draft) => draft.unsaved);
    this.forgottenUsd = unsaved.reduce((sum, { paidUsd = 0 }) => sum + paidUsd, 0);
  }

  /** Takes in the commits that it does not know yet. */
  load(catalogue: Catalogue): void {
    this.own.load(catalogue);
  }

  /** Says whether a codon, in any of its iterations or tasks, has answers to draw on. */
  async coverage(): Promise<(codonId: string) => boolean> {
    const all = [this.own, ...(await this.others())];
    return (codonId) => all.some((recordings) => recordings.covers(codonId));
  }

  async begin({ scope, codonId, step, follows, isFresh, warn }: AttemptRequest): Promise<BegunAttempt> {
    const { store, secrets } = this.parts;
    // Ids sort by time, which puts the drafts of a killed run in order.
    const id = Date.now().toString(16).padStart(12, "0") + randomBytes(4).toString("hex");
    const note = {
      id,
      codon: digest(codonId),
      step,
      scope: digest(scopeKey(scope)),
      base: store.line.at(-1)?.sha ?? "",
      answers: 0,
    };
    const earlier = isFresh || this.passedOver.has(step) ? [] : await this.earlierAnswers(note.scope);

    const draft: RecordingDraft = { note, scope, unsaved: [], holdsSecret: false, bytes: 0 };
    this.drafts.set(id, draft);
    for (const one of [...follows, id]) this.begun.add(one);
    const write = (answer: StoredAnswer): void => {
      const fault = this.write(draft, answer);
      if (fault) warn(`Some answers of "${scope.step}" are not recorded: ${fault}`);
    };
    return { id, answers: new AttemptAnswers({ scope, earlier, secrets, warn, write }) };
  }

  /** Copies the recordings behind results that came from other executions. What those paid is no part of our spend. */
  async borrow(ids: string[]): Promise<void> {
    const lacking = ids.filter((id) => !this.own.known.has(id));
    const others = lacking.length > 0 ? await this.others() : [];
    const found = lacking.map(async (id) => {
      const other = others.find(({ known }) => known.has(id));
      const known = other?.known.get(id);
      return known && { note: known.note, recording: await other?.read(known) };
    });
    // They all go into one file of the next commit.
    let room = MAX_RECORD_BYTES / 2;
    for (const { note, recording } of (await Promise.all(found)).filter((one) => one !== undefined)) {
      room -= recording ? formatRecord([recording]).length : 0;
      if (!recording || room < 0) continue;
      const ours = { ...note, base: this.parts.store.line.at(-1)?.sha ?? "", answers: 0 };
      const draft = { note: ours, scope: recording.scope, unsaved: [], holdsSecret: false, bytes: 0 };
      this.drafts.set(note.id, draft);
      for (const answer of recording.answers) this.write(draft, { ...answer, paidUsd: undefined });
    }
  }

  drop(id: string): void {
    const [draft, known] = [this.drafts.get(id), this.own.known.get(id)];
    // An attempt that made no call has shown nothing to be wrong with the earlier answers.
    if (!draft || !known) return;
    known.note.dropped = draft.note.dropped = true;
    this.changed.add(draft);
  }

  passOver(step: string): void {
    this.passedOver.add(step);
  }

  get hasUnsaved(): boolean {
    return this.changed.size > 0;
  }

  takeUnsaved(): Unsaved | undefined {
    if (!this.hasUnsaved) return undefined;
    const drafts = [...this.changed];
    this.changed.clear();
    const recordings = drafts.map(({ note, scope, unsaved }) => {
      note.answers += unsaved.length;
      return { id: note.id, scope, answers: shareable(unsaved.splice(0)) };
    });
    return {
      notes: drafts.map(({ note }) => ({ ...note })),
      file: this.parts.store.repository.writeFile(formatRecord(recordings)),
    };
  }

  /** Writes the run's record file: the recordings that its results name, and then its own other attempts. */
  async writeRecordFile(ofResults: string[]): Promise<void> {
    const { layout, warn } = this.parts;
    const recordings: Recording[] = [];
    for (const id of new Set([...ofResults, ...this.begun])) {
      const known = this.own.known.get(id);
      const recording = known && (await this.read(known));
      if (recording) recordings.push(recording);
    }
    const write = (file: string, text: string): void => {
      try {
        writeAtomically(file, layout.stateDir, text);
      } catch (error) {
        warn(`the run's record of answers could not be written: ${messageOf(error)}`);
      }
    };
    const text = formatRecord(recordings.map((recording) => ({ ...recording, answers: shareable(recording.answers) })));
    write(layout.recordFile, text);
    const { fault } = oversized(text.length) ?? {};
    if (fault) warn(`this run cannot be replayed, because its record ${fault}`);

    const secretive = recordings.filter(({ answers }) => answers.some(({ secret }) => secret));
    rmSync(layout.privateRecordFile, { force: true });
    if (secretive.length === 0) return;
    write(layout.privateRecordFile, formatRecord(recordings));
    const steps = someOf([...new Set(secretive.map(({ scope }) => `"${scope.step}"`))], 3);
    warn(
      `the model was shown a secret in ${steps}, so its answers from there on are left off the branch and out of answers.jsonl`,
    );
  }

  /** After the run's last commit, only the drafts that hold more than the branch are still of use. */
  tidy(ofResults: string[]): void {
    const wanted = new Set(ofResults);
    const isOfUse = ({ id, scope }: RecordingNote): boolean =>
      wanted.has(id) || this.own.usable(scope).some(({ note }) => note.id === id);
    const kept = [...this.drafts.values()].filter(
      (draft) => this.changed.has(draft) || (draft.holdsSecret && isOfUse(draft.note)),
    );
    this.files.keepOnly(kept.map(({ note }) => note.id));
  }

  private async read(known: Known): Promise<Recording | undefined> {
    const { id } = known.note;
    return (this.drafts.has(id) ? this.files.read(id) : undefined) ?? this.own.read(known);
  }

  private write(draft: RecordingDraft, answer: StoredAnswer): string | undefined {
    const fault = this.files.append(draft, answer);
    if (!this.own.known.has(draft.note.id)) this.own.add(draft.note, { isFromFinishedRun: false });
    this.changed.add(draft);
    return fault;
  }

  /** The oldest first, so that ours win. Once an attempt of ours has gone wrong, theirs might lead the same way. */
  private async earlierAnswers(scope: string): Promise<(StoredAnswer & { outdated?: boolean })[]> {
    const others = this.own.hasDropped(scope) ? [] : (await this.others()).toReversed();
    const theirs = others.flatMap((other) => other.usable(scope).map((known) => other.read(known)));
    const earlier = (await Promise.all(theirs)).flatMap((recording) => datedAnswers(recording, true));
    for (const known of this.own.usable(scope))
      earlier.push(...datedAnswers(await this.read(known), known.standing?.isFromFinishedRun));
    return earlier;
  }

  private readonly others = once(async (): Promise<Recordings[]> => {
    const { sources, warn } = this.parts;
    const opened = sources.map((source) =>
      source.attempt(async (store) => {
        const readFile: Store["readFile"] = (...args) => source.attempt(() => store.readFile(...args));
        return new Recordings({ readFile }, warn).load(await catalogueOf(store));
      }),
    );
    return (await Promise.all(opened)).filter((recordings) => recordings !== undefined);
  });
}

function datedAnswers(recording: Recording | undefined, isOld = false): (StoredAnswer & { outdated?: boolean })[] {
  return (recording?.answers ?? []).map((answer) => ({ ...answer, outdated: answer.reachesOut && isOld }));
}

function shareable(answers: StoredAnswer[]): StoredAnswer[] {
  return answers.filter(({ secret }) => !secret);
}
