import type { ModelRequest, Reply } from "./model-server.ts";

/** A function is called with the request that it answers. A pending promise keeps Pi's turn running. */
export type Turn = Reply | Promise<Reply> | ((request: ModelRequest) => Reply | Promise<Reply>);

/** A mock model that returns one scripted reply per request, and "Done." once the script is exhausted. */
export class ScriptedModel {
  readonly requests: ModelRequest[] = [];
  readonly #turns: Turn[] = [];

  script(...turns: Turn[]): void {
    this.#turns.push(...turns);
  }

  /** The text of all messages and tool call arguments in the latest request. */
  get context(): string {
    return (this.requests.at(-1)?.messages ?? [])
      .flatMap(({ text, calls }) => [text, ...calls.flatMap(({ input }) => Object.values(input))])
      .join("\n");
  }

  async respond(request: ModelRequest): Promise<Reply> {
    this.requests.push(request);
    // A compaction request has no tools.
    if (request.tools.length === 0) return "A summary of the conversation.";
    const turn = this.#turns.shift() ?? "Done.";
    return typeof turn === "function" ? turn(request) : turn;
  }
}
