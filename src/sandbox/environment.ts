import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { realPathOf } from "../base/files/locations.js";
import type { Environment } from "../base/host.js";
import type { Layout } from "../base/layout.js";
import type { CodonRun } from "../hank/codon-run.js";
import { hasOtherUses, isModelCredential, proxyOnlyVariables } from "../hank/credentials.js";
import { codonsOf, type Hank } from "../hank/hank.js";
import { variablesOf } from "../hank/param-use.js";
import { promptsVariable } from "../hank/prompts-hash.js";
import { npmrcOf, settingsVariables } from "./toolchains/settings.js";
import { moving } from "./view.js";

export type Variables = Record<string, string>;

interface EnvironmentOptions {
  host: { env: Environment };
  hank: Hank;
  passEnv: string[];
}

const BASICS = /^(PATH|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|CI|NO_COLOR|LANG|LANGUAGE|LC_[A-Z]+)$/;
const SEARCH_PATHS =
  /^(PATH|(NODE|GEM|LD_LIBRARY|LIBRARY)_PATH|(PYTHON|C|CLASS)PATH|VIRTUAL_ENV|CONDA_PREFIX|PERL5LIB)$/;
const PROXIES = /^(https?|all|no)_proxy$/i;

/** Where toolchains and certificates are. Their caches are in `toolchains/table.ts`. */
const TOOLCHAINS = new RegExp(
  `^(${[
    "SSL_CERT_FILE|SSL_CERT_DIR|NODE_EXTRA_CA_CERTS|REQUESTS_CA_BUNDLE|CURL_CA_BUNDLE|GIT_SSL_CAINFO",
    "LD_LIBRARY_PATH|LIBRARY_PATH|CPATH|PKG_CONFIG_PATH|CMAKE_PREFIX_PATH|CC|CXX|SDKROOT|DEVELOPER_DIR",
    "JAVA_HOME\\w*|MAVEN_HOME|M2_HOME|GRADLE_HOME|ANDROID_(HOME|SDK_ROOT|NDK_HOME)|DOTNET_ROOT|GOROOT\\w*|GOTOOLCHAIN",
    "NODE_PATH|PYTHONPATH|PYTHONHOME|VIRTUAL_ENV|CONDA_PREFIX|GEM_HOME|GEM_PATH|PERL5LIB|HOMEBREW_PREFIX",
    "PLAYWRIGHT_BROWSERS_PATH|(RUSTUP|ELAN)_TOOLCHAIN|(PYENV|RBENV|NODENV)_VERSION",
  ].join("|")})$`,
);

/** Version managers look below HOME unless a variable says otherwise, and the execution has a HOME of its own. */
const MANAGER_HOMES: Variables = {
  RUSTUP_HOME: ".rustup",
  ELAN_HOME: ".elan",
  NVM_DIR: ".nvm",
  NODENV_ROOT: ".nodenv",
  VOLTA_HOME: ".volta",
  PYENV_ROOT: ".pyenv",
  UV_PYTHON_INSTALL_DIR: ".local/share/uv/python",
  RBENV_ROOT: ".rbenv",
  SDKMAN_DIR: ".sdkman",
  OPAMROOT: ".opam",
  ASDF_DATA_DIR: ".asdf",
  MISE_DATA_DIR: ".local/share/mise",
  MISE_CONFIG_DIR: ".config/mise",
};

const NEVER_PASSED = /^(HANKWEAVE_)?((HANK_)?INPUT_|ACTIONS_|GITHUB_(TOKEN|ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)$)/;
const MAPPING = /^HANKWEAVE_(?!RUNTIME_|SENTINEL_)(.+)/;
const CREDENTIAL =
  /(^|_)(TOKEN(_BEDROCK)?|SECRET|PASSWORD|PASSWD|CREDENTIALS?|(API|ACCESS|SECRET|PRIVATE)_?KEY(_ID)?)$/i;

const pick = (env: Environment, wanted: (name: string) => boolean): Variables =>
  Object.fromEntries(
    Object.entries(env).filter((pair): pair is [string, string] => pair[1] !== undefined && wanted(pair[0])),
  );

/** The variables of `--pass-env` and `HANKWEAVE_*`, under the names that rigs and agents see. */
export function passedVariables({ host: { env }, hank, passEnv }: EnvironmentOptions): Variables {
  const mapped = Object.entries(env).flatMap(([name, value]) => {
    const target = MAPPING.exec(name)?.[1];
    return target && value ? [[target, value]] : [];
  });
  const candidates = { ...pick(env, (name) => passEnv.includes(name)), ...Object.fromEntries(mapped) };
  const proxied = modelVariables(hank);
  return pick(candidates, (name) => {
    if (NEVER_PASSED.test(name) || candidates[name] === "unset") return false;
    if (!isModelCredential(name) && !proxied.has(name)) return true;
    return passEnv.includes(name) && (hasOtherUses(name) || !proxied.has(name.replace(/^HANKWEAVE_(SENTINEL_)?/, "")));
  });
}

/** The passed values, with the credentials apart: those are often issued anew for each job. */
export function passedByKind(options: EnvironmentOptions): { values: Variables; credentials: Variables } {
  const passed = passedVariables(options);
  const isCredential = (name: string): boolean => CREDENTIAL.test(name);
  return { values: pick(passed, (name) => !isCredential(name)), credentials: pick(passed, isCredential) };
}

export function refusedNames(passEnv: string[]): string[] {
  return passEnv.filter((name) => NEVER_PASSED.test(name));
}

/** A proxy's URL can hold a password. */
export function proxyVariables(env: Environment): Variables {
  return pick(env, (name) => PROXIES.test(name));
}

export function toolchainVariables(env: Environment): Variables {
  const homes = Object.entries(MANAGER_HOMES).flatMap(([name, below]) => {
    const dir = env[name] ?? (env.HOME && join(env.HOME, below));
    return dir && existsSync(dir) ? [[name, dir]] : [];
  });
  return { ...pick(env, (name) => TOOLCHAINS.test(name)), ...Object.fromEntries(homes) };
}

function inheritedVariables(env: Environment): Variables {
  return { ...pick(env, (name) => BASICS.test(name)), ...proxyVariables(env), ...toolchainVariables(env) };
}

/** For the `npm` that installs an agent program: what a rig inherits, npm's settings, and the variables that those name. */
export function installerVariables(env: Environment): Variables {
  const file = npmrcOf(env);
  const named = (existsSync(file) && readFileSync(file, "utf8").match(/(?<=\$\{)\w+/g)) || ([] as string[]);
  const isNpms = (name: string): boolean => /^(HOME$|npm_config_)/i.test(name) || named.includes(name);
  return pick({ ...inheritedVariables(env), ...pick(env, isNpms) }, (name) => !NEVER_PASSED.test(name));
}

/** Returns the function that gives each codon its environment. */
export function codonEnvironments(
  options: EnvironmentOptions & { layout: Layout; copied?: string },
  sandboxed: boolean,
): (run: CodonRun, caches?: Variables) => Variables {
  const { host, hank, layout, copied } = options;
  const workspace = layout.seen(layout.agentRoot);
  const isKept = (name: string): boolean => host.env[`HANKWEAVE_${name}`] !== "unset";
  const inherited = pick({ ...inheritedVariables(host.env), ...settingsVariables(host.env) }, isKept);
  const own = {
    ...(sandboxed && { TMPDIR: "/tmp" }),
    HOME: layout.seen(layout.home),
    GIT_CEILING_DIRECTORIES: dirname(workspace),
  };
  const passed = passedVariables(options);
  // Without isolation the copy has a path of its own, and a search path must lead there instead of to the checkout.
  const move = moving(copied && copied !== workspace ? [[copied, workspace]] : []);
  const toCopy = (path: string): string => {
    const real = isAbsolute(path) ? realPathOf(path) : path;
    return move(move(real) === real ? path : real);
  };
  for (const variables of [inherited, passed]) {
    for (const [name, value] of Object.entries(variables))
      if (SEARCH_PATHS.test(name)) variables[name] = value.split(delimiter).map(toCopy).join(delimiter);
  }
  const proxied = modelVariables(hank);
  return ({ id, codon, loop, task, isRig }, caches = {}) => ({
    ...inherited,
    ...pick(caches, isKept),
    ...own,
    ...passed,
    ...pick(codon.env, (name) => !proxied.has(name) || hasOtherUses(name)),
    ...variablesOf(isRig ? codon.params?.rig : codon.params?.agent),
    ...promptsVariable(codon, hank),
    HANK_CODON_ID: id,
    ...(loop && { HANK_ITERATION: String(loop.iteration) }),
    ...(loop?.item !== undefined && { HANK_ITEM: loop.item }),
    ...(task !== undefined && { HANK_TASK_ID: task }),
  });
}

/** The keys, base URLs and headers of this hank's own models, which only the key proxy and the harness may hold. */
function modelVariables(hank: Hank): Set<string> {
  const models = codonsOf(hank).flatMap((codon) => [
    codon.model,
    ...codon.sentinels.flatMap(({ model }) => model ?? []),
  ]);
  return new Set(models.flatMap(({ provider }) => proxyOnlyVariables(provider)));
}
