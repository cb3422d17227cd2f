// Pi has no public API that sends a request through other extensions' hooks, so this module uses the session's private
// `ExtensionRunner`. test/e2e/subagent-requests.test.ts fails if a Pi release breaks this access.
import type { AgentOptions } from "@earendil-works/pi-agent-core";
import type { Api, Model, ModelsSimpleStreamOptions } from "@earendil-works/pi-ai";
import { type ExtensionContext, ExtensionRunner } from "@earendil-works/pi-coding-agent";

/** Maps each hook that can modify a request to the `ExtensionRunner` method that emits it. */
const EMITTER_BY_HOOK = {
  before_provider_headers: "emitBeforeProviderHeaders",
  before_provider_request: "emitBeforeProviderRequest",
  context: "emitContext",
} as const satisfies Record<string, keyof ExtensionRunner>;

const sideContexts = new WeakSet<ExtensionContext>();

export interface ProviderHooks {
  /** The hooks that have a registered handler but no emitter method in this Pi version. */
  readonly unreachable: readonly string[];
  readonly transformContext?: AgentOptions["transformContext"];
  readonly requestOptions: ModelsSimpleStreamOptions;
}

/** Returns whether `ctx` belongs to a request outside the session's conversation, such as a research subagent's. */
export function isSideRequest(ctx: ExtensionContext): boolean {
  return sideContexts.has(ctx);
}

/** Returns the session's hooks for direct requests to `model`, or `undefined` if the runner cannot be found. */
export function getProviderHooks(ctx: ExtensionContext, model: Model<Api>): ProviderHooks | undefined {
  const sessionRunner = findExtensionRunner(ctx);
  if (!sessionRunner) return undefined;
  // Handlers adapt the payload to `ctx.model`, so it must be `model` and not the session's model.
  const runner: ExtensionRunner = Object.create(sessionRunner);
  runner.createContext = () => {
    const context = Object.defineProperty(sessionRunner.createContext(), "model", { value: model });
    sideContexts.add(context);
    return context;
  };
  const unreachable = Object.entries(EMITTER_BY_HOOK).flatMap(([hook, method]) =>
    runner.hasHandlers(hook) && !runner[method] ? hook : [],
  );
  return {
    unreachable,
    transformContext: runner.emitContext?.bind(runner),
    requestOptions: {
      transformHeaders: runner.emitBeforeProviderHeaders?.bind(runner),
      onPayload: runner.emitBeforeProviderRequest?.bind(runner),
      onResponse: ({ status, headers }) => runner.emit({ type: "after_provider_response", status, headers }),
      onProviderStreamEvent: (data, { provider, api, id }) =>
        runner.emit({ type: "provider_stream_event", data, provider, api, model: id }),
    },
  };
}

/** Captures the runner by patching `ExtensionRunner.prototype.hasUI` for one synchronous read of `ctx.hasUI`. */
function findExtensionRunner(ctx: ExtensionContext): ExtensionRunner | undefined {
  const { prototype } = ExtensionRunner;
  const { hasUI } = prototype;
  let runner: ExtensionRunner | undefined;
  prototype.hasUI = function (this: ExtensionRunner): boolean {
    runner = this;
    return hasUI.call(this);
  };
  try {
    Reflect.get(ctx, "hasUI");
  } finally {
    prototype.hasUI = hasUI;
  }
  return runner;
}
