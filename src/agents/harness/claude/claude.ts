import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { once } from "../../../base/memoized.js";
import { lookUpModel, splitEffort } from "../../../hank/catalogue.js";
import type { Codon } from "../../../hank/hank.js";
import type { Lease, ModelCall } from "../gateway.js";
import type { Turn } from "../harness.js";
import { installed, supplied } from "../install.js";
import type { AgentProgram, ProgramCall, ProgramOptions, Session, TurnWork } from "../program.js";
import { leaseVariables } from "../proxy/variables.js";
import { claudeTools, type Reach, reachOf } from "../tools.js";
import versions from "../versions.json" with { type: "json" };
import { createReader } from "./events.js";
import { claudeVolatile } from "./volatile.js";
import { withWindow } from "./window.js";

const TITLE = "Claude Code";
const VARIABLE = "HANK_CLAUDE_PATH";

const HEADLESS = ["-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"];
/** Keeps out the hooks, MCP servers, settings and CLAUDE.md files of the repository and of the user. */
const SEALED = ["--setting-sources", "", "--strict-mcp-config"];
/** Before each fetch it would ask Anthropic about the host, and give up where it cannot. */
const FETCH_UNCHECKED = ["--settings", JSON.stringify({ skipWebFetchPreflight: true })];
const QUIET = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  // A background command would keep the process alive after its result.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  // `@path` in a prompt would be replaced by that file.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1",
};
/** Its own clocks would drop a quiet reply after five minutes, and pay for it again. Ours decides instead. */
const PATIENT = {
  API_TIMEOUT_MS: "1800000",
  API_FORCE_IDLE_TIMEOUT: "0",
  CLAUDE_STREAM_IDLE_TIMEOUT_MS: "1800000",
  CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS: "1800000",
  CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS: "1800000",
};

export function claudeCode(options: ProgramOptions): AgentProgram {
  return {
    name: "claude",
    title: TITLE,
    locate: once(async (signal?: AbortSignal) => {
      const wanted = {
        title: TITLE,
        name: packageName(),
        version: versions.claude,
        file: "claude",
        variable: VARIABLE,
      };
      const command = supplied(VARIABLE, options.host) ?? (await installed(wanted, options, signal));
      return { command, args: [], readable: [command] };
    }),
    idleSeconds: (codon) => codon.shimIdleTimeout ?? 180,
    isMainCall,
    volatile: claudeVolatile,
    describe: async ({ run: { codon } }) => lookUpModel(codon.model.provider, codon.model.id, options.models) ?? {},
    invoke: async (job, turn, session, lease) => invocation(options, job, turn, session, lease),
  };
}

/** The package with this machine's binary. The main package only selects it, in an install script. */
function packageName(): string {
  const musl = process.platform === "linux" && existsSync("/etc/alpine-release") ? "-musl" : "";
  return `@anthropic-ai/claude-code-${process.platform}-${process.arch}${musl}`;
}

/** The web tools make calls of their own in the same session, which offer the model none of the agent's tools. */
function isMainCall({ headers, body }: ModelCall, codon: Codon): boolean {
  if (!headers["x-claude-code-session-id"] || headers["x-claude-code-agent-id"]) return false;
  const offersTools = Array.isArray(body.tools) && body.tools.some((tool) => tool?.input_schema);
  return offersTools || claudeTools(codon).length === 0;
}

function invocation(options: ProgramOptions, job: TurnWork, turn: Turn, session: Session, lease: Lease): ProgramCall {
  const { models, retries } = options;
  const { codon } = turn.run;
  const { id, effort } = splitEffort(codon.model.provider, codon.model.id, models);
  const compacts = codon.autoCompact || job.kind === "compact";
  const sized = withWindow(codon.model.provider, id, models, compacts);
  const tools = claudeTools(codon, turn.providerTools?.areOffered).join(",");
  const servers = session.servers.map(({ name }) => `,mcp__${name}`).join("");
  // Claude Code does not let root skip permissions, so root allows each tool by name.
  const allowed = options.isConfined ? rulesFor(reachOf(turn)) : process.getuid?.() === 0 ? tools + servers : undefined;
  const permissions =
    allowed === undefined
      ? ["--dangerously-skip-permissions"]
      : ["--permission-mode", "dontAsk", `--allowedTools=${allowed}`];
  return {
    args: [
      ...HEADLESS,
      ...SEALED,
      ...serverArgs(session),
      ...(turn.providerTools ? FETCH_UNCHECKED : []),
      ...permissions,
      `--tools=${tools}`,
      `--model=${sized.id}`,
      ...(effort ? ["--effort", effort] : []),
      ...["--session-id", session.id],
      ...(session.parentFile ? ["--resume", session.parentFile, "--fork-session"] : []),
      // A snapshot would make a continued conversation ignore this codon's system prompt.
      ...["--system-prompt-snapshot", "off"],
      ...(session.systemPromptFile ? ["--append-system-prompt-file", session.systemPromptFile] : []),
    ],
    env: {
      ...QUIET,
      ...PATIENT,
      ...sized.env,
      ...access(codon.model.provider, lease, sized.id),
      CLAUDE_CONFIG_DIR: join(session.seenDir, "config"),
      CLAUDE_CODE_TMPDIR: session.seenDir,
      DISABLE_AUTO_COMPACT: codon.autoCompact ? "0" : "1",
      ...(retries !== undefined && { CLAUDE_CODE_MAX_RETRIES: String(retries) }),
    },
    // Behind a space, a leading slash is text and not a command.
    input: job.kind === "compact" ? `/compact ${job.keep ?? ""}` : job.prompt.replace(/^(?=[/!])/, " "),
    read: createReader(),
  };
}

/** `Read` rules cover the tools that search too, and `Edit` rules all that write. Two slashes begin an absolute path. */
function rulesFor({ readable, writable }: Reach): string {
  return [...readable.map((dir) => `Read(/${dir}/**)`), ...writable.map((dir) => `Edit(/${dir}/**)`)].join(",");
}

/** Safe mode is a second seal, which would also keep out the codon's own servers. */
function serverArgs({ dir, seenDir, servers }: Session): string[] {
  if (servers.length === 0) return ["--safe-mode"];
  const entries = servers.map(({ name, command, args, env }) => [name, { command, args, env }]);
  writeFileSync(join(dir, "mcp.json"), JSON.stringify({ mcpServers: Object.fromEntries(entries) }));
  const withheld = servers.flatMap(({ name, withheld }) =>
    withheld.map((tool) => `mcp__${name}__${tool.replace(/[^\w-]/g, "_")}`),
  );
  return [`--mcp-config=${join(seenDir, "mcp.json")}`, `--disallowedTools=${withheld.join(",")}`];
}

function access(provider: string, lease: Lease, modelId: string): Record<string, string> {
  const variables = leaseVariables(provider, lease);
  if (!lease.proxied || provider === "anthropic") return variables;
  const cloud: Record<string, string> =
    provider === "amazon-bedrock"
      ? { CLAUDE_CODE_USE_BEDROCK: "1", ANTHROPIC_BEDROCK_BASE_URL: lease.baseUrl }
      : {
          CLAUDE_CODE_USE_VERTEX: "1",
          CLAUDE_CODE_SKIP_VERTEX_AUTH: "1",
          ANTHROPIC_AUTH_TOKEN: lease.token,
          ANTHROPIC_VERTEX_BASE_URL: `${lease.baseUrl}/v1`,
          // The proxy puts the real project and location in their place.
          ANTHROPIC_VERTEX_PROJECT_ID: "hank",
        };
  return {
    ...variables,
    ...cloud,
    // It would otherwise start each turn with paid calls, to see which newer models the account may use.
    CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1",
    // A cloud's account may have been granted only the codon's model, so subagents keep to it.
    ANTHROPIC_DEFAULT_HAIKU_MODEL: modelId,
    ANTHROPIC_DEFAULT_SONNET_MODEL: modelId,
    ANTHROPIC_DEFAULT_OPUS_MODEL: modelId,
  };
}
