/** An eval's comment on a pull request. However the step ends, an earlier commit's scores do not stay in it. */
import { digest } from "../../base/digest.js";
import { inlineCode } from "../../base/gate/markdown.js";
import { type Problem, UserError } from "../../base/user-error.js";
import { statusComment } from "../../github/comments.js";
import { startDelivery } from "../../github/delivery.js";
import { isNewer } from "../../github/event.js";
import { FEATURES } from "../../github/faults.js";
import { EVAL_PREFIX } from "../../github/marker.js";
import { blocks, link } from "../../report/comment/markup.js";
import type { Discussion } from "./conversation.js";
import { markSettled, markUnsettled } from "./settle.js";
import { type ActionStep, problemMarkdown } from "./step.js";

export interface EvalComment {
  finish(markdown: string): Promise<void>;
  fail(error: unknown): Promise<void>;
}

/** It is named by the inputs alone, so that it can be found even where the hank cannot. Without `on`, nothing is posted. */
export async function openEvalComment(
  step: ActionStep,
  on: Pick<Discussion, "thread" | "number" | "comments"> | undefined,
  { job, named, cases, key }: Record<"job" | "named" | "cases" | "key", string>,
): Promise<EvalComment> {
  const { event, inputs, runner, secrets } = step;
  if (!on) return { finish: async () => undefined, fail: async () => undefined };
  const ofJob = `${EVAL_PREFIX}${digest(job)}:`;
  const slug = ofJob + digest([named, cases, key, inputs.rehearse]);
  const [name, log] = [secrets.redact(named), link("Log", event.runUrl)];
  const comment = statusComment(on.thread, slug, event.order);
  let body = blocks(`### ⏳ Eval of ${inlineCode(name, 120)}: Running`, log);
  const warn = (fault: Problem): void => runner.annotate("warning", fault);
  const sender = startDelivery(FEATURES.comment, () => comment.write(body), warn);
  markUnsettled(step, { name: `Eval of ${name}`, slug, order: event.order, number: on.number });
  await sender.flush();

  // The job's other comments are those of its later steps, which this one's failure would skip, or of inputs since changed.
  for (const { marker } of on.comments) {
    if (marker?.kind !== "status" || marker.slug === slug || !marker.slug.startsWith(ofJob)) continue;
    if (!isNewer(event.order, marker.order)) continue;
    const outdated = blocks("### ⏸️ Eval: Out of date", `The job's latest run has not scored this one. ${log}`);
    await startDelivery(
      FEATURES.comment,
      () => statusComment(on.thread, marker.slug, marker.order).write(outdated),
      warn,
    ).flush();
  }

  async function finish(markdown: string): Promise<void> {
    body = markdown;
    await sender.flush();
    markSettled(step);
    runner.setOutputs({ "comment-id": comment.posted?.id, "comment-url": comment.posted?.url });
  }
  return {
    finish,
    fail(error) {
      const problem = error instanceof UserError ? error : { message: "hank-action itself failed; the log says how" };
      return finish(blocks(problemMarkdown(`❌ Eval of ${name}: Failed`, problem, secrets), log));
    },
  };
}
