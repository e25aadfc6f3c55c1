export type Api = "anthropic" | "chat" | "responses" | "google";

export interface Endpoint {
  api: Api;
  /** Counting tokens costs nothing. */
  free: boolean;
  /** Google names the model in the path. */
  model?: string;
}

// Providers that speak several protocols put the protocol's name before the version.
const PREFIX = /^(\/(anthropic|openai|google))?(\/v\d\w*)?/;
const GOOGLE = /^\/models\/(\w[\w.-]*):(generateContent|streamGenerateContent|countTokens)$/;
const ENDPOINTS = new Map<string, Endpoint>([
  ["/messages", { api: "anthropic", free: false }],
  ["/messages/count_tokens", { api: "anthropic", free: true }],
  ["/chat/completions", { api: "chat", free: false }],
  ["/responses", { api: "responses", free: false }],
]);

/** The model endpoint at a path. A key opens much else, such as files and batches, and none of that is forwarded. */
export function endpointAt(path: string): Endpoint | undefined {
  const rest = path.replace(PREFIX, "");
  const [, model, method] = GOOGLE.exec(rest) ?? [];
  return model ? { api: "google", free: method === "countTokens", model } : ENDPOINTS.get(rest);
}

const LAST_VERSION = /\/v\d\w*\/*$/;

export function withoutVersion(url: string): string {
  return url.replace(LAST_VERSION, "");
}

/**
 * Where a request goes. A base URL stands for the provider's default one, so it takes the place of the request's
 * version if either of the two ends in one.
 */
export function upstreamUrl(request: URL, base: string, defaultBase = ""): URL {
  const url = new URL(base);
  const versioned = LAST_VERSION.test(url.pathname) || LAST_VERSION.test(defaultBase);
  const path = versioned ? request.pathname.replace(/^\/v\d\w*/, "") : request.pathname;
  url.pathname = url.pathname.replace(/\/+$/, "") + path;
  for (const [name, value] of request.searchParams) {
    if (name === "beta" || name === "alt") url.searchParams.set(name, value);
  }
  return url;
}
