/** The cases of an eval. docs/reference/cases.md specifies them. */
import { readFileSync } from "node:fs";
import { basename, join, posix, relative, resolve } from "node:path";
import { statInside } from "../base/files/confined-files.js";
import { realPathOf } from "../base/files/locations.js";
import { readEntries } from "../base/files/select.js";
import { counted } from "../base/format.js";
import * as validators from "../base/generated/validators.cjs";
import { UsageError } from "../base/user-error.js";
import { type Field, readJson } from "./document.js";
import { statOf } from "./find.js";
import type { Fault } from "./json-syntax.js";
import type { CaseFile } from "./schema/case.js";
import { checkShape } from "./shape.js";
import { quote } from "./wording.js";

export const CASE_FILE = "case.json";
const FAULTS_SHOWN = 20;
const WHAT_A_CASE_IS = `a case is a directory with ${CASE_FILE} and data/`;

export interface Case extends Omit<CaseFile, "params"> {
  /** Its path below the directory of cases. It may give the answer away, so no agent sees it. */
  name: string;
  /** A real path. */
  dir: string;
  params: Record<string, string>;
}

/** Every case in `path`, at any depth, by name. One `UsageError` names all that is wrong with them. */
export function readCases(path: string, cwd: string): Case[] {
  const root = resolve(cwd, path);
  const stats = statOf(root);
  if (!stats?.isDirectory())
    throw new UsageError(
      `the cases, ${quote(path)}, ${stats ? "are not a directory" : "do not exist"}`,
      WHAT_A_CASE_IS,
    );
  const dirs = caseDirsIn(root, new Set());
  if (dirs.length === 0) throw new UsageError(`there is no case in ${quote(path)}`, WHAT_A_CASE_IS);

  const faults: string[] = [];
  const cases = dirs.flatMap((dir) => {
    const found = readCase(dir, relative(root, dir) || basename(dir));
    if (!Array.isArray(found)) return found;
    for (const { at, message, hint } of found) {
      const { source, start, end } = at.span();
      const { line, column } = source.range(start, end);
      faults.push(`${relative(cwd, source.path)}:${line}:${column}: ${message}\n  ${hint}`);
    }
    return [];
  });
  if (faults.length === 0) return cases;
  const more = faults.length > FAULTS_SHOWN ? [`and ${faults.length - FAULTS_SHOWN} more`] : [];
  const head = `${counted(dirs.length - cases.length, "case")} cannot be used, so nothing was spent`;
  throw new UsageError([head, ...faults.slice(0, FAULTS_SHOWN), ...more].join("\n"));
}

/** Those in `root` that can be used, if there are any: an earlier commit's cannot be mended any more. */
export function usableCases(root: string): Case[] {
  const dirs = isDirectory(root) ? caseDirsIn(root, new Set()) : [];
  const found = dirs.map((dir) => readCase(dir, relative(root, dir) || basename(dir)));
  return found.filter((one): one is Case => !Array.isArray(one));
}

/** A directory with only `data/` counts, so that a misnamed file is reported and its case is not left out in silence. */
function caseDirsIn(dir: string, seen: Set<string>): string[] {
  if (seen.has(realPathOf(dir))) return [];
  seen.add(realPathOf(dir));
  const has = (name: string): boolean => statOf(join(dir, name)) !== undefined;
  if (has(CASE_FILE) || (has("data") && !has(`data/${CASE_FILE}`))) return [dir];
  const names = readEntries(dir).flatMap(({ name }) => (name.startsWith(".") ? [] : name));
  return names.sort().flatMap((name) => (isDirectory(join(dir, name)) ? caseDirsIn(join(dir, name), seen) : []));
}

function readCase(dir: string, name: string): Case | Fault[] {
  const json = readJson(join(dir, CASE_FILE));
  if ("fault" in json) return [json.isUnopened ? { ...json.fault, hint: WHAT_A_CASE_IS } : json.fault];
  const root = json.document.root<CaseFile>();
  const misshapen = [...json.duplicates, ...checkShape(root, validators.evalCase())];
  const faults = misshapen.length > 0 ? misshapen : [...faultsOf(root, dir)];
  if (faults.length > 0) return faults;

  const { params = {}, findings, pullRequest, ...fields } = root.valid;
  const isChange = pullRequest !== undefined || isDirectory(join(dir, "before"));
  return {
    ...{ ...fields, name, dir: realPathOf(dir) },
    params: Object.fromEntries(Object.entries(params).map(([key, value]) => [key, String(value)])),
    findings: findings?.map((finding) => ({ ...finding, path: posix.normalize(finding.path) })),
    pullRequest: isChange ? { ...pullRequest, added: pullRequest?.added?.map(posix.normalize) } : undefined,
  };
}

function* faultsOf(root: Field<CaseFile>, dir: string): Generator<Fault> {
  const { check, findings, judge, pullRequest } = root.valid;
  const [data, before] = [join(dir, "data"), join(dir, "before")];
  const holds = (top: string, path: string): boolean =>
    !/^(\/|\.\.\/)/.test(posix.normalize(path)) && statInside(top, posix.normalize(path))?.isDirectory() === false;
  const fromData = "write the path from the top of data/, with forward slashes";

  if (!isDirectory(data)) yield { at: root, message: "the case has no directory data/", hint: WHAT_A_CASE_IS };
  if (!check?.trim() && !findings && !judge)
    yield { at: root, message: "nothing says whether the case passes", hint: 'add "check", "findings" or "judge"' };
  if (pullRequest && !pullRequest.added?.length && !isDirectory(before)) {
    const hint = 'put the old versions of its files in before/, and list its new files under "added"';
    yield { at: root.get("pullRequest"), message: "the pull request changes nothing", hint };
  }
  for (const at of root.get("pullRequest").get("added").strings()) {
    if (!holds(data, at.value)) yield { at, message: `${quote(at.value)} is not a file in data/`, hint: fromData };
    else if (holds(before, at.value))
      yield { at, message: `${quote(at.value)} is not new: it is in before/`, hint: "take it out of one or the other" };
  }
  for (const field of root.get("findings").items()) {
    const { path, line, endLine = line } = field.valid;
    const top = [data, before].find((one) => holds(one, path));
    const lines = top && readFileSync(join(top, path), "utf8").replace(/\n$/, "").split("\n").length;
    if (!lines) yield { at: field.get("path"), message: `${quote(path)} is not a file in data/`, hint: fromData };
    else if (endLine < line)
      yield { at: field.get("endLine"), message: '"endLine" is before "line"', hint: "swap them" };
    else if (endLine > lines)
      yield {
        at: field,
        message: `${quote(path)} has only ${counted(lines, "line")}`,
        hint: "count the lines in data/",
      };
  }
}

const isDirectory = (path: string): boolean => statOf(path)?.isDirectory() === true;
