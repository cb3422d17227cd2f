import type { RpcCommand, RpcExtensionUIRequest, RpcResponse } from "@earendil-works/pi-coding-agent";
import { getToolResults, type PiEvent, parseEvents, type ToolResult } from "./events.ts";
import { type LaunchOptions, Program } from "./program.ts";

type UiRequest<Method> = Extract<RpcExtensionUIRequest, { method: Method }>;

export interface ConfirmDialog {
  title: string;
  message: string;
  /** Pi does not validate the answer, so a test may send anything. */
  answer(confirmed: unknown): void;
  cancel(): void;
}

/** An RPC client for a Pi process. */
export class Rpc extends Program {
  readonly events: PiEvent[] = [];
  /** If `false`, every `select` and `input` dialog is cancelled automatically. */
  answersQuestions = false;
  readonly #answeredRequests = new Set<unknown>();
  #commandCount = 0;
  #returnedConfirmCount = 0;
  #promptEventIndex = 0;

  constructor(launch: LaunchOptions) {
    super(launch);
    let partialLine = "";
    this.child.stdout.on("data", (text: string) => {
      const received = partialLine + text;
      const end = received.lastIndexOf("\n") + 1;
      const events = parseEvents(received.slice(0, end));
      this.events.push(...events);
      for (const { id, method } of events as { id?: string; method?: string }[]) {
        if (!this.answersQuestions && (method === "select" || method === "input"))
          this.#write({ type: "extension_ui_response", id, cancelled: true });
      }
      partialLine = received.slice(end);
    });
  }

  /** Sends `command` and returns the `data` of its response. Throws on an error response. */
  async send(command: RpcCommand): Promise<unknown> {
    const response = await this.waitUntil(`the response to ${command.type}`, this.#sendRequest(command));
    if (!response.success) throw new Error(`Pi refused ${command.type}: ${response.error}`);
    return "data" in response ? response.data : undefined;
  }

  /** Sends a message or slash command, and waits until Pi has accepted it or opened a `confirm` dialog. */
  async prompt(message: string, streamingBehavior?: "steer" | "followUp"): Promise<void> {
    const confirmCount = this.getUiRequests("confirm").length;
    this.#promptEventIndex = this.events.length;
    const response = this.#sendRequest({ type: "prompt", message, streamingBehavior });
    await this.waitUntil(
      `Pi to accept "${message}"`,
      () => response() ?? this.getUiRequests("confirm").length > confirmCount,
    );
    const promptResponse = response();
    if (promptResponse && !promptResponse.success) throw new Error(`Pi refused "${message}": ${promptResponse.error}`);
  }

  /** Waits until the agent run since the latest prompt has settled. Times out if that prompt started no run. */
  async waitUntilSettled(): Promise<void> {
    const isRunBoundary = ({ type }: PiEvent) => type === "agent_start" || type === "agent_settled";
    const findLastBoundary = () => this.events.slice(this.#promptEventIndex).findLast(isRunBoundary);
    await this.waitUntil("agent_settled", () => findLastBoundary()?.type === "agent_settled");
  }

  /** Sends `message` and waits until its run has settled. */
  async runPrompt(message: string): Promise<void> {
    await this.prompt(message);
    await this.waitUntilSettled();
  }

  /** Waits for the next `confirm` dialog that this method has not returned yet. */
  async waitForConfirm(): Promise<ConfirmDialog> {
    const { id, title, message } = await this.waitUntil(
      "a confirm",
      () => this.getUiRequests("confirm")[this.#returnedConfirmCount],
    );
    this.#returnedConfirmCount++;
    const respond = (answer: object) => this.#write({ type: "extension_ui_response", id, ...answer });
    return {
      title,
      message,
      answer: (confirmed) => respond({ confirmed }),
      cancel: () => respond({ cancelled: true }),
    };
  }

  /** Answers the next `select` with its first option that contains `value`, or the next `input` with `value`. */
  async answerDialog(method: "select" | "input", value: string): Promise<UiRequest<"select" | "input">> {
    const request = await this.waitUntil(`a ${method}`, () =>
      this.getUiRequests(method).find((each) => !this.#answeredRequests.has(each)),
    );
    this.#answeredRequests.add(request);
    const { id, options }: { id: string; options?: string[] } = request;
    this.#write({ type: "extension_ui_response", id, value: options?.find((each) => each.includes(value)) ?? value });
    return request;
  }

  /** Returns all requests received for `ctx.ui[method]`. */
  getUiRequests<Method extends RpcExtensionUIRequest["method"]>(method: Method): UiRequest<Method>[] {
    return this.events.filter(
      (event): event is UiRequest<Method> => event.type === "extension_ui_request" && event.method === method,
    );
  }

  get results(): ToolResult[] {
    return getToolResults(this.events);
  }

  get notices(): string[] {
    return this.getUiRequests("notify").map(({ message }) => message);
  }

  /** The extension's status line, or `undefined` when it is clear. */
  get status(): string | undefined {
    return this.getUiRequests("setStatus").findLast(({ statusKey }) => statusKey === "plan")?.statusText;
  }

  override formatDiagnostics(): string {
    const latest = this.events
      .filter(({ type }) => type !== "message_update")
      .slice(-12)
      .map((event) => JSON.stringify(event).slice(0, 240));
    return ["Latest events:", ...latest, super.formatDiagnostics()].join("\n");
  }

  /** Sends a command, and returns a probe for its response. */
  #sendRequest(command: RpcCommand): () => RpcResponse | undefined {
    const id = `command-${++this.#commandCount}`;
    this.#write({ ...command, id });
    return () => this.events.find((event): event is RpcResponse => event.type === "response" && event.id === id);
  }

  #write(record: object): void {
    this.child.stdin.write(`${JSON.stringify(record)}\n`);
  }
}
