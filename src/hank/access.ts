/** How a model's provider is reached and logged in to, as the environment describes it. No message quotes a value. */
import type { Environment } from "../base/host.js";
import { UserError } from "../base/user-error.js";
import { credentialValue, type Holder, SUBSCRIPTION_VARIABLES } from "./credentials.js";
import type { Model } from "./hank.js";
import { type LoginMethod, providerNamed } from "./providers.js";

export interface ProviderAccess {
  login: LoginMethod["kind"];
  /** The variable that holds the key, or that names the login. */
  loginVariable?: string;
  /** The login's variables and the provider's settings, each setting under the first of its names. */
  values: Record<string, string>;
  /** Absent where the key proxy cannot stand in for the provider. */
  base?: { url: string; variable: string };
  /** Added to every call. The names are in lower case. */
  headers: Record<string, string>;
  /** The variables that all this came from, with their values. */
  used: Record<string, string>;
}

/** The first of these variables that is set. */
type Read = (...names: string[]) => { name: string; value: string } | undefined;

const WHY_NO_SUBSCRIPTION = "the terms of a subscription limit its use by other tools";
/** These make a credential out of the job's own identity, which a hank's `env` has no say in. */
const FROM_THE_JOB = new Set<LoginMethod["kind"]>(["federation", "google"]);

/** Throws a `UserError` if the model cannot be called. `baseUrlSetting` is `anthropicBaseUrl`. */
export function accessTo(model: Model, env: Environment, holder?: Holder, baseUrlSetting?: string): ProviderAccess {
  const used: Record<string, string> = {};
  const reader =
    (as: Holder | undefined): Read =>
    (...names) => {
      const name = names.find((candidate) => credentialValue(candidate, env, as));
      const value = name && credentialValue(name, env, as);
      if (!name || !value) return undefined;
      used[name] = value;
      return { name, value };
    };
  const read = reader(holder);
  const holderFor = ({ kind }: LoginMethod): Holder | undefined =>
    FROM_THE_JOB.has(kind) && holder?.kind === "agent" ? undefined : holder;

  const { logins, settings } = providerNamed(model.provider);
  const headers = headersFor(model, read);
  const method =
    logins.find((login) => login.needs.every((name) => credentialValue(name, env, holderFor(login)))) ??
    loginByHeader(headers) ??
    refuseWithoutLogin(model, env, read);

  const values: Record<string, string> = {};
  const loginNames = [...method.needs, ...(method.optional ?? [])];
  for (const name of loginNames) {
    const found = reader(holderFor(method))(name);
    if (found) values[name] = found.value;
  }
  checkLogin(method, values, env);
  for (const names of settings) {
    const found = read(...names);
    if (found && names[0]) values[names[0]] = found.value;
  }

  const access = { login: method.kind, loginVariable: method.needs[0], values, headers, used };
  const setting = model.provider === "anthropic" ? baseUrlSetting : undefined;
  return { ...access, base: setting ? { url: setting, variable: "anthropicBaseUrl" } : baseOf(model, access, read) };
}

/** Why `model` cannot be called with this environment. */
export function credentialProblem(model: Model, env: Environment, holder?: Holder): UserError | undefined {
  try {
    accessTo(model, env, holder);
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}

/** A gateway may take its key in a header of its own. */
function loginByHeader(headers: Record<string, string>): LoginMethod | undefined {
  const hasKey = Object.entries(headers).some(([name, value]) => value && /authorization|key$|token$/.test(name));
  return hasKey ? { kind: "none", needs: [] } : undefined;
}

function refuseWithoutLogin(model: Model, env: Environment, read: Read): never {
  const { logins, unread } = providerNamed(model.provider);
  const subject = `Model "${model.written}"`;
  if (logins.length === 0) {
    const message = `${subject} needs a subscription's login, which is refused: ${WHY_NO_SUBSCRIPTION}`;
    throw new UserError(message, "use a provider that takes an API key");
  }

  const subscription = model.provider === "anthropic" && read(...SUBSCRIPTION_VARIABLES)?.name;
  const partial = logins.find(({ needs }) => read(...needs))?.needs;
  const other = Object.keys(env).find((name) => unread?.test(name) && read(name));
  let state = "it is not set";
  if (subscription) state = `${subscription} is set, but is refused: ${WHY_NO_SUBSCRIPTION}`;
  else if (other) state = `${other} is set, but is not supported`;
  else if (partial) state = `${partial.find((name) => !read(name)) ?? partial[0]} is not set for the job`;
  const usual = logins.filter(({ kind }, index) => index === 0 || kind === "aws" || kind === "google");
  const wanted = (partial ? [partial] : usual.map(({ needs }) => needs))
    .map((names) => names.join(" with "))
    .join(", or ");
  throw new UserError(
    `${subject} needs ${wanted}; ${state}`,
    `set ${wanted} (in a workflow, under the step's env), or rehearse the hank, which needs no key`,
  );
}

function checkLogin({ kind }: LoginMethod, values: Record<string, string>, env: Environment): void {
  for (const [name, value] of Object.entries(values)) {
    if (/_(FILE|CREDENTIALS)$/.test(name)) continue;
    if (/[^\x21-\x7e]/.test(value)) {
      const message = `${name} holds a space, a line break or a character that no key has`;
      throw new UserError(message, `set ${name} to the key alone`);
    }
    if (name.startsWith("ANTHROPIC_") && value.startsWith("sk-ant-oat")) {
      throw new UserError(
        `${name} holds a subscription (OAuth) token, which is refused: ${WHY_NO_SUBSCRIPTION}`,
        "set ANTHROPIC_API_KEY to an API key from the Anthropic Console, or use workload identity federation",
      );
    }
  }
  const hasIdentity =
    values.ANTHROPIC_IDENTITY_TOKEN_FILE ?? values.ANTHROPIC_IDENTITY_TOKEN ?? env.ACTIONS_ID_TOKEN_REQUEST_URL;
  if (kind === "federation" && !hasIdentity) {
    throw new UserError(
      "ANTHROPIC_FEDERATION_RULE_ID is set, but this job has no OIDC token to exchange",
      'add "id-token: write" to the job\'s permissions, or outside GitHub set ANTHROPIC_IDENTITY_TOKEN_FILE',
    );
  }
}

const HEADER_LINE = /^([\w!#$%&'*+.^`|~-]+)\s*:\s*([\t\x20-\x7e]*)$/;
/** These describe one connection, so only the proxy can set them. */
const FRAMING = /^(connection|keep-alive|transfer-encoding|upgrade|expect|content-length|accept-encoding)$/;

function headersFor({ provider, harness }: Model, read: Read): Record<string, string> {
  const { prefix, endpoint, headers: named = {} } = providerNamed(provider);
  if (!endpoint) return {};
  const headers: Record<string, string> = {};
  for (const [variable, header] of Object.entries(named)) {
    const found = read(variable);
    if (found) headers[header] = found.value;
  }
  const custom = read(`${prefix}_CUSTOM_HEADERS`, ...(harness === "claude" ? ["ANTHROPIC_CUSTOM_HEADERS"] : []));
  for (const [index, line] of (custom?.value.split(/\r\n?|\n/) ?? []).entries()) {
    if (!line.trim()) continue;
    const [, name, value = ""] = HEADER_LINE.exec(line.trim()) ?? [];
    if (!name || FRAMING.test(name.toLowerCase())) {
      const fault = name ? `sets ${name}, which the proxy must set itself` : 'is not a header such as "x-team: blue"';
      throw new UserError(`Line ${index + 1} of ${custom?.name} ${fault}`, 'put one "Name: value" on each line');
    }
    headers[name.toLowerCase()] = value;
  }
  return headers;
}

function baseOf(model: Model, access: ProviderAccess, read: Read): ProviderAccess["base"] {
  const { endpoint } = providerNamed(model.provider);
  if (!endpoint) return undefined;
  const given = read(endpoint.variable, ...(endpoint.otherNames ?? []));
  const variable = given?.name ?? endpoint.variable;
  if (given && !(/^https?:\/\//i.test(given.value) && URL.canParse(given.value))) {
    const example = endpoint.url ?? "http://localhost:11434/v1";
    throw new UserError(`${variable} is not an http or https URL`, `set ${variable} to a URL such as ${example}`);
  }
  const url = CLOUDS.get(model.provider)?.(given, access, model) ?? given?.value ?? endpoint.url;
  if (url) return { url, variable };
  throw new UserError(
    `Model "${model.written}" names the unknown provider "${model.provider}", and ${variable} is not set`,
    `correct the provider's name, or set ${variable} to an OpenAI-compatible server`,
  );
}

/** A setting that becomes part of a URL. */
function nameIn(values: Record<string, string>, variable: string): string | undefined {
  const value = values[variable];
  if (value === undefined || /^[\w-]+$/.test(value) || (variable.endsWith("_PROJECT") && /^[\w.:-]+$/.test(value))) {
    return value;
  }
  throw new UserError(`${variable} holds more than a name`, `set ${variable} to the name alone`);
}

/** An inference profile's ARN names its own region. */
export function awsRegionOf({ values }: ProviderAccess, modelId: string): string {
  return /^arn:aws[\w-]*:bedrock:([\w-]+):/.exec(modelId)?.[1] ?? nameIn(values, "AWS_REGION") ?? "us-east-1";
}

type CloudBase = (given: ReturnType<Read>, access: ProviderAccess, model: Model) => string;

const bedrockBase: CloudBase = (given, access, { id }) => {
  const region = awsRegionOf(access, id);
  return given?.value ?? `https://bedrock-runtime.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
};

/** An API key stands for its project. Any other login needs the project and the location in the path. */
const vertexBase: CloudBase = (given, { login, values }, { written }) => {
  const location = login === "key" ? "global" : (nameIn(values, "GOOGLE_CLOUD_LOCATION") ?? "global");
  const regional = /^(us|eu)$/.test(location) ? `aiplatform.${location}.rep` : `${location}-aiplatform`;
  const url = new URL(given?.value ?? `https://${location === "global" ? "aiplatform" : regional}.googleapis.com`);
  const project = nameIn(values, "GOOGLE_CLOUD_PROJECT");
  if (login === "google" && !project) {
    const remedy = "set GOOGLE_CLOUD_PROJECT, or give google-github-actions/auth a project_id";
    throw new UserError(`Model "${written}" needs GOOGLE_CLOUD_PROJECT; it is not set`, remedy);
  }
  const root = url.pathname.replace(/\/+$/, "");
  const scope = login !== "key" && project ? `/projects/${project}/locations/${location}` : "";
  url.pathname = root + (/\/v\d\w*$/.test(root) ? "" : "/v1") + scope;
  return url.href;
};

const azureBase: CloudBase = (given, { values }, { written }) => {
  const resource = nameIn(values, "AZURE_OPENAI_RESOURCE_NAME");
  if (!given && !resource) {
    throw new UserError(
      `Model "${written}" needs AZURE_OPENAI_BASE_URL or AZURE_OPENAI_RESOURCE_NAME; neither is set`,
      "set one of them, and either set AZURE_OPENAI_API_KEY or log in with azure/login",
    );
  }
  const url = new URL(given?.value ?? `https://${resource}.openai.azure.com`);
  const isResource = given?.name === "AZURE_OPENAI_ENDPOINT" || url.hostname.endsWith(".azure.com");
  // Azure's portal shows a resource's address in each of these forms.
  const isRoot = /^(\/openai(\/v1\/responses)?)?\/*$/.test(url.pathname);
  return isResource && isRoot ? `${url.origin}/openai/v1` : url.href;
};

const CLOUDS = new Map([
  ["amazon-bedrock", bedrockBase],
  ["google-vertex", vertexBase],
  ["azure", azureBase],
]);
