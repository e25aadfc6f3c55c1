import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http, { type RequestListener } from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { scratch } from "./files.js";

/** A loopback server for the length of one test. `connections` counts even those that send nothing. */
export async function startWebServer(answer: RequestListener = (_, response) => response.end("reached"), tls?: object) {
  const server = tls ? https.createServer(tls, answer) : http.createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const site = { server, port: (server.address() as AddressInfo).port, connections: 0 };
  server.on("connection", () => site.connections++);
  return site;
}

/** Self-signed, so `file` is also the authority that a client must trust. */
export function certificateFor(name: string) {
  const dir = scratch();
  const [file, key] = [join(dir, "cert.pem"), join(dir, "key.pem")];
  const subject = ["-subj", `/CN=${name}`, "-addext", `subjectAltName=DNS:${name}`];
  const keyType = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];
  execFileSync("openssl", ["req", "-x509", ...keyType, ...subject, "-keyout", key, "-out", file], { stdio: "pipe" });
  return { file, cert: readFileSync(file), key: readFileSync(key) };
}
