// Loopback mock servers for four providers in Pi's model catalog. They follow the providers' documentation, and answer
// with the test's scripted model.
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";
import type { E2eFixture } from "../e2e-fixture.ts";
import type { Message, ModelRequest, ToolCall } from "../model-server.ts";
import type { ScriptedModel } from "../scripted-model.ts";
import { anthropic } from "./anthropic.ts";
import { gemini } from "./gemini.ts";
import type { Item, Protocol, Wire } from "./protocol.ts";
import { responses } from "./responses.ts";
import { type Exchange, findHistoryViolations, findStructureViolations } from "./rules.ts";

export const CLAUDE = "anthropic/claude-opus-5-5";
export const GPT = "openai/gpt-6.1-sol";
export const CODEX = "openai-codex/gpt-6.1-sol";
export const GEMINI = "google/gemini-3.8-flash";

const PROTOCOLS: Record<string, Protocol> = { anthropic, openai: responses, "openai-codex": responses, google: gemini };

/** Pi reads the account from a Codex key, as from a JSON web token. */
const API_KEY = `none.${btoa(JSON.stringify({ "https://api.openai.com/auth": { chatgpt_account_id: "none" } }))}.none`;

export class MockProviders {
  readonly exchanges: Exchange[] = [];
  readonly #model: ScriptedModel;
  readonly #sockets: WebSocketServer;
  readonly server = createServer(async (request, response) => {
    // A killed or aborted Pi can disconnect before the body is complete.
    const body = await json(request).catch(() => undefined);
    if (!body) return;
    const events = await this.#createResponseEvents(request, body);
    if (events[0].error) return void response.writeHead(503).end(JSON.stringify(events[0]));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events)
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });

  constructor(model: ScriptedModel) {
    this.#model = model;
    this.#sockets = new WebSocketServer({ server: this.server }).on("connection", (socket, request) => {
      // On one connection, Codex sends only the items added since the last reply.
      let knownItems: Wire[] = [];
      socket.on("message", async (data) => {
        const body = JSON.parse(String(data));
        const input = body.previous_response_id ? [...knownItems, ...body.input] : body.input;
        const events = await this.#createResponseEvents(request, { ...body, input });
        knownItems = [...input, ...(events.at(-1).response?.output ?? [])];
        for (const event of events) socket.send(JSON.stringify(event));
      });
    });
  }

  /** The protocol violations of all requests so far. */
  get violations(): string[] {
    return this.exchanges.flatMap(({ model, violations }, index) =>
      violations.map((violation) => `Request ${index + 1}, to ${model}: ${violation}`),
    );
  }

  get openSocketCount(): number {
    return this.#sockets.clients.size;
  }

  close(): void {
    for (const socket of this.#sockets.clients) socket.terminate();
    this.server.close().closeAllConnections();
  }

  async #createResponseEvents({ url = "", headers }: IncomingMessage, body: Wire): Promise<Wire[]> {
    const [, provider = "", modelInUrl] = /^\/([\w-]+)(?:.*models\/(.*):)?/.exec(url) ?? [];
    const protocol = PROTOCOLS[provider];
    if (!protocol) throw new Error(`No mock provider matches the URL ${url}`);
    const model = `${provider}/${body.model ?? modelInUrl}`;
    const exchange: Exchange = {
      ...protocol.parseRequest(body),
      model,
      headers,
      reply: [],
      violations: protocol.findViolations(body),
    };
    exchange.violations.push(
      ...findStructureViolations(exchange),
      ...findHistoryViolations(exchange, this.exchanges, protocol),
    );
    const serial = this.exchanges.push(exchange);

    const parts = [await this.#model.respond(toModelRequest(exchange))].flat();
    const failure = parts.find((part) => typeof part === "object" && "chunk" in part);
    if (failure) return [{ type: "error", ...failure.chunk }];
    const { events, items } = protocol.createResponse(parts as (string | ToolCall)[], serial);
    exchange.reply = items;
    return events;
  }
}

function toModelRequest({ model, head, items }: Exchange): ModelRequest {
  const toMessage = ({ role, kind, text = "", call }: Item): Message => ({
    role: kind === "result" ? "tool" : role,
    text,
    calls: call ? [call] : [],
  });
  const messageItems = items.filter(({ kind }) => kind !== "reasoning" && kind !== "tools");
  return {
    model,
    tools: [...head.tools, ...items.flatMap(({ tools }) => tools ?? [])],
    messages: [{ role: "system", text: head.prompt, calls: [] }, ...messageItems.map(toMessage)],
  };
}

/** Configures the fixture's Pi to use the mock providers. Call it before Pi starts. */
export async function serveProviders({ model, agent }: E2eFixture): Promise<MockProviders> {
  const providers = new MockProviders(model);
  onTestFinished(() => providers.close());
  await once(providers.server.listen(0, "127.0.0.1"), "listening");
  const { port } = providers.server.address() as AddressInfo;
  const config = JSON.parse(agent.read("models.json"));
  for (const name of Object.keys(PROTOCOLS))
    config.providers[name] = { baseUrl: `http://127.0.0.1:${port}/${name}`, apiKey: API_KEY };
  agent.write("models.json", JSON.stringify(config));
  return providers;
}
