/** The repeats of a case tend to agree, so they are no further evidence about other cases. The unit here is always the case. */

/** For 95%. */
const Z = 1.959964;

export interface Rate {
  value: number;
  /** With 95% confidence. */
  low: number;
  high: number;
}

/** What one case adds to a rate, as a mean over its repeats. */
export type Share = [hits: number, of: number];

/**
 * Wilson's interval, as if all that a case holds stood or fell together. That is the most that it can vary, so the interval
 * errs on the wide side. Cases of unequal weight count as fewer, by Kish's formula.
 */
export function rateOf(shares: Share[]): Rate | undefined {
  const total = sum(shares.map(([, of]) => of));
  if (total === 0) return undefined;
  const value = sum(shares.map(([hits]) => hits)) / total;
  const cases = total ** 2 / sum(shares.map(([, of]) => of ** 2));
  const pull = Z ** 2 / cases;
  const middle = (value + pull / 2) / (1 + pull);
  const reach = Math.sqrt(pull * value * (1 - value) + pull ** 2 / 4) / (1 + pull);
  return { value: rounded(value), low: rounded(Math.max(0, middle - reach)), high: rounded(middle + reach) };
}

/**
 * How often a total this far from zero would come about if two variants were alike, so that each case's difference in
 * passes could as well have had the other sign. It is exact, and with one repeat it is McNemar's test.
 */
export function chanceOf(differences: number[]): number {
  let chances = new Map([[0, 1]]);
  for (const difference of differences.filter(Boolean)) {
    const next = new Map<number, number>();
    for (const [total, chance] of chances)
      for (const to of [total + difference, total - difference]) next.set(to, (next.get(to) ?? 0) + chance / 2);
    chances = next;
  }
  const seen = Math.abs(sum(differences));
  return rounded(sum([...chances].map(([total, chance]) => (Math.abs(total) >= seen ? chance : 0))));
}

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const mean = (values: number[]): number => (values.length === 0 ? 0 : sum(values) / values.length);
/** Takes off the noise of floating-point sums, so that 9 of 10 meets a least rate of 0.9. */
export const rounded = (value: number): number => Number(value.toFixed(10));
