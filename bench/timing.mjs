export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Median milliseconds by name. The contenders take turns, so that a noisy moment hits them all alike. */
export async function race(rounds, contenders) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, work] of Object.entries(contenders)) times[name].push(await timed(() => work(round)));
  }
  return Object.fromEntries(Object.entries(times).map(([name, values]) => [name, median(values)]));
}

export const against = (ours, theirs) => `${Math.round(ours)} ms against ${Math.round(theirs)} ms`;
