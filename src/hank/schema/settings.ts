import { type Static, Type } from "@sinclair/typebox";
import { choice, closed, flag, integer, list, matching, optional, positive, string, text } from "./parts.js";

const modelId = matching("^[^\\s/]+/\\S+$", "provider/model, with no spaces");
const price = Type.Number({ minimum: 0, description: "Dollars per million tokens." });
const url = matching("^[a-zA-Z][a-zA-Z0-9+.-]*://\\S+$", "a URL");

export const modelDefinition = closed("a model definition", {
  id: modelId,
  basedOn: optional(modelId),
  name: optional(text()),
  cost: optional(
    closed("cost", { input: price, output: price, cacheRead: optional(price), cacheWrite: optional(price) }),
  ),
  limit: optional(closed("limit", { context: integer(1), output: integer(1) })),
  reasoning: optional(flag()),
  toolCall: optional(flag()),
  attachment: optional(flag()),
});

export const models = optional(
  list(
    Type.Unsafe<Static<typeof modelDefinition>>({ $ref: "#/definitions/modelDefinition" }),
    "Prices and limits of models that the catalogue lacks.",
  ),
);

export const shimIdleTimeout = optional(integer(1, 1800, "Seconds that the agent may stay silent."));

/** What both a hank's `overrides` and `hankweave.json` may set. */
export const sharedSettings = {
  dataHashTimeLimit: optional(integer(1)),
  shimIdleTimeout,
  sentinel: optional(
    closed("the sentinel settings", {
      enablePersistence: optional(flag()),
      healthCheckGracePeriodMs: optional(integer(1)),
      waitForAllHealthChecks: optional(flag()),
    }),
  ),
};

export const settings = closed("hankweave.json", {
  model: optional(text()),
  outputDirectory: optional(string()),
  budget: optional(
    closed("the budget in hankweave.json", {
      maxDollars: optional(positive()),
      maxTimeSeconds: optional(positive()),
      unpricedModels: optional(choice(["estimate", "refuse"])),
    }),
  ),
  ...sharedSettings,
  ignoreRigFailures: optional(flag()),
  showCosts: optional(flag()),
  autostart: optional(flag()),
  withoutProxy: optional(flag()),
  anthropicBaseUrl: optional(url),
  port: optional(integer(1)),
  idleTimeout: optional(integer(0, 255)),
  logParsingInterval: optional(integer(1)),
  executionBaseDir: optional(string()),
  telemetry: optional(Type.Object({ enabled: optional(flag()), endpoint: optional(url), debug: optional(flag()) })),
  dietOnFinalize: optional(flag()),
  journalDietThresholdBytes: optional(integer(1)),
  noOnlineModelChecks: optional(flag()),
  models,
});

export type SettingsFile = Static<typeof settings>;
