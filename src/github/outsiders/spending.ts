/** What unasked runs have spent in the last day, in the whole repository. Anyone can open any number of pull requests. */
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { type ListPlace, type SharedList, updateList } from "../shared-list.js";

const entry = z.object({ id: z.string(), at: z.iso.datetime(), pullRequest: z.int(), usd: z.number().nonnegative() });

export const SPENDING: SharedList<z.infer<typeof entry>> = {
  ref: "refs/hank-outsiders/spending",
  file: "spending.json",
  entry,
  subject: "Record what an outsider's run may spend",
};

const DAY_MS = 24 * 60 * 60 * 1000;
/** A run holds all that it may spend until it ends, and must leave room for those that start meanwhile. */
const MOST_SHARE = 1 / 4;
/** A run with less would stop after its first call, which no ceiling can cut short. */
const LEAST_SHARE = 1 / 100;

export interface Allowance {
  usd: number;
  /** Puts what the run really spent in its place. A run that is killed before this keeps all of it. */
  settle(spentUsd: number): Promise<void>;
}

interface Claim {
  pullRequest: number;
  wantedUsd: number;
  limitUsd: number;
  now?: number;
}

/** Sets money aside before the run starts, so that runs side by side cannot pass the limit. Absent if none is left. */
export async function claimAllowance(place: ListPlace, claim: Claim): Promise<Allowance | undefined> {
  const { pullRequest, wantedUsd, limitUsd, now = Date.now() } = claim;
  const own = { id: randomUUID(), at: new Date(now).toISOString(), pullRequest };
  let usd = 0;
  await updateList(SPENDING, place, async (all) => {
    // A push that seemed to fail may have arrived.
    const others = all.filter(({ id, at }) => id !== own.id && Date.parse(at) > now - DAY_MS);
    const left = limitUsd - others.reduce((sum, other) => sum + other.usd, 0);
    usd = left < limitUsd * LEAST_SHARE ? 0 : Number(Math.min(wantedUsd, limitUsd * MOST_SHARE, left).toPrecision(6));
    return usd > 0 ? [...others, { ...own, usd }] : all;
  });
  const settle = (spentUsd: number): Promise<void> =>
    updateList(SPENDING, place, async (all) => [
      ...all.filter(({ id }) => id !== own.id),
      ...(spentUsd > 0 ? [{ ...own, usd: spentUsd }] : []),
    ]);
  return usd > 0 ? { usd, settle } : undefined;
}
