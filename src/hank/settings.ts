import { existsSync } from "node:fs";
import { join } from "node:path";
import * as validators from "../base/generated/validators.cjs";
import type { Environment } from "../base/host.js";
import type { Finding } from "./diagnostic.js";
import { type Field, JsonDocument, type Pruned, readJson } from "./document.js";
import type { SettingsFile } from "./schema/settings.js";
import { checkFile, checkShape } from "./shape.js";
import { Source, type Spot } from "./source.js";
import { didYouMean } from "./wording.js";

const PREFIX = "HANKWEAVE_RUNTIME_";

const VARIABLES = {
  text: "model outputDirectory anthropicBaseUrl executionBaseDir telemetry.endpoint",
  number: `dataHashTimeLimit shimIdleTimeout port idleTimeout logParsingInterval journalDietThresholdBytes
    sentinel.healthCheckGracePeriodMs`,
  flag: `ignoreRigFailures showCosts autostart withoutProxy dietOnFinalize noOnlineModelChecks telemetry.enabled
    telemetry.debug sentinel.enablePersistence sentinel.waitForAllHealthChecks`,
};

const CONVERT: Record<string, (value: string) => unknown> = {
  text: (value) => value,
  number: (value) => (/^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value),
  flag: (value) => value === "true" || value === "1",
};

export function readSettingsFile(dir: string, findings: Finding[]): Field<SettingsFile> | undefined {
  const path = join(dir, "hankweave.json");
  if (!existsSync(path)) return undefined;
  return checkFile(readJson(path), validators.settings(), "settings-invalid", findings);
}

/** The `HANKWEAVE_RUNTIME_*` variables as settings. They stand in no file, so their faults are reported `at` the hank. */
export function readSettingsVariables(env: Environment, at: Spot, findings: Finding[]): Pruned<SettingsFile> {
  const given = Object.keys(env).filter((name) => name.startsWith(PREFIX) && env[name]);
  const variableOf = (path: string): string => PREFIX + path.replace(/\.|(?=[A-Z])/g, "_").toUpperCase();
  const known = new Map(
    Object.entries(VARIABLES).flatMap(([kind, paths]) =>
      paths.split(/\s+/).map((path) => [variableOf(path), { kind, path }]),
    ),
  );
  const settings: Record<string, unknown> = {};
  for (const name of given) {
    const { kind = "", path } = known.get(name) ?? {};
    if (!path) {
      const hint = didYouMean(name, known.keys()) ?? "unset it; budgets cannot be set through the environment";
      findings.push({ rule: "settings-invalid", at, message: `the variable ${name} is not a setting`, hint });
      continue;
    }
    const [key = "", inner] = path.split(".");
    const value = CONVERT[kind]?.(env[name] ?? "");
    const document = new JsonDocument(new Source("", ""), { [key]: inner ? { [inner]: value } : value });
    const [fault] = checkShape(document.root(), validators.settings(), "settings-invalid");
    if (fault) findings.push({ ...fault, at, message: `in the variable ${name}, ${fault.message}` });
    else settings[key] = inner ? { ...(settings[key] as object), [inner]: value } : value;
  }
  return settings;
}
