/** Like `map`, with so many at work at once. After an error nothing more begins, and what has begun is finished first. */
export async function inTurns<T, R>(items: T[], atOnce: number, work: (item: T) => Promise<R>): Promise<R[]> {
  const [queue, results]: [IterableIterator<[number, T]>, R[]] = [items.entries(), []];
  const errors: unknown[] = [];
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) if (errors.length === 0) results[index] = await work(item);
  };
  const workers = Array.from({ length: Math.min(atOnce, items.length) }, () =>
    worker().catch((error) => errors.push(error)),
  );
  await Promise.all(workers);
  if (errors.length > 0) throw errors[0];
  return results;
}
