/** The secrets that this process knows of, in their common encodings too. */
export interface Secrets {
  add(value: string): void;
  redact(text: string): string;
  /** Whether a file holds one. It streams, so size does not matter. */
  foundIn(content: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<boolean>;
  /** With no secrets there is no need to read a file at all. */
  readonly isEmpty: boolean;
}
