// The only file that Pi compiles itself. It reports a missing or broken `dist/` build, because Pi silently skips a
// missing entry file.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import type { ExtensionAPI, ExtensionContext, ExtensionFactory } from "@earendil-works/pi-coding-agent";

/** The contents of dist/manifest.json. */
export interface Manifest {
  /** The entry chunk's file name. It changes with each build so that /reload bypasses Node's module cache. */
  readonly main: string;
  /** Pi's modules that the bundle imports. scripts/bundle/host-modules.ts explains why they are injected. */
  readonly hostModules: readonly string[];
}

const MINIMUM_VERSIONS = { Node: "26", Pi: "1.12" };

export default async function activateExtension(pi: ExtensionAPI): Promise<void> {
  try {
    const versionError = await findVersionError();
    if (versionError) registerFailClosedHandlers(pi, versionError);
    else await (await loadBuild())(pi);
  } catch (error) {
    registerFailClosedHandlers(pi, formatLoadError(error));
  }
}

/** Returns an error message if Node or Pi is too old. This file must use no feature that those versions lack. */
async function findVersionError(): Promise<string | undefined> {
  const { VERSION } = await import("@earendil-works/pi-coding-agent");
  // Pi's standalone binary runs on Bun, whose `process.versions.node` does not reflect its language features.
  return (
    (process.versions.bun ? undefined : checkVersion("Node", process.versions.node)) ?? checkVersion("Pi", VERSION)
  );
}

function checkVersion(program: keyof typeof MINIMUM_VERSIONS, version: string): string | undefined {
  const minimum = MINIMUM_VERSIONS[program];
  if (version.localeCompare(minimum, "en", { numeric: true }) >= 0) return undefined;
  return (
    `pi-plan requires ${program} ${minimum} or later, but this is ${program} ${version}. Plan mode is unavailable, so ` +
    `messages and tool calls are blocked. Upgrade ${program} and restart Pi, or run pi --no-extensions.`
  );
}

async function loadBuild(): Promise<ExtensionFactory> {
  const manifest: Manifest = JSON.parse(readFileSync(new URL("dist/manifest.json", import.meta.url), "utf8"));
  const modules = new Map<string, unknown>();
  for (const name of manifest.hostModules) modules.set(name, await import(name));
  Reflect.set(globalThis, Symbol.for("pi-plan.host-modules"), modules);
  // Pi's compiler would intercept `import` and read the whole bundle before passing it to Node.
  return createRequire(import.meta.url)(`./dist/${manifest.main}`).default;
}

function formatLoadError(error: unknown): string {
  const packageDirectory = fileURLToPath(new URL(".", import.meta.url));
  const isUnbuilt = (error as NodeJS.ErrnoException).code === "ENOENT";
  const cause = isUnbuilt ? "it has not been built" : String(error).split("\n", 1)[0];
  return (
    `pi-plan could not load (${cause}), so plan mode is unavailable and all messages and tool calls are blocked. ` +
    `Run "npm run build" in ${packageDirectory} or reinstall pi-plan, then /reload. To start without it, run pi --no-extensions.`
  );
}

/**
 * Blocks all input and tool calls, because only the bundle can determine whether the session is in plan mode. Throwing
 * would stop Pi's CLI at startup, but the SDK and /reload would continue without the gate.
 */
function registerFailClosedHandlers(pi: ExtensionAPI, errorMessage: string): void {
  let hasPrinted = false;
  const reportError = (ctx: ExtensionContext): void => {
    if (ctx.hasUI) ctx.ui.notify(errorMessage, "error");
    else if (!hasPrinted) {
      hasPrinted = true;
      console.error(errorMessage);
      process.exitCode = 1;
    }
  };
  // Without this, Pi would report only that --plan is an unknown flag.
  pi.registerFlag("plan", { type: "boolean", description: "Unavailable: pi-plan could not load" });
  pi.on("session_start", (_event, ctx) => reportError(ctx));
  pi.on("input", ({ text, source }, ctx) => {
    reportError(ctx);
    if (ctx.hasUI && source !== "extension") ctx.ui.setEditorText(text);
    return { action: "handled" };
  });
  // Another extension can start a turn without any input.
  pi.on("tool_call", (_event, ctx) => {
    reportError(ctx);
    return { block: true, reason: errorMessage };
  });
}
