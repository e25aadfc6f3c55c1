import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseObject } from "../../../base/json.js";
import { linesOf } from "../../../base/lines.js";
import { once } from "../../../base/memoized.js";
import { UserError } from "../../../base/user-error.js";
import { splitEffort } from "../../../hank/catalogue.js";
import { KNOWN_PROVIDERS, providerNamed } from "../../../hank/providers.js";
import type { Lease } from "../gateway.js";
import type { Turn } from "../harness.js";
import { describeExit, tailOf } from "../output.js";
import {
  type AgentProgram,
  type Executable,
  type ProgramCall,
  type ProgramOptions,
  type Session,
  seenBy,
  type TurnWork,
} from "../program.js";
import { withoutVersion } from "../proxy/endpoints.js";
import { leaseVariables } from "../proxy/variables.js";
import { piTools, reachOf } from "../tools.js";
import { readPiEvent } from "./events.js";
import { gateExtension } from "./gate.js";
import { locatePi } from "./locate.js";
import { type PiModel, piModelFor } from "./models.js";
import { piVolatile } from "./volatile.js";

/** Keeps out everything that the repository or the user has set up for Pi. */
const SEALED = [
  ...["--no-extensions", "--no-skills", "--no-prompt-templates", "--no-themes", "--no-context-files"],
  ...["--no-approve", "--offline"],
];
/** Marks Pi's own calls, as against those of its shell commands. The proxy does not pass it on. */
const MARK = "x-hank-agent";
/** The proxy does not speak HTTP/2. */
const BEDROCK = { AWS_BEDROCK_FORCE_HTTP1: "1" };
const PATIENT_SECONDS = 300;
const LISTING_TIMEOUT_MS = 120_000;

/** By program and provider. Listing costs a start of Pi, and an eval makes many runs in one process. */
const catalogues = new Map<string, PiModel[]>();

export function pi(options: ProgramOptions): AgentProgram {
  const locate = once((signal?: AbortSignal) => locatePi(options, signal));

  async function modelOf(turn: Turn, session: Session): Promise<PiModel> {
    const { provider, id } = turn.run.codon.model;
    const executable = await locate(turn.signal);
    const key = JSON.stringify([executable, provider]);
    let known = KNOWN_PROVIDERS.includes(provider) ? catalogues.get(key) : [];
    known ??= await listModels(seenBy(turn.layout, executable), turn, session);
    catalogues.set(key, known);
    const name = known.some((model) => model.id === id) ? id : splitEffort(provider, id, options.models).id;
    return piModelFor(provider, name, known, options.models);
  }

  return {
    name: "pi",
    title: "Pi",
    locate,
    idleSeconds: ({ shimIdleTimeout = PATIENT_SECONDS }, toolIsRunning) =>
      toolIsRunning ? Math.max(shimIdleTimeout, PATIENT_SECONDS) : shimIdleTimeout,
    isMainCall: ({ headers }) => MARK in headers,
    volatile: ({ headers }, { run }) => (MARK in headers ? piVolatile(run.codon.model, options.models) : {}),
    async describe(turn, session) {
      const { cost, contextWindow } = await modelOf(turn, session);
      return { price: cost, contextWindow };
    },
    async invoke(job, turn, session, lease) {
      const model = await modelOf(turn, session);
      const config = join(session.dir, "config");
      mkdirSync(config);
      writeFileSync(join(config, "models.json"), JSON.stringify({ providers: providersFor(model, lease) }));
      writeFileSync(join(config, "settings.json"), JSON.stringify(settingsFor(job, turn, options)));
      const args = [
        ...SEALED,
        "--agent-dir",
        turn.layout.seen(config),
        ...modelArgs(model, turn),
        ...sessionArgs(session),
        ...serverArgs(session, config),
        ...(options.isConfined ? gateArgs(session, turn) : []),
      ];
      const env = { ...leaseVariables(model.provider, lease), ...(model.provider === "amazon-bedrock" && BEDROCK) };
      return invocation(job, args, env);
    },
  };
}

/** Asks Pi for a provider's models. It lists them only if a key is set, so it gets a dummy. */
async function listModels(executable: Executable, turn: Turn, session: Session): Promise<PiModel[]> {
  const { model } = turn.run.codon;
  const { logins, settings } = providerNamed(model.provider);
  const names = [...(logins[0]?.needs ?? []), ...settings.flat()];
  const child = turn.launch({
    ...executable,
    args: [
      ...executable.args,
      ...SEALED,
      "--agent-dir",
      join(session.seenDir, "listing"),
      "--mode",
      "rpc",
      "--no-session",
    ],
    env: { ...turn.env, ...Object.fromEntries(names.map((name) => [name, "unused"])) },
    stdin: true,
    writable: [session.dir],
    signal: AbortSignal.any([turn.signal, AbortSignal.timeout(LISTING_TIMEOUT_MS)]),
  });
  const stderr = tailOf(child.stderr, 2000);
  child.stdin.end(`${JSON.stringify({ type: "get_available_models" })}\n`);
  let models: PiModel[] | undefined;
  for await (const line of linesOf(child.stdout)) {
    models ??= (parseObject(line)?.data as { models?: PiModel[] } | undefined)?.models;
  }
  const exit = await child.exited;
  if (models) return models.filter(({ provider }) => provider === model.provider);
  throw new UserError(
    `Pi ${describeExit(exit)} without listing its models: ${(await stderr).trim()}`,
    "if HANK_PI_PATH is set, unset it to use the pinned version",
  );
}

function providersFor({ provider, ...model }: PiModel, lease: Lease): object {
  if (!lease.proxied) return { [provider]: { models: [{ ...model, baseUrl: model.baseUrl || undefined }] } };
  const root = withoutVersion(providerNamed(provider).endpoint?.url ?? "");
  const baseUrl = lease.baseUrl + (root && model.baseUrl?.startsWith(root) ? model.baseUrl.slice(root.length) : "");
  return { [provider]: { baseUrl, apiKey: lease.token, headers: { [MARK]: "pi" }, models: [{ ...model, baseUrl }] } };
}

function settingsFor(job: TurnWork, { run: { codon }, env }: Turn, { retries }: ProgramOptions): object {
  return {
    // Pi would otherwise keep the latest 20,000 tokens as they are, and decline to compact less than that.
    compaction: { enabled: codon.autoCompact, ...(job.kind === "compact" && { keepRecentTokens: 0 }) },
    defaultTools: piTools(codon, env.PATH),
    retry: { enabled: retries !== 0, maxRetries: retries },
    cacheWarming: "off",
    transport: "sse",
    httpIdleTimeoutMs: 0,
  };
}

function modelArgs({ provider, id }: PiModel, { run }: Turn): string[] {
  const suffix = run.codon.model.id.slice(`${id}-`.length);
  const effort = suffix || (provider === "openai" ? "high" : undefined);
  return ["--provider", provider, "--model", `${provider}/${id}`, ...(effort ? ["--thinking", effort] : [])];
}

/** Only a fork takes the current directory: a resumed session would run its tools in its old one. */
function sessionArgs({ id, seenDir, parentFile, systemPromptFile }: Session): string[] {
  return [
    ...["--session-dir", join(seenDir, "sessions"), "--session-id", id],
    ...(parentFile ? ["--fork", parentFile] : []),
    ...(systemPromptFile ? ["--append-system-prompt", systemPromptFile] : []),
  ];
}

function serverArgs({ servers }: Session, config: string): string[] {
  if (servers.length === 0) return ["--no-mcp"];
  const entries = servers.map(({ name, command, args, env, offered }) => {
    // Pi would fill in a "$NAME" itself, and run a value that begins with "!".
    const literal = Object.entries(env).map(([variable, value]) => [variable, value.replace(/\$|^!/g, "$$$&")]);
    const toolExposure = Object.fromEntries(offered.map((tool) => [tool, "direct"]));
    return [name, { command, args, env: Object.fromEntries(literal), exposure: "hidden", toolExposure }];
  });
  writeFileSync(join(config, "mcp.json"), JSON.stringify({ mcpServers: Object.fromEntries(entries) }));
  return ["--extension", "builtin:mcp"];
}

function gateArgs({ dir, seenDir }: Session, turn: Turn): string[] {
  writeFileSync(join(dir, "gate.js"), gateExtension(reachOf(turn)));
  return ["--extension", join(seenDir, "gate.js")];
}

function invocation(job: TurnWork, args: string[], env: Record<string, string>): ProgramCall {
  if (job.kind === "prompt") return { args: [...args, "--mode", "json"], env, input: job.prompt, read: readPiEvent };
  const input = `${JSON.stringify({ type: "compact", customInstructions: job.keep })}\n`;
  return { args: [...args, "--mode", "rpc"], env, input, holdsInput: true, read: readPiEvent };
}
