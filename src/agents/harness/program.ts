import type { Tokens } from "../../base/events.js";
import type { JsonObject } from "../../base/json.js";
import type { Layout } from "../../base/layout.js";
import type { ModelFacts } from "../../hank/catalogue.js";
import type { Codon, ModelDefinition } from "../../hank/hank.js";
import type { ProviderError } from "./failure.js";
import type { Lease, ModelCall } from "./gateway.js";
import type { AgentEvent, Compaction, Turn } from "./harness.js";
import type { InstallOptions } from "./install.js";
import type { ReadyServer } from "./mcp.js";
import type { Volatile } from "./volatile.js";

/** What differs between agent programs. `live.ts` does the rest. */
export interface AgentProgram {
  name: "claude" | "pi";
  title: string;
  /** Finds the program, installing it if need be. */
  locate(signal?: AbortSignal): Promise<Executable>;
  /** The longest silence that is not yet a stall. */
  idleSeconds(codon: Codon, toolIsRunning: boolean): number;
  /** Whether a call belongs to the conversation itself, and not to a subagent or a shell command. */
  isMainCall(call: ModelCall, codon: Codon): boolean;
  volatile(call: ModelCall, turn: Turn): Volatile;
  /** The model's price and window. */
  describe(turn: Turn, session: Session): Promise<ModelFacts>;
  invoke(job: TurnWork, turn: Turn, session: Session, lease: Lease): Promise<ProgramCall>;
}

export interface ProgramOptions extends InstallOptions {
  models: ModelDefinition[];
  /** How often the program itself repeats a failed call. Absent means its own default. */
  retries?: number;
  /** Its file tools stay within `reachOf` the turn. */
  isConfined?: boolean;
}

export interface Executable {
  command: string;
  args: string[];
  readable: string[];
}

export function seenBy({ seen }: Layout, { command, args, readable }: Executable): Executable {
  return { command: seen(command), args: args.map(seen), readable };
}

export type TurnWork = { kind: "prompt"; prompt: string } | { kind: "compact"; keep?: string };

export interface Session {
  id: string;
  /** This turn's own directory. The program must leave its conversation below it, in a file that ends `<id>.jsonl`. */
  dir: string;
  /** The same as the program knows it. So are the two files below. */
  seenDir: string;
  /** A copy of the conversation to fork. */
  parentFile?: string;
  systemPromptFile?: string;
  servers: ReadyServer[];
}

export interface ProgramCall {
  args: string[];
  /** Laid over the codon's environment. */
  env: Record<string, string>;
  input: string;
  /** The program would take the end of its input as an order to stop, so it stays open until the outcome. */
  holdsInput?: boolean;
  /** What one line of the program's output means. */
  read(event: JsonObject): Iterable<ProgramReport>;
}

export type ProgramReport =
  | Exclude<AgentEvent, { type: "usage" }>
  /** The program's own count of a call. It is used only where the proxy is not. */
  | { type: "call"; tokens: Tokens; isMain: boolean }
  | ({ type: "compacted"; byItself: boolean } & Compaction)
  /** The last of these stands. */
  | { type: "succeeded"; finalMessage?: string }
  | { type: "errored"; error: ProviderError; overflow?: boolean };
