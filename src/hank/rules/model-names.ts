import { distance } from "fastest-levenshtein";
import { cataloguedIds, lookUpModel } from "../catalogue.js";
import type { Finding } from "../diagnostic.js";
import { type Draft, declaredProviders } from "../draft.js";
import type { Model } from "../hank.js";
import { SHORT_NAMES } from "../models.js";
import { KNOWN_PROVIDERS, providerNamed } from "../providers.js";
import type { Spot } from "../source.js";
import { nearest, quote } from "../wording.js";

/** Warnings about a name that can be read, but that a provider is unlikely to answer to. */
export function* adviseOnModel(model: Model, at: Spot, draft: Draft): Generator<Finding> {
  const { written, provider } = model;
  const { logins, endpoint } = providerNamed(provider);
  if (!KNOWN_PROVIDERS.includes(provider)) {
    if (declaredProviders(draft).includes(provider) || !endpoint || draft.options.env[endpoint.variable]) return;
    yield {
      rule: "model-provider-unknown",
      at,
      message: `the provider ${quote(provider)} is not built in`,
      hint: `correct it or, for a server of your own, set ${endpoint.variable} and describe the model under "models"`,
    };
  } else if (logins.length === 0) {
    const message = `${quote(provider)} works only through a stored login, which is not supported, so a live run will fail`;
    yield { rule: "model-needs-login", at, message, hint: "use a provider that takes an API key, or run with --model" };
  } else {
    const meant = misspeltModel(model, draft);
    if (!meant) return;
    const message = `${quote(written)} is not a known model, so its first call would probably fail`;
    yield { rule: "model-misspelt", at, message, hint: `did you mean ${quote(meant)}?` };
  }
}

/** New models come out all the time, so a name with other version numbers is no slip. */
function misspeltModel({ written, provider, id }: Model, { models, compat }: Draft): string | undefined {
  if (SHORT_NAMES.has(written) || lookUpModel(provider, id, models)) return undefined;
  const stem = id.replace(/(-\d{8}|-latest)?(-x?high)?$/, "");
  const short = [...SHORT_NAMES].filter(([, full]) => full.startsWith(`${provider}/`));
  const digitsOf = (name: string): string => name.replace(/\D/g, "");
  const known = [...cataloguedIds(provider), ...short.map(([name]) => name)];
  const meant = nearest(
    stem,
    known.filter((name) => digitsOf(name) === digitsOf(stem)),
  );
  if (!meant || meant === stem || distance(stem.toLowerCase(), meant) > 2) return undefined;
  const full = compat === "0.13" ? SHORT_NAMES.get(meant) : undefined;
  return full ?? (written.includes(stem) ? written.replace(stem, () => meant) : `${provider}/${meant}`);
}
