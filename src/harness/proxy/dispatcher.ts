import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import type { Environment } from "../../host.js";

/** Connections to providers, through `HTTPS_PROXY`, `HTTP_PROXY` or `ALL_PROXY` where one is set. */
export function createDispatcher(env: Environment): Dispatcher {
  // A model may think for many minutes. The caller's idle limit decides how long is too long.
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  const allProxy = [env.all_proxy, env.ALL_PROXY].find((url) => url?.startsWith("http")) ?? "";
  const httpProxy = env.http_proxy || env.HTTP_PROXY || allProxy;
  const httpsProxy = env.https_proxy || env.HTTPS_PROXY || allProxy;
  if (!httpProxy && !httpsProxy) return new Agent(patient);
  const noProxy = env.no_proxy || env.NO_PROXY || "localhost,127.0.0.1";
  return new EnvHttpProxyAgent({ ...patient, httpProxy, httpsProxy, noProxy });
}
