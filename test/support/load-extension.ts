import registerExtension from "../../src/pi/index.ts";

/** Loads the real extension with a fake `ExtensionAPI`. Methods missing from `apiOverrides` do nothing. */
export function loadExtension(apiOverrides) {
  const handlers = new Map();
  const tools = new Map();
  const commands = new Map();
  const api = {
    on: (type, handler) => handlers.getOrInsert(type, []).push(handler),
    registerTool: (tool) => tools.set(tool.name, tool),
    registerCommand: (name, { handler }) => commands.set(name, handler),
    getActiveTools: () => [...tools.keys()],
    getAllTools: () => [],
    getCommands: () => [],
    events: { emit() {} },
    ...apiOverrides,
  };
  registerExtension(new Proxy(api, { get: (target, name) => target[name] ?? (() => {}) }));
  return {
    tools,
    runCommand: (argument, ctx) => commands.get("plan")(argument, ctx),
    /** Calls the handlers of `event.type` in order, and resolves to their truthy results. */
    async emit(event, ctx) {
      const results = [];
      for (const handler of handlers.get(event.type) ?? []) results.push(await handler({ ...event }, ctx));
      return results.filter(Boolean);
    },
  };
}
