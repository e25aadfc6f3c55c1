import { type Account, type Answer, type Call, LONGEST_BODY, NOT_FOUND, needOn, page, type World } from "./routes.js";

export interface StoredComment {
  id: number;
  issue: number;
  body: string;
  user: Account;
  html_url: string;
  created_at: string;
  reactions: string[];
}

const TOO_LONG: Answer = [422, { message: "Body is too long (maximum is 65536 characters)" }];

/** The comments of issues and pull requests, and their reactions. */
export function commentRoutes(world: World) {
  const comments: StoredComment[] = [];
  const sent = ({ issue, reactions, ...fields }: StoredComment) => fields;

  function addComment(author: string | Account, body: string, issue = 7): StoredComment {
    const id = world.nextId();
    const user = typeof author === "string" ? { login: author, type: "User" } : author;
    const html_url = `https://github.example/acme/demo/pull/${issue}#issuecomment-${id}`;
    const comment = { id, issue, body, user, html_url, created_at: new Date().toISOString(), reactions: [] };
    comments.push(comment);
    return comment;
  }

  const onComment = (level: "read" | "write", act: (comment: StoredComment, call: Call) => Answer) => (call: Call) => {
    const comment = comments.find(({ id }) => id === Number(call.params.comment_id));
    if (!comment) return NOT_FOUND;
    needOn(world, comment.issue, level);
    return act(comment, call);
  };

  return {
    state: {
      comments,
      addComment,
      /** The comments that the Action posted: its status comments, its calls for a person, its refusals or its answers. */
      posted: (kind: "status" | "waiting" | "reply" | "answer" = "status") =>
        comments.filter(({ user, body }) => user === world.user && body.startsWith(`<!-- hank-action:${kind} `)),
    },
    routes: {
      "GET ~/issues/{issue_number}/comments"({ params, url }: Call): Answer {
        needOn(world, params.issue_number, "read");
        return page(comments.filter(({ issue }) => issue === Number(params.issue_number)).map(sent), url);
      },
      "POST ~/issues/{issue_number}/comments"({ params, body: { body } }: Call): Answer {
        needOn(world, params.issue_number, "write");
        if (body.length > LONGEST_BODY) return TOO_LONG;
        return [201, sent(addComment(world.user, body, Number(params.issue_number)))];
      },
      "GET ~/issues/comments/{comment_id}": onComment("read", (comment) => [200, sent(comment)]),
      "PATCH ~/issues/comments/{comment_id}": onComment("write", (comment, { body: { body } }) =>
        body.length > LONGEST_BODY ? TOO_LONG : [200, sent(Object.assign(comment, { body }))],
      ),
      "DELETE ~/issues/comments/{comment_id}": onComment("write", (comment) => {
        comments.splice(comments.indexOf(comment), 1);
        return [204];
      }),
      "POST ~/issues/comments/{comment_id}/reactions": onComment("write", (comment, { body: { content } }) => [
        201,
        { id: comment.reactions.push(content), content },
      ]),
    },
  };
}
