import type { Diagnostic } from "./diagnostic.js";

/** Lines and columns start at 1, columns count UTF-16 code units, and the end is exclusive. */
export interface Range {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

export interface Span {
  source: Source;
  start: number;
  end: number;
  pointer: string;
}

/** Somewhere that a diagnostic can point at. It is worked out on demand, since most hanks have no diagnostics. */
export interface Spot {
  span(): Span;
}

const EXCERPT_MARGIN = 70;

/** The text of a file, and where its offsets are. */
export class Source {
  #lineStarts?: number[];

  constructor(
    /** Absolute. */
    readonly path: string,
    readonly text: string,
  ) {}

  at(start: number, length: number): Spot {
    const clamp = (offset: number): number => Math.min(offset, this.text.length);
    return { span: () => ({ source: this, start: clamp(start), end: clamp(start + length), pointer: "" }) };
  }

  range(start: number, end: number): Range {
    const from = this.#position(start);
    const to = this.#position(end);
    return { ...from, endLine: to.line, endColumn: to.column };
  }

  excerpt(start: number, end: number): Diagnostic["excerpt"] {
    const lead = this.#position(start).column - 1;
    const [rest = ""] = this.text.slice(start, start + 3 * EXCERPT_MARGIN).split(/[\r\n]/, 1);
    const marked = rest.slice(0, Math.min(end - start, 2 * EXCERPT_MARGIN));
    const after = rest.slice(marked.length);
    return {
      before: (lead > EXCERPT_MARGIN ? "…" : "") + this.text.slice(start - Math.min(lead, EXCERPT_MARGIN), start),
      marked,
      after: after.length < EXCERPT_MARGIN ? after : `${after.slice(0, EXCERPT_MARGIN)}…`,
    };
  }

  #position(offset: number): { line: number; column: number } {
    this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    let [low, high] = [0, this.#lineStarts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.#lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (this.#lineStarts[low] ?? 0) + 1 };
  }
}
