// The schemas are the one source of the format. A generator compiles them; at run time only their types are imported.
import { type Static, type TObject, type TProperties, type TSchema, type TUnsafe, Type } from "@sinclair/typebox";

export const { Optional: optional, Literal: literal } = Type;

type FieldNotes = { description?: string; default?: unknown };

export const string = (description?: string) => Type.String({ description });
export const text = (description?: string) => Type.String({ minLength: 1, description });
export const flag = (description?: string) => Type.Boolean({ description });
export const positive = (description?: string) => Type.Number({ exclusiveMinimum: 0, description });
export const integer = (minimum: number, maximum?: number, description?: string) =>
  Type.Integer({ minimum, maximum, description });
export const list = <T extends TSchema>(item: T, description?: string) => Type.Array(item, { description });
export const filledList = <T extends TSchema>(item: T, description?: string) =>
  Type.Array(item, { minItems: 1, description });

/** Describes a field, for editors and for docs/reference/hank.md. `byDefault` is only shown: resolve.ts fills it in. */
export const about = <T extends TSchema>(description: string, schema: T, byDefault?: unknown): T => ({
  ...schema,
  description,
  default: byDefault,
});

/** `expected` is what a diagnostic says in place of the pattern. */
export const matching = (pattern: string, expected: string) => Type.String({ pattern, expected });

export const commandOrFlag = (description: string): TUnsafe<string | boolean> =>
  Type.Unsafe({ type: ["string", "boolean"], pattern: "\\S", expected: "a shell command, or false", description });

export function choice<const T extends string>(values: T[], description?: string): TUnsafe<T> {
  return Type.Unsafe<T>({ enum: values, description });
}

export function mapOf<T extends TSchema>(value: T, description?: string): TUnsafe<Record<string, Static<T>>> {
  return Type.Unsafe({ type: "object", additionalProperties: value, description });
}

/** What a command can get as a variable. A fraction is left out, since `3.10` would become `3.1`. */
export function scalar(description?: string): TUnsafe<string | number | boolean> {
  return Type.Unsafe({ type: ["string", "integer", "boolean"], description });
}

export function refs(description: string): TUnsafe<string | string[]> {
  return Type.Unsafe({ type: ["string", "array"], items: Type.String(), description });
}

/** An unknown key is an error. The title names the object in diagnostics. */
export function closed<T extends TProperties>(title: string, properties: T, notes: FieldNotes = {}): TObject<T> {
  return Type.Object(properties, { title, additionalProperties: false, ...notes });
}

/** Hankweave drops an unknown key without a word; we warn that it has no effect. */
export function open<T extends TProperties>(title: string, properties: T, notes: FieldNotes = {}): TObject<T> {
  return Type.Object(properties, { title, additionalProperties: false, open: true, ...notes });
}

/** A union told apart by one field. Unlike `oneOf`, it reports only the faults of the variant that was meant. */
export function tagged<T extends TObject[]>(title: string, tag: string, variants: [...T]): TUnsafe<Static<T[number]>> {
  const tagsOf = (variant: TObject): string[] => variant.properties[tag]?.enum ?? [variant.properties[tag]?.const];
  return Type.Unsafe({
    title,
    type: "object",
    required: [tag],
    properties: { [tag]: { enum: variants.flatMap(tagsOf), isTag: true } },
    allOf: variants.map((variant) =>
      when({ type: "object", required: [tag], properties: { [tag]: { enum: tagsOf(variant) } } }, variant),
    ),
  });
}

export function when(condition: object, schema: object | false, otherwise?: object): object {
  // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
  return { if: condition, then: schema, else: otherwise };
}
