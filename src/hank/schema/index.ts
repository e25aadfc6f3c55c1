import { evalCase } from "./case.js";
import { codon, hank } from "./hank.js";
import { condition, sentinel } from "./sentinel.js";
import { modelDefinition, settings } from "./settings.js";
import { sidecar } from "./sidecar.js";

/** What `$ref`s point at. Each becomes a function of its own, which Node compiles only if a hank needs it. */
export const definitions = { codon, sentinel, condition, modelDefinition };

export const documents = { hank, settings, sidecar, evalCase };
