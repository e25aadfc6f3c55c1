import { providerNamed } from "../../hank/providers.js";
import type { Lease } from "../gateway.js";
import { withoutVersion } from "./endpoints.js";

/** The clouds' clients would go on to look for credentials of their own, last at a metadata server. */
const NO_OTHER_LOGIN: Record<string, Record<string, string>> = {
  "amazon-bedrock": { AWS_EC2_METADATA_DISABLED: "true" },
  "google-vertex": { METADATA_SERVER_DETECTION: "none" },
};

/** A lease under the provider's usual variables, so that any of its clients calls the proxy. */
export function leaseVariables(provider: string, lease: Lease): Record<string, string> {
  if (!lease.proxied) return lease.credentials;
  const { logins, endpoint: { variable = "", url = "" } = {} } = providerNamed(provider);
  const version = provider === "azure" ? "/v1" : url.slice(withoutVersion(url).length);
  return { ...NO_OTHER_LOGIN[provider], [logins[0]?.needs[0] ?? ""]: lease.token, [variable]: lease.baseUrl + version };
}
