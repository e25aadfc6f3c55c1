import type { Sentinels } from "../../agents/sentinel/sentinels.js";
import { type Emit, type EventData, LASTING_EVENTS, type NoticeCode, warning } from "../../base/events.js";
import { modelShown, type Place } from "../../hank/plan/place.js";
import type { RunEvents } from "../journal.js";

/** One codon's events. Its sentinels hear these, and no other codon's. */
export class CodonEvents {
  sentinels?: Sentinels;
  hasPrompted = false;
  private held?: EventData["codon.preparing"];
  private readonly warned = new Set<string>();

  constructor(
    private readonly place: Place,
    private readonly run: RunEvents,
  ) {}

  /** A codon whose rig is only being checked leaves nothing on the branch, unless more comes of it. */
  begin(isCheck: boolean): void {
    const { id, codon, loop } = this.place;
    const data = { codonId: id, codonName: codon.name, model: modelShown(codon), loop };
    this.run[isCheck ? "show" : "emit"]("codon.preparing", data);
    if (isCheck) this.held = data;
  }

  readonly emit: Emit = (type, data) => {
    if (this.held && type in LASTING_EVENTS) {
      this.run.keep("codon.preparing", this.held);
      this.held = undefined;
    }
    this.hasPrompted ||= type === "codon.prompted";
    const event = this.run.emit(type, data);
    this.sentinels?.observe(event);
  };

  readonly warn = (message: string, code?: NoticeCode): void => {
    if (!this.warned.has(message)) this.emit("error", warning(message, this.place.id, code));
    this.warned.add(message);
  };
}
