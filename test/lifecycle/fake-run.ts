/** Pi's agent loop from a prompt until idle. Each request waits until the test calls `reply` with the tool calls. */
export class FakeRun extends AbortController {
  /** Set while a model request is pending. */
  reply;
  ended;
  #pi;

  constructor(pi) {
    super();
    this.#pi = pi;
    this.signal.addEventListener("abort", () => this.reply?.([]));
  }

  start(prompt) {
    this.#pi.run = this;
    this.ended = this.#loop(prompt).catch((error) => this.#pi.errors.push(error));
  }

  async #loop(prompt) {
    const pi = this.#pi;
    const trigger =
      prompt.role === "user"
        ? { messageType: "user", prompt: prompt.content }
        : { messageType: "custom", message: prompt };
    const added = await pi.emit("before_agent_start", trigger);
    await pi.emit("agent_start");
    let incoming = [
      prompt,
      ...added.map(({ message }) => ({ role: "custom", ...message })),
      ...pi.queue.steer.splice(0),
    ];
    for (;;) {
      const shouldContinue = await this.#turn(incoming);
      for (const message of pi.deferredMessages.splice(0)) pi.add(message);
      if (this.signal.aborted) break;
      incoming = pi.queue.steer.splice(0, 1);
      if (incoming.length === 0 && !shouldContinue) incoming = pi.queue.followUp.splice(0, 1);
      if (incoming.length === 0 && !shouldContinue) break;
    }
    await pi.emit("agent_end", { messages: [] });
    await pi.emit("agent_settled");
    pi.run = undefined;
    for (const message of pi.deferredMessages.splice(0)) pi.add(message);
  }

  async #turn(incoming) {
    await this.#pi.emit("turn_start");
    for (const message of incoming) await this.#emitMessage(message);
    const calls = await this.#request();
    const stopReason = this.signal.aborted ? "aborted" : "stop";
    const content = calls.map((call) => ({ type: "toolCall", ...call }));
    await this.#emitMessage({ role: "assistant", stopReason, content, timestamp: Date.now() });
    const toolResults = [];
    for (const call of calls) {
      toolResults.push(await this.#execute(call));
      await this.#emitMessage({ role: "toolResult", toolName: call.name, ...toolResults.at(-1) });
    }
    await this.#pi.emit("turn_end", { toolResults, context: { contextEntries: [] } });
    return toolResults.some(({ terminate }) => !terminate);
  }

  async #request() {
    const pi = this.#pi;
    const compacted = pi.branch.findLastIndex(({ type }) => type === "compaction");
    let messages = structuredClone(pi.branch.slice(Math.max(0, compacted)).flatMap(({ message }) => message ?? []));
    for (const event of ["context", "context_with_system"])
      for (const result of await pi.emit(event, { messages })) messages = result.messages;
    if (this.signal.aborted) return [];
    pi.observer.onRequest(messages);
    const calls = await new Promise((resolve) => (this.reply = resolve));
    this.reply = undefined;
    return calls;
  }

  async #execute({ name: toolName, arguments: input }) {
    const pi = this.#pi;
    const createFailure = (content) => ({ isError: true, content });
    if (this.signal.aborted) return createFailure("Aborted");
    const refusal = (await pi.emit("tool_call", { toolName, input })).find(({ block }) => block);
    if (this.signal.aborted) return createFailure("Aborted");
    pi.observer.onCall(toolName, !refusal);
    if (refusal) return createFailure(refusal.reason);
    // Reading the arguments triggers the input guard, as a real tool's execution does.
    const args = { ...input };
    const running = pi.tools.get(toolName)?.execute("id", args, this.signal, undefined, pi.ctx);
    const result = (await running?.catch((error) => createFailure(error.message))) ?? { content: [] };
    await pi.emit("tool_result", { toolName, input, isError: false, ...result });
    return { isError: false, ...result };
  }

  async #emitMessage(message) {
    const [replaced] = await this.#pi.emit("message_end", { message });
    this.#pi.add(replaced?.message ?? message);
  }
}
