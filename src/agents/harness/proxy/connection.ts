/** What the runner's variables say about the way to any provider: the proxies to pass, and the authorities to trust. */

import { readFileSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { readEntries, unlessUnreadable } from "../../../base/files/select.js";
import type { Environment } from "../../../base/host.js";
import { proxyUrlOf } from "../../../sandbox/network/outer-proxy.js";

export interface ConnectionSettings {
  /** Empty for none. */
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
  /** Certificates to trust besides Node's own. Empty where Node needs no help. */
  authorities: string[];
  /** About the variables that cannot be honoured. */
  warnings: string[];
}

/** Other clients read these, and Node does not. */
const AUTHORITY_VARIABLES = ["SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

export function connectionSettings(env: Environment): ConnectionSettings {
  const warnings = new Set<string>();
  const unused = (name: string, why: string): void =>
    void warnings.add(`${name} is set, but calls to models do not use it: ${why}`);

  const proxy = (own: string): string => {
    const name = [own, own.toUpperCase(), "all_proxy", "ALL_PROXY"].find((candidate) => env[candidate]);
    const url = name ? proxyUrlOf(env[name] ?? "") : undefined;
    if (name && !url) unused(name, "it is not an http:// or https:// URL");
    return url?.href ?? "";
  };

  const certificatesOf = (name: string): string[] => {
    const paths = env[name]?.split(delimiter).filter(Boolean) ?? [];
    const found = paths.flatMap(certificatesAt);
    if (paths.length > 0 && found.length === 0) unused(name, "it leads to no PEM certificate that can be read");
    return found;
  };
  const named = AUTHORITY_VARIABLES.flatMap(certificatesOf);
  // A list of our own takes the place of the one to which Node has added these.
  const authorities = named.length > 0 ? [...named, ...certificatesOf("NODE_EXTRA_CA_CERTS")] : [];

  return {
    httpProxy: proxy("http_proxy"),
    httpsProxy: proxy("https_proxy"),
    noProxy: env.no_proxy || env.NO_PROXY || "localhost,127.0.0.1",
    authorities,
    warnings: [...warnings],
  };
}

/** In a file, or in the files of a directory. */
function certificatesAt(path: string): string[] {
  const inFile = (file: string): string[] =>
    unlessUnreadable(() => statSync(file).isFile() && readFileSync(file, "latin1").match(CERTIFICATE)) || [];
  return [path, ...readEntries(path).map(({ name }) => join(path, name))].flatMap(inFile);
}
