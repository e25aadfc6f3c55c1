/** The `network` option, as the workflow, the command line and the sidecar write it. */
import { didYouMean, either, quote } from "./wording.js";

export interface HostProblem {
  message: string;
  hint: string;
}

export const OPEN = "open";
/** Lets a model use the search, fetch and other tools that run at its provider. It stands for no host. */
export const PROVIDER_TOOLS = "provider-tools";

export const SHORT_NAMES = new Map<string, string[]>([
  ["npm", ["registry.npmjs.org", "registry.yarnpkg.com"]],
  ["pypi", ["pypi.org", "files.pythonhosted.org"]],
  ["crates", ["crates.io", "index.crates.io", "static.crates.io"]],
  ["go", ["proxy.golang.org", "sum.golang.org"]],
  ["rubygems", ["rubygems.org", "index.rubygems.org"]],
  ["maven", ["repo.maven.apache.org", "repo1.maven.org"]],
  ["nuget", ["api.nuget.org", "globalcdn.nuget.org"]],
  [PROVIDER_TOOLS, []],
]);

const PATTERN = /^(\*\.)?(\[[\da-f:.]+\]|[^\s*/:?#@[\]\\%]+)(?::(\d+))?$/;
const NAME = /^[\w-]+(\.[\w-]+)*$/;
const FORMS = 'write a host such as "example.org", "*.example.org" or "example.org:8443"';

/**
 * Short names and host patterns, each in one spelling, or the first problem. `none` is an empty list, and `open` stands
 * alone. Commas and white space separate entries, inside a list's items too.
 */
export function parseNetwork(written: string | string[]): { hosts: string[] } | HostProblem {
  const words = [written].flat().flatMap((item) => item.toLowerCase().match(/[^\s,]+/g) ?? []);
  if (words.length === 1 && words[0] === OPEN) return { hosts: [OPEN] };
  if (words.length === 1 && words[0] === "none") return { hosts: [] };
  const entries = new Set<string>();
  for (const word of words) {
    const entry = SHORT_NAMES.has(word) ? word : parsePattern(word);
    if (typeof entry !== "string") return entry;
    entries.add(entry);
  }
  return { hosts: [...entries] };
}

function parsePattern(word: string): string | HostProblem {
  // A URL may hold a password.
  const shown = quote(word.replace(/[^/]*@/, "...@"));
  const problem = (what: string, hint: string): HostProblem => ({ message: `${shown} ${what}`, hint });
  if (word === "open" || word === "none") return problem("cannot be one of several entries", "give it alone");
  if (word.includes("://") && URL.canParse(word)) {
    return problem("is a URL, not a host", `write ${quote(new URL(word).host)}`);
  }
  if (/^[\d.:a-f]+\/\d+$/.test(word)) return problem("is a range of addresses", "list each address");

  const [, wildcard = "", written = "", port] = PATTERN.exec(word) ?? [];
  const host = canonicalHost(written);
  const isAddress = host !== undefined && /^(\[|[\d.]+$)/.test(host);
  // A URL would read "10.1" as 10.0.0.1, and "010.0.0.1" as 8.0.0.1.
  if (!host || (isAddress && (wildcard || (host !== written && !host.startsWith("["))))) {
    return problem("is not a host", word === "*" ? 'write "open" to allow every host' : FORMS);
  }
  if (port && (Number(port) < 1 || Number(port) > 65_535)) return problem("has no valid port", "use 1 to 65535");
  if (!wildcard && !port && !isAddress && !host.includes(".")) {
    const names = [...SHORT_NAMES.keys()];
    const hint = `use ${either(names)}, or give a host of this name its port, as in ${quote(`${host}:443`)}`;
    return problem(
      "is neither a short name nor a full host name",
      didYouMean(host, [...names, "open", "none"]) ?? hint,
    );
  }
  return `${wildcard}${host}${port ? `:${Number(port)}` : ""}`;
}

/** The one spelling of a name or an address: lower case, ASCII, no final dot, and IPv6 in brackets. */
export function canonicalHost(written: string): string | undefined {
  if (!URL.canParse(`http://${written}`)) return undefined;
  const host = new URL(`http://${written}`).hostname.replace(/\.$/, "");
  return host.length <= 253 && (host.startsWith("[") || NAME.test(host)) ? host : undefined;
}
