import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { recipe } from "../support/act.js";
import { markdownNodes, read } from "./repository.js";

const pasted = markdownNodes(read("README.md")).find((node) => node.type === "code" && node.lang === "yaml").value;
const contains = (text = "", part: string) => text.toLowerCase().includes(part);

/** `act` ignores `concurrency`. These expressions are JavaScript too, but that GitHub reads a field of nothing as nothing. */
function fill(template: string, github: object): string {
  const evaluate = (code: string) => runInNewContext(code.replaceAll(".", "?."), { github, contains }) || "";
  return template.replace(/\$\{\{(.*?)\}\}/gs, (_, code) => evaluate(code));
}

test.each([
  ["README", pasted],
  ["recipe", recipe("Review")],
])(
  "in the %s's workflow, no comment cancels a push's review, and only one that starts a job with a key joins a queue",
  (_, text) => {
    const { concurrency, jobs } = parse(text);
    let runs = 0;
    function queuesOf(name: string, event: object) {
      const github = { event_name: name, event: { repository: { id: 1 }, ...event }, run_id: ++runs };
      const condition = jobs.review.if.startsWith("$") ? jobs.review.if : `\${{ ${jobs.review.if} }}`;
      const [group, cancels] = [concurrency.group, concurrency["cancel-in-progress"]].map((one) => fill(one, github));
      return { group, cancels: cancels !== "", job: fill(condition, github) && fill(jobs.review.concurrency, github) };
    }
    const pull_request = { number: 7, head: { repo: { id: 1 } } };
    const inThread = (comment: object, { head } = pull_request) =>
      queuesOf("pull_request_review_comment", { pull_request: { number: 7, head }, comment });
    const onForks = [{ id: 2 }, null].flatMap((repo) =>
      [{ body: "Why?", in_reply_to_id: 1 }, { body: "/hank ask" }].map((comment) =>
        inThread(comment, { head: { repo } }),
      ),
    );
    const inConversation = (body: string) =>
      queuesOf("issue_comment", { issue: { number: 7, pull_request }, comment: { body } });

    expect(queuesOf("pull_request", { action: "synchronize", pull_request })).toEqual({
      group: "review-7-push",
      cancels: true,
      job: "review-7",
    });
    for (const talk of [
      inThread({ body: "Why?", in_reply_to_id: 1 }),
      inThread({ body: "/hank ask" }),
      inConversation("/hank ask"),
    ])
      expect(talk).toEqual({ group: "review-7-talk", cancels: false, job: "review-7" });
    for (const chat of [inThread({ body: "Nice." }), inConversation("Nice."), ...onForks])
      expect(chat).toEqual({ group: expect.stringMatching(/^review-7-\d+$/), cancels: false, job: "" });
  },
);
