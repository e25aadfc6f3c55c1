import { readJson } from "./document.js";
import type { FormatVersion } from "./hank.js";

/** The version of the format that a `$schema` selects. */
export function versionOf(schemaUrl = ""): FormatVersion {
  const [, major = 0, minor = 11] = /hankweave@[\^~v]?(\d+)(?:\.(\d+))?/.exec(schemaUrl) ?? [];
  if (Number(major) > 0 || Number(minor) >= 13) return "0.13";
  return Number(minor) < 10 ? "0.9" : "0.11";
}

export function versionOfFile(path: string): FormatVersion {
  const json = readJson(path);
  return versionOf("fault" in json ? undefined : String(Object(json.document.value).$schema));
}
