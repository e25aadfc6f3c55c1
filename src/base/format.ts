// Numbers and lists as every message and view writes them. The report's browser code uses this file too.

export function money(usd: number | null): string {
  if (usd === null) return "unknown";
  if (usd > 0 && usd < 0.0001) return "<$0.0001";
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

export function duration(ms: number): string {
  if (ms < 9950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  const two = (value: number): string => String(value % 60).padStart(2, "0");
  return minutes < 60 ? `${minutes}m ${two(seconds)}s` : `${Math.floor(minutes / 60)}h ${two(minutes)}m`;
}

export function tokens(count: number): string {
  if (count < 1000) return String(Math.round(count));
  if (count < 999_500) return `${Number((count / 1000).toFixed(count < 10_000 ? 1 : 0))}k`;
  return `${Number((count / 1e6).toFixed(1))}M`;
}

export function percent(share: number): string {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
}

export function bytes(size: number): string {
  if (size < 1024) return `${size} B`;
  const [amount, unit] = size < 2 ** 20 ? [size / 1024, "KiB"] : [size / 2 ** 20, "MiB"];
  return `${Number(amount.toFixed(1))} ${unit}`;
}

export function grouped(count: number): string {
  // Intl would do, but takes longer to start than a whole validation.
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function date(epochMs: number): string {
  return `${new Date(epochMs).toISOString().slice(0, -8).replace("T", " ")} UTC`;
}

export function shortSha(sha: string): string {
  return sha.slice(0, 7);
}

/** At most `length` UTF-16 units, with an ellipsis where it was cut, and never half a character. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, Math.max(0, length - 1)).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** One argument of a shell command that a person may paste. */
export function shellWord(word: string): string {
  return /^[\w./:-][\w./:#-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The first few, and how many more there are. */
export function someOf(items: string[], limit: number): string {
  const more = items.length - limit;
  return items.slice(0, limit).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** The argument that says most about a tool call, on either harness. */
export function subjectOfCall(input: Record<string, unknown>): string {
  const { command, file_path, pattern, path, url, query, description } = input;
  return [command, file_path, pattern, path, url, query, description].find((value) => typeof value === "string") ?? "";
}
