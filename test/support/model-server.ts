import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface ToolCall {
  tool: string;
  input: Record<string, unknown>;
}

/** A raw stream chunk, such as an error or token usage. */
interface Chunk {
  chunk: object;
}

type ReplyPart = string | ToolCall | Chunk;

/** One assistant message: text, a tool call, or several of them in order. */
export type Reply = ReplyPart | ReplyPart[];

export const createProviderError = (message: string): Chunk => ({ chunk: { error: { message } } });

export const createUsageChunk = (input: number, output: number): Chunk => ({
  chunk: { choices: [], usage: { prompt_tokens: input, completion_tokens: output } },
});

export const callTool = (tool: string, input: ToolCall["input"] = {}): ToolCall => ({ tool, input });

export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
  calls: ToolCall[];
}

export interface ModelRequest {
  model: string;
  messages: Message[];
  tools: { name: string; description: string; parameters: unknown }[];
}

/** Returns a complete reply or a stream of its parts. */
export type Responder = (request: ModelRequest) => Promise<Reply> | AsyncIterable<string | ToolCall>;

export interface ModelServer {
  url: string;
  close(): void;
}

export type Content = string | null | undefined | { text?: string }[];

export const getContentText = (content: Content): string =>
  Array.isArray(content) ? content.map((block) => block.text ?? "").join("\n") : (content ?? "");

interface WireRequest {
  model: string;
  messages: { role: Message["role"]; content: Content; tool_calls?: { function: WireCall }[] }[];
  tools?: { function: ModelRequest["tools"][number] }[];
}
type WireCall = { name: string; arguments: string };

function decodeRequest({ model, messages, tools = [] }: WireRequest): ModelRequest {
  return {
    model,
    tools: tools.map((tool) => tool.function),
    messages: messages.map(({ role, content, tool_calls = [] }) => ({
      role,
      text: getContentText(content),
      calls: tool_calls.map((wire) => callTool(wire.function.name, JSON.parse(wire.function.arguments))),
    })),
  };
}

async function streamReply(reply: ReturnType<Responder>, response: ServerResponse): Promise<void> {
  const write = (chunk: object) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  const send = (choice: object) => write({ choices: [choice] });
  response.writeHead(200, { "content-type": "text/event-stream" });
  let callCount = 0;
  for await (const part of reply instanceof Promise ? [await reply].flat() : reply) {
    if (typeof part === "string") {
      send({ delta: { content: part } });
    } else if ("chunk" in part) {
      write(part.chunk);
    } else {
      const wire: WireCall = { name: part.tool, arguments: JSON.stringify(part.input) };
      send({
        delta: { tool_calls: [{ index: callCount++, id: crypto.randomUUID(), type: "function", function: wire }] },
      });
    }
  }
  send({ delta: {}, finish_reason: callCount > 0 ? "tool_calls" : "stop" });
  response.end("data: [DONE]\n\n");
}

/** Serves the subset of OpenAI's chat completions API that Pi uses, on loopback. */
export async function serveModel(respond: Responder): Promise<ModelServer> {
  const server = createServer(async (request, response) => {
    // A killed or aborted Pi can disconnect before the body is complete.
    const body = await json(request).catch(() => undefined);
    if (body) await streamReply(respond(decodeRequest(body as WireRequest)), response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    close: () => server.close().closeAllConnections(),
  };
}
