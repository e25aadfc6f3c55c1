// Cuts the scripted model's stream events into small deltas, as real providers send them.

const cut = (text, size) => text.match(new RegExp(`.{1,${size}}`, "gsu")) ?? [];

/** Copies of an event, each with one piece of the text in `holderOf(event)`. */
function piecesOf(event, holderOf, keys, size) {
  const key = keys.find((name) => typeof holderOf(event)?.[name] === "string");
  if (!key) return [event];
  return cut(holderOf(event)[key], size).map((piece) => {
    const copy = structuredClone(event);
    holderOf(copy)[key] = piece;
    return copy;
  });
}

const anthropic = (event, size) => piecesOf(event, ({ delta }) => delta, ["text", "partial_json", "thinking"], size);

export const IN_SMALL_DELTAS = {
  anthropic,
  bedrock: anthropic,
  responses: (event, size) => piecesOf(event, (whole) => whole, ["delta"], size),
  converse: (event, size) => piecesOf(event, ([, { delta }]) => delta?.toolUse ?? delta, ["text", "input"], size),

  /** The arguments of several calls arrive in turns. */
  chat(event, size) {
    const { role, content, tool_calls: calls = [] } = event.choices?.[0]?.delta ?? {};
    if (!role) return [event];
    const rest = calls.flatMap(({ index, function: { arguments: text } }) =>
      cut(text, size).map((piece, at) => ({ at, call: { index, function: { arguments: piece } } })),
    );
    return [
      { role, content: "" },
      ...cut(content, size).map((piece) => ({ content: piece })),
      ...calls.map((call) => ({ tool_calls: [{ ...call, function: { ...call.function, arguments: "" } }] })),
      ...rest.sort((a, b) => a.at - b.at).map(({ call }) => ({ tool_calls: [call] })),
    ].map((delta) => ({ ...event, choices: [{ index: 0, delta, finish_reason: null }] }));
  },

  google(event, size) {
    const [{ content, finishReason }] = event.candidates;
    const parts = content.parts.flatMap((part) => (part.text ? cut(part.text, size).map((text) => ({ text })) : part));
    return parts.map((part, at) => ({
      ...event,
      candidates: [
        { index: 0, content: { ...content, parts: [part] }, ...(at === parts.length - 1 && { finishReason }) },
      ],
    }));
  },
};
