/** A cache is sorted by the registry that its packages came from. So the job's choice of registry comes along, without its logins. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeInside } from "../../base/files/confined-files.js";
import { generatedRuns, secretValues } from "../../base/gate/secret-values.js";
import type { Environment } from "../../base/host.js";

const SETTINGS = new RegExp(
  `^(${[
    "npm_config_registry|NPM_CONFIG_REGISTRY|COREPACK_(NPM_REGISTRY|DEFAULT_TO_LATEST)|YARN_NPM_REGISTRY_SERVER",
    "PIP_(INDEX_URL|EXTRA_INDEX_URL|TRUSTED_HOST)|UV_(INDEX|DEFAULT_INDEX|INDEX_URL|EXTRA_INDEX_URL|PYTHON|FROZEN|LOCKED)",
    "GO(PROXY|PRIVATE|NOPROXY|SUMDB|NOSUMDB|INSECURE|FLAGS)|CARGO_REGISTRIES_\\w+_INDEX|RUSTFLAGS",
  ].join("|")})$`,
);
const URL_LOGIN = /(?<=:\/\/)[^\s/]*@/g;
const URL_PATH = /(?<=:\/\/[^\s/]+\/)[^\s"'<]+/g;
const XML_LOGINS = /<(servers|proxies|properties)\b.*?<\/\1>/gs;
const LOGIN_LINE = /^.*(token|password|secret|username)[\w"-]*\s*=.*$/gim;

export function settingsVariables(env: Environment): Record<string, string> {
  const entries = Object.entries(env).flatMap(([name, value]) =>
    value && SETTINGS.test(name) ? [[name, value.replace(URL_LOGIN, "")] as const] : [],
  );
  // Some registries put the token into the path.
  return Object.fromEntries(entries.filter(([name, value]) => secretValues({ [name]: value }).length === 0));
}

export function withoutLogins(text: string): string {
  const withoutTokens = (path: string): string =>
    generatedRuns(path, /[A-Za-z0-9]{20,}/g).reduce((rest, token) => rest.replace(token, "withheld"), path);
  return text.replace(URL_LOGIN, "").replace(URL_PATH, withoutTokens).replace(XML_LOGINS, "").replace(LOGIN_LINE, "");
}

export function npmrcOf(env: Environment): string {
  return env.NPM_CONFIG_USERCONFIG ?? env.npm_config_userconfig ?? join(env.HOME ?? "/", ".npmrc");
}

/**
 * Copies the user's settings for npm, pip and uv into `dir`, and returns what makes them the machine-wide ones of a
 * process that knows it as `seen`. So a project's own settings still win, and so do those that a rig writes.
 */
export function copySettings(env: Environment, dir: string, seen: string): Record<string, string> {
  const config = env.XDG_CONFIG_HOME ?? join(env.HOME ?? "/", ".config");
  const copy = (name: string, places: (string | undefined)[], keep = (text: string): string => text): boolean => {
    const file = places.find((place) => place && existsSync(place));
    const text = file ? withoutLogins(keep(readFileSync(file, "utf8"))).trim() : "";
    if (text) writeInside(dir, name, Buffer.from(`${text}\n`), dir);
    return text !== "";
  };
  const npm = copy("npmrc", [npmrcOf(env)], (text) => text.match(/^(@\S+:)?registry\s*=.*/gm)?.join("\n") ?? "");
  const pip = copy("pip/pip.conf", [
    env.PIP_CONFIG_FILE,
    join(config, "pip/pip.conf"),
    join(env.HOME ?? "/", ".pip/pip.conf"),
  ]);
  const uv = copy("uv/uv.toml", [env.UV_CONFIG_FILE, join(config, "uv/uv.toml")]);
  return {
    // pnpm 12 has no machine-wide file, so it gets this one as the user's.
    ...(npm && { npm_config_globalconfig: join(seen, "npmrc"), pnpm_config_npmrc_auth_file: join(seen, "npmrc") }),
    ...((pip || uv) && { XDG_CONFIG_DIRS: `${seen}:/etc/xdg` }),
  };
}
