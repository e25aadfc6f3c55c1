import type { IncomingHttpHeaders } from "node:http";
import { onTestFinished } from "vitest";
import { startScriptedModel, steps as stepScript } from "./scripted-model.mjs";

export interface ModelRequest {
  /** Counts the server's requests from 0. */
  index: number;
  api: "anthropic" | "chat" | "responses" | "google" | "bedrock" | "converse";
  url: string;
  headers: IncomingHttpHeaders;
  key?: string;
  body: Record<string, unknown>;
  /** The body as it was sent. */
  text: string;
  bytes: number;
  model: string;
  stream: boolean;
  system: string;
  /** The names of the tools on offer. */
  tools: string[];
  /** The last thing that the user said. */
  prompt: string;
  /** How many replies the model has given since `prompt`. */
  step: number;
  /** What tools have returned since `prompt`. */
  toolResults: string[];
  /** The harness wants a summary of the conversation. */
  isCompaction: boolean;
}

export interface Reply {
  text?: string;
  /** Calls the shell tool of whichever harness asked. */
  bash?: string;
  write?: { path: string; content: string };
  tools?: { name: string; input: object }[];
  /** Default: 1000 in, 100 out. */
  usage?: { input?: number; output?: number; cacheRead?: number; cacheWrite?: number };
  error?: { status: number; message?: string; type?: string; code?: string; headers?: Record<string, string> };
  /** Refuses the conversation as too long, in the provider's own words. */
  overflow?: boolean;
  /** Declines to answer, in the provider's own way. */
  declined?: boolean;
  /** Answers 200 with this in place of a reply. */
  raw?: { type: string; body: string };
  /** Goes silent before the headers, or after the first event. */
  stall?: "headers" | "body";
  /** Ends a stream after its first event. */
  breaks?: boolean;
  /** Streams texts and tools' inputs this many characters at a time. */
  deltaSize?: number;
  /** Only in Anthropic's protocol. */
  thinking?: { thinking: string; signature: string };
}

/** A string is a reply with only text. */
export type Script = (request: ModelRequest) => Reply | string | undefined | Promise<Reply | string | undefined>;

export interface ModelServer {
  url: string;
  port: number;
  key: string;
  /** Whether a request is logged in. Any other gets a 401. By default it must carry `key`. */
  accepts(request: ModelRequest): boolean;
  /** Keys and base URLs for anthropic, openai, google, openrouter, baseten, deepseek and groq. */
  env: Record<string, string>;
  /** May be replaced at any time. */
  script: Script;
  requests: ModelRequest[];
  close(): Promise<void>;
}

/** Answers each prompt with these replies in turn, and then with "Done.". */
export const steps: (...replies: (Reply | string)[]) => Script = stepScript;

/** A scripted model on loopback that lives as long as the current test. For a longer life, use `startScriptedModel`. */
export async function startModelServer(script?: Script): Promise<ModelServer> {
  const server = await startScriptedModel(script);
  onTestFinished(server.close);
  return server;
}
