export function scale(value, factor) {
  if (!Number.isFinite(value)) throw new TypeError(`expected a finite number, but got ${String(value)}`);
  return value * factor;
}
