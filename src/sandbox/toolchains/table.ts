/** Where package managers keep what they have fetched, and how to tell one that has another HOME. */
import { existsSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import type { Environment } from "../../base/host.js";
import type { Variables } from "../environment.js";

export interface Toolchain {
  /** Finds the names of a project's files, or words of a hank, which show that it is used. */
  uses: RegExp;
  /** Where the job may have its cache. The first that exists counts. */
  places(env: Environment, project: string): (string | false | undefined)[];
  /** What points the program at a directory. */
  variables(dir: string): Variables;
  /** The parts of that directory to share. Default: all of it. */
  parts?: string[];
  /** Files and directories in it that hold logins. */
  logins?: string[];
  /** Files in it that say where its packages came from, and may hold logins too. */
  settings?: string[];
  /** For a program that ignores `HOME`: the directory below that to use where the job has no cache. */
  inHome?: string;
}

const NODE = /package\.json|\bnp[mx]\b/;
const YARN = /\byarn\b/;
const PNPM = /\bpnpm\b/;
const PYTHON = /pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|\b(python3?|pip3?|pytest|uvx?)\b/;

const at = (dir: string | undefined, below: string): string | undefined => dir && join(dir, below);
const named =
  (...names: string[]) =>
  (dir: string): Variables =>
    Object.fromEntries(names.map((name) => [name, dir]));
const inCaches = ({ XDG_CACHE_HOME, HOME }: Environment, name: string): (string | undefined)[] => [
  at(XDG_CACHE_HOME ?? at(HOME, ".cache"), name),
  at(HOME, `Library/Caches/${name}`),
];
const pnpmHomes = (env: Environment): (string | undefined)[] => [
  env.PNPM_HOME,
  at(env.XDG_DATA_HOME ?? at(env.HOME, ".local/share"), "pnpm"),
  at(env.HOME, "Library/pnpm"),
];

export const TOOLCHAINS: Record<string, Toolchain> = {
  npm: {
    uses: NODE,
    places: (env) => [env.npm_config_cache, env.NPM_CONFIG_CACHE, at(env.HOME, ".npm")],
    variables: named("npm_config_cache"),
  },
  corepack: {
    uses: new RegExp(`${YARN.source}|${PNPM.source}`),
    places: (env) => [env.COREPACK_HOME, ...inCaches(env, "node/corepack")],
    variables: named("COREPACK_HOME"),
  },
  yarn: {
    uses: YARN,
    places: (env) => [env.YARN_GLOBAL_FOLDER, at(env.XDG_DATA_HOME, "yarn/berry"), at(env.HOME, ".yarn/berry")],
    variables: named("YARN_GLOBAL_FOLDER"),
  },
  "yarn-1": {
    uses: YARN,
    // A later Yarn obeys the variable too, and would leave the cache that its project has checked in.
    places: (env, project) => [
      env.YARN_CACHE_FOLDER,
      ...(existsSync(join(project, ".yarnrc.yml")) ? [] : inCaches(env, "yarn")),
    ],
    variables: named("YARN_CACHE_FOLDER"),
  },
  // It holds the other versions of pnpm that projects ask for.
  "pnpm-home": { uses: PNPM, places: pnpmHomes, variables: named("PNPM_HOME") },
  pnpm: {
    uses: PNPM,
    places: (env, project) => [pnpmStoreOf(project), ...pnpmHomes(env).map((home) => at(home, "store"))],
    variables: named("npm_config_store_dir", "pnpm_config_store_dir"),
  },
  "pnpm-metadata": { uses: PNPM, places: (env) => inCaches(env, "pnpm"), variables: named("pnpm_config_cache_dir") },
  deno: {
    uses: /\bdeno\b/,
    places: (env) => [env.DENO_DIR, ...inCaches(env, "deno")],
    variables: named("DENO_DIR"),
  },
  playwright: {
    uses: new RegExp(`${NODE.source}|${PYTHON.source}|playwright`),
    places: (env) => [env.PLAYWRIGHT_BROWSERS_PATH, ...inCaches(env, "ms-playwright")],
    variables: named("PLAYWRIGHT_BROWSERS_PATH"),
  },
  cypress: {
    uses: /\bcypress\b/,
    places: (env) => [env.CYPRESS_CACHE_FOLDER, ...inCaches(env, "Cypress")],
    variables: named("CYPRESS_CACHE_FOLDER"),
  },
  puppeteer: {
    uses: new RegExp(`${NODE.source}|puppeteer`),
    places: (env) => [env.PUPPETEER_CACHE_DIR, at(env.HOME, ".cache/puppeteer")],
    variables: named("PUPPETEER_CACHE_DIR"),
  },
  pip: {
    uses: PYTHON,
    places: (env) => [env.PIP_CACHE_DIR, ...inCaches(env, "pip")],
    variables: named("PIP_CACHE_DIR"),
  },
  // Where the system's pip installs for an ordinary user.
  "pip-user": {
    uses: PYTHON,
    places: (env) => [env.PYTHONUSERBASE, at(env.HOME, ".local")],
    variables: named("PYTHONUSERBASE"),
    parts: ["lib", "bin"],
  },
  uv: { uses: PYTHON, places: (env) => [env.UV_CACHE_DIR, ...inCaches(env, "uv")], variables: named("UV_CACHE_DIR") },
  poetry: {
    uses: /\bpoetry\b/,
    places: (env) => [env.POETRY_CACHE_DIR, ...inCaches(env, "pypoetry")],
    variables: named("POETRY_CACHE_DIR"),
  },
  pipenv: {
    uses: /Pipfile|\bpipenv\b/,
    places: (env) => [env.WORKON_HOME, at(env.XDG_DATA_HOME ?? at(env.HOME, ".local/share"), "virtualenvs")],
    variables: named("WORKON_HOME"),
  },
  nuget: {
    uses: /\.(cs|fs|vb)proj\b|\bdotnet\b/,
    places: (env) => [env.NUGET_PACKAGES, at(env.HOME, ".nuget/packages")],
    variables: named("NUGET_PACKAGES"),
  },
  cargo: {
    uses: /Cargo\.toml|\bcargo\b/,
    places: (env) => [env.CARGO_HOME, at(env.HOME, ".cargo")],
    variables: named("CARGO_HOME"),
    logins: ["credentials", "credentials.toml"],
    settings: ["config", "config.toml"],
  },
  go: {
    uses: /\bgo(\.mod| (build|generate|get|install|mod|run|test|vet))\b/,
    places: (env) => [env.GOMODCACHE, at(env.GOPATH?.split(":")[0], "pkg/mod"), at(env.HOME, "go/pkg/mod")],
    variables: named("GOMODCACHE"),
  },
  maven: {
    uses: /pom\.xml|\bmvnw?\b/,
    places: (env) => [at(env.HOME, ".m2"), at(accountHome(), ".m2")],
    variables: (dir) => ({ MAVEN_OPTS: `-Duser.home=${dirname(dir)}`, MAVEN_USER_HOME: dir }),
    logins: ["settings-security.xml"],
    settings: ["settings.xml"],
    inHome: ".m2",
  },
  gradle: {
    uses: /\bgradlew?\b/,
    places: (env) => [env.GRADLE_USER_HOME, at(env.HOME, ".gradle"), at(accountHome(), ".gradle")],
    variables: named("GRADLE_USER_HOME"),
    // A daemon's log may hold the job's environment.
    logins: ["gradle.properties", "init.gradle", "init.gradle.kts", "init.d", "daemon"],
    inHome: ".gradle",
  },
};

export function placeOf(
  { places, parts: [first = ""] = [] }: Toolchain,
  env: Environment,
  project: string,
): string | undefined {
  return places(env, project).find((dir): dir is string => !!dir && isAbsolute(dir) && existsSync(join(dir, first)));
}

export function loginsBesideCaches(env: Environment): string[] {
  return Object.values(TOOLCHAINS).flatMap(({ places, logins, settings = [] }) =>
    logins
      ? places(env, "/").flatMap((dir) => (dir ? [...logins, ...settings].map((name) => join(dir, name)) : []))
      : [],
  );
}

/** pnpm refuses to add to a `node_modules` that was filled from another store. */
function pnpmStoreOf(project: string): string | undefined {
  const file = join(project, "node_modules/.modules.yaml");
  const store = existsSync(file) ? /storeDir"?: "?([^"\n]+)/.exec(readFileSync(file, "utf8"))?.[1] : undefined;
  return store && dirname(store);
}

/** Java takes the home directory from the account. */
function accountHome(): string | undefined {
  try {
    return userInfo().homedir;
  } catch {
    // A container may run under an id that has no account.
    return undefined;
  }
}
