import { dirname, join, relative, sep } from "node:path";
import { isWithin } from "../base/files/locations.js";
import { counted } from "../base/format.js";
import { groupBy } from "../base/group-by.js";
import { UsageError } from "../base/user-error.js";
import { addressOf } from "./address.js";
import { builtinDir, isBuiltin } from "./builtin.js";
import type { Counts, Diagnostic, Finding, HankResult, Location } from "./diagnostic.js";
import type { Draft, LoadOptions } from "./draft.js";
import { hankFileAt } from "./find.js";
import type { Hank } from "./hank.js";
import { withSystemSection } from "./instructions.js";
import { LIMITS } from "./limits.js";
import { checkModelChoices } from "./model-choices.js";
import { withParams } from "./param-use.js";
import { paramsOf } from "./params.js";
import { readDraft } from "./read-draft.js";
import { resolveHank } from "./resolve.js";
import { checkDraft } from "./rules/index.js";
import { RULES } from "./rules/table.js";
import type { Span } from "./source.js";
import { differencesOf } from "./under-hankweave.js";

export type { LoadOptions };

export interface LoadedHank {
  /** Present exactly when `result.valid`. */
  hank?: Hank;
  result: HankResult;
}

/** Validates the hank at `path`, a file, its directory or `builtin:NAME`. Throws a `UsageError` when there is none, or for bad `params`. */
export function loadHank(path: string, options: LoadOptions): LoadedHank {
  const { cwd, origin, exportRoot = cwd, bundleDir = "", instructions = "" } = options;
  if (path === "builtin:task" && options.checkEnv && instructions.trim() === "") {
    throw new UsageError(`${path} has no task`, 'say what to do in the input "instructions", or with --instructions');
  }
  const file = isBuiltin(path) ? join(builtinDir(path, bundleDir), "hank.json") : hankFileAt(path, cwd);
  // A built-in or fetched hank has the same name wherever its files are.
  const shown = (target: string): string => {
    if (origin && isWithin(exportRoot, target))
      return addressOf({ ...origin, path: relative(exportRoot, target).replaceAll(sep, "/") });
    const inside = relative(dirname(file), target);
    return (isBuiltin(path) && !inside.startsWith("..") ? join(path, inside) : relative(cwd, target)).replaceAll(
      sep,
      "/",
    );
  };
  const read = readDraft(file, options);
  const draft = "rule" in read ? undefined : read;
  const { findings, handoffs } = "rule" in read ? { findings: [read], handoffs: [] } : checkDraft(read);

  // Only a hank's user can say that its author may change it.
  const bySidecar = draft?.sidecar?.value?.ignore?.filter((rule) => rule !== "hank-ref-can-move");
  const ignored = new Set([...(options.ignore ?? []), ...(bySidecar ?? [])]);
  const heeded = findings.filter(({ rule }) => RULES[rule].severity === "error" || !ignored.has(rule));
  const diagnostics = toDiagnostics(withoutRepeats(heeded), file, shown);
  const valid = !diagnostics.some(({ severity }) => severity === "error" || options.strict);
  const hankweave = valid && draft ? differencesOf(draft) : [];
  const result = { file: shown(file), valid, counts: countsOf(draft), diagnostics, handoffs, hankweave };
  if (!valid || !draft) return { result };
  if (!options.isBaseline) checkModelChoices(draft);
  const declared = draft.sidecar?.valid.params ?? {};
  const given = Object.entries(options.params ?? {}).filter(([name]) => !options.isBaseline || name in declared);
  const params = paramsOf(declared, Object.fromEntries(given), options.mayLackParams);
  const hank = withSystemSection(resolveHank(draft), "Instructions for this run", instructions);
  return { hank: withParams(hank, params), result };
}

/** A warning that would read the same in many places is given at the first. Errors all stay, since each must be mended. */
function withoutRepeats(findings: Finding[]): Finding[] {
  const groups = groupBy(findings, (finding) => {
    const { rule, message, hint } = finding;
    return RULES[rule].severity === "warning" ? [rule, message, hint].join("\0") : finding;
  });
  const placeOf = ({ source, start }: Span): string => `${start} ${source.path}`;
  return [...groups.values()].map((group) => {
    const others = group.length > 1 ? new Set(group.map(({ at }) => placeOf(at.span()))).size - 1 : 0;
    const [first] = group;
    return others > 0 ? { ...first, message: `${first.message} (and in ${counted(others, "other place")})` } : first;
  });
}

/** Each finding once, in reading order, with the hank's own file first. */
function toDiagnostics(findings: Finding[], hankFile: string, shown: (path: string) => string): Diagnostic[] {
  const locate = ({ source, start, end }: Span): Location => ({
    file: shown(source.path),
    ...source.range(start, end),
  });
  const perRule = new Map<string, number>();
  const unique = new Map<string, Diagnostic>();
  for (const { rule, at, message, hint, related } of findings) {
    const count = perRule.get(rule) ?? 0;
    if (count >= LIMITS.diagnostics) continue;
    const span = at.span();
    const key = [rule, span.source.path, span.start, message].join("\0");
    if (unique.has(key)) continue;
    perRule.set(rule, count + 1);
    const isLast = count + 1 === LIMITS.diagnostics;
    unique.set(key, {
      rule,
      severity: RULES[rule].severity,
      message: isLast ? `${message} (any more of this rule are not shown)` : message,
      hint,
      ...locate(span),
      pointer: span.pointer,
      related: related && { ...locate(related.at.span()), message: related.message },
      excerpt: span.source.excerpt(span.start, span.end),
    });
  }
  const own = shown(hankFile);
  const rank = ({ file }: Diagnostic): string => (file === own ? "" : file);
  return [...unique.values()].sort(
    (a, b) => Number(rank(a) > rank(b)) - Number(rank(a) < rank(b)) || a.line - b.line || a.column - b.column,
  );
}

function countsOf(draft: Draft | undefined): Counts {
  const counts = { codons: 0, prompts: 0, systemPrompts: 0, rigs: 0, checkpoints: 0 };
  for (const { field } of draft?.codons ?? []) {
    counts.codons += 1;
    counts.prompts += field.get("promptFile").strings().length;
    counts.systemPrompts += field.get("appendSystemPromptFile").strings().length;
    counts.rigs += field.value?.rigSetup?.length ?? 0;
    counts.checkpoints += field.value?.checkpointedFiles?.length ? 1 : 0;
  }
  return counts;
}
