import { createTestDirectory } from "../support/cleanup.ts";

/** Writes an extension whose factory function has the parameter `pi` and the body `body`. Returns its path. */
export const createCompanionExtension = (body: string) =>
  createTestDirectory().write("sibling.mjs", `export default async (pi) => {\n${body}\n};`);

/** Registers `/restart` and `/goto <role> <n>`, because RPC mode has no `/reload` or `/tree`. */
export const createSessionCommandsExtension = () =>
  createCompanionExtension(`
    pi.registerCommand("restart", { handler: (_, ctx) => ctx.reload() });
    pi.registerCommand("goto", {
      handler(argument, ctx) {
        const [role, number] = argument.split(" ");
        const entries = ctx.sessionManager.getEntries().filter((entry) => entry.message?.role === role);
        return ctx.navigateTree(entries[number - 1].id);
      },
    });`);

/** As in pi-web-access, `web_search` becomes active only after a call of `web_enable`. */
export const createWebLoaderExtension = () =>
  createCompanionExtension(`
    const parameters = { type: "object", properties: {} };
    const declare = (name, act) => pi.registerTool({
      name, label: name, description: name, parameters,
      execute: async () => ({ content: [{ type: "text", text: act() ?? "Done." }] }),
    });
    declare("web_search", () => "Ibises eat frogs.");
    declare("web_enable", () => void pi.setActiveTools([...pi.getActiveTools(), "web_search"]));
    pi.on("session_start", () => pi.setActiveTools(pi.getActiveTools().filter((name) => name !== "web_search")));`);
