import { isCommitId } from "../address.js";
import type { Finding } from "../diagnostic.js";
import type { Draft } from "../draft.js";
import { quote } from "../wording.js";

/** Whoever can move a branch or a tag decides what runs here. */
export function* checkOrigin({ options: { origin }, start }: Draft): Generator<Finding> {
  if (!origin || isCommitId(origin.ref)) return;
  yield {
    rule: "hank-ref-can-move",
    at: start,
    message: `this hank comes from ${origin.ref ? quote(origin.ref) : "the default branch"} of ${origin.repository}, which can move`,
    hint: `as the ref, write the commit that it is at now: ${origin.commit}`,
  };
}
