import { randomUUID } from "node:crypto";
import { closeSync, existsSync, fstatSync, mkdirSync, openSync, readSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import {
  type Emit,
  type EventData,
  type EventType,
  type HankEvent,
  LASTING_EVENTS,
  type NoticeCode,
  warning,
} from "../base/events.js";
import { redactJson, type Secrets } from "../base/gate/secrets.js";
import { codeOf } from "../base/user-error.js";
import type { Ledger } from "../store/checkpoint/ledger.js";
import type { Checkpoints } from "../store/checkpoint/open.js";
import type { Clock } from "./engine/clock.js";

/** Returns the event as it was published, with secrets removed. */
type Emitter = <T extends EventType>(type: T, data: EventData[T]) => HankEvent;

export type RunEvents = Pick<Journal, "emit" | "show" | "keep" | "warnOnce">;

/** Every event passes through here: to the journal file, to the branch if it lasts, and to whoever listens. */
export class Journal {
  private readonly listeners: ((event: HankEvent) => void)[] = [];
  private readonly warned = new Set<string>();

  private constructor(
    private readonly fd: number,
    private readonly ledger: Ledger,
    private readonly secrets: Secrets,
    private readonly clock: Clock,
  ) {}

  /** On a new machine, the file starts with what the branch knows. `unwritten` is what a kill kept from the branch. */
  static async open(
    file: string,
    { store, ledger }: Checkpoints,
    secrets: Secrets,
    clock: Clock,
    unwritten: HankEvent[],
  ): Promise<Journal> {
    mkdirSync(dirname(file), { recursive: true });
    const isNew = !existsSync(file) || statSync(file).size === 0;
    const journal = new Journal(openSync(file, "a+"), ledger, secrets, clock);
    if (isNew)
      for (const event of [...(await store.readEvents()), ...unwritten]) journal.write(`${JSON.stringify(event)}\n`);
    else if (!journal.endsWithNewline()) journal.write("\n");
    for (const event of unwritten) ledger.append(event);
    return journal;
  }

  subscribe(listener: (event: HankEvent) => void): void {
    this.listeners.push(listener);
  }

  readonly emit: Emitter = (type, data) => this.publish(this.eventOf(type, data));

  /** For an event that the branch can do without, or gets later or in a shorter form through `keep`. */
  readonly show: Emitter = (type, data) => this.publish(this.eventOf(type, data), false);

  readonly keep: Emit = (type, data) => this.ledger.append(this.eventOf(type, redactJson(data, this.secrets)));

  /** A warning about the run as a whole. */
  readonly warnOnce = (message: string, code?: NoticeCode): void => {
    if (!this.warned.has(message)) this.emit("error", warning(message, undefined, code));
    this.warned.add(message);
  };

  publish(raw: HankEvent, lasts = raw.type in LASTING_EVENTS): HankEvent {
    const event = { ...raw, data: redactJson(raw.data, this.secrets) } as HankEvent;
    this.write(`${JSON.stringify(event)}\n`);
    if (lasts) this.ledger.append(event);
    for (const listener of this.listeners) listener(event);
    return event;
  }

  close(): void {
    closeSync(this.fd);
  }

  private eventOf<T extends EventType>(type: T, data: EventData[T]): HankEvent {
    return { id: randomUUID(), timestamp: new Date(this.clock.now()).toISOString(), type, data } as HankEvent;
  }

  /** A kill can leave half a line. */
  private endsWithNewline(): boolean {
    const last = Buffer.alloc(1);
    readSync(this.fd, last, 0, 1, fstatSync(this.fd).size - 1);
    return last.toString() === "\n";
  }

  private write(text: string): void {
    try {
      writeFileSync(this.fd, text);
    } catch (error) {
      // The next checkpoint reports a full disk, from a place where the run can end cleanly.
      if (codeOf(error) !== "ENOSPC" && codeOf(error) !== "EDQUOT") throw error;
    }
  }
}
