import { type Static, Type } from "@sinclair/typebox";
import { about, choice, closed, flag, integer, list, matching, optional, positive, string, text } from "./parts.js";

const modelId = matching("^[^\\s/]+/\\S+$", "provider/model, with no spaces");
const price = (tokens: string) => Type.Number({ minimum: 0, description: `Dollars per million tokens ${tokens}.` });
const url = matching("^[a-zA-Z][a-zA-Z0-9+.-]*://\\S+$", "a URL");
const NO_EFFECT = "Accepted, with no effect here.";

export const modelDefinition = closed("a model definition", {
  id: about("The `provider/model` that codons name.", modelId),
  basedOn: optional(about("A known model to take the price and limits from.", modelId)),
  name: optional(text("A note for readers.")),
  cost: optional(
    closed("cost", {
      input: price("sent"),
      output: price("written"),
      cacheRead: optional(price("read from the cache")),
      cacheWrite: optional(price("written to the cache")),
    }),
  ),
  limit: optional(
    closed("limit", {
      context: integer(1, undefined, "The context window, in tokens."),
      output: integer(1, undefined, "The longest reply, in tokens. Pi only."),
    }),
  ),
  reasoning: optional(flag("Whether the model can reason. Pi only.")),
  toolCall: optional(flag(NO_EFFECT)),
  attachment: optional(flag("Whether the model takes images. Pi only.")),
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
  dataHashTimeLimit: optional(integer(1, undefined, NO_EFFECT)),
  shimIdleTimeout,
  sentinel: optional(
    closed("the sentinel settings", {
      enablePersistence: optional(about("Keep the history of conversational sentinels on disk.", flag(), true)),
      healthCheckGracePeriodMs: optional(integer(1, undefined, NO_EFFECT)),
      waitForAllHealthChecks: optional(flag(NO_EFFECT)),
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
