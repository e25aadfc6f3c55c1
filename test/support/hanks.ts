/** Builders for the JSON of a hank, with every required field filled in. */
export const codon = (id: string, fields: object = {}) => ({
  id,
  name: `Codon ${id}`,
  model: "haiku",
  continuationMode: "fresh",
  promptText: `Do ${id}.`,
  ...fields,
});

export const loop = (id: string, limit: number | "contextExceeded", codons: object[], fields: object = {}) => ({
  type: "loop",
  id,
  name: `Loop ${id}`,
  terminateOn: limit === "contextExceeded" ? { type: limit } : { type: "iterationLimit", limit },
  codons,
  ...fields,
});

export const command = (run: string, fields: object = {}) => ({ type: "command", command: { run }, ...fields });

export const copy = (from: string, to: string, fields: object = {}) => ({
  type: "copy",
  copy: { from, to },
  ...fields,
});
