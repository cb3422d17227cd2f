import type { StreamFn } from "@earendil-works/pi-agent-core";
import {
  type AssistantMessage,
  createAssistantMessageEventStream,
  type ModelsSimpleStreamOptions,
  retryAssistantCall,
} from "@earendil-works/pi-ai";
import type { ModelRegistry, SettingsManager } from "@earendil-works/pi-coding-agent";

/** The maximum timer delay. It replaces Pi's timeout of 0 (unlimited), which provider clients treat as immediate. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** `onReply` is also called for failed attempts, which the provider still bills. */
export type StreamFnFactory = (onReply: (reply: AssistantMessage) => void) => StreamFn;

/** Creates stream functions that apply Pi's timeout and retry `settings`, with a full retry budget per request. */
export function createStreamFnFactory(
  models: ModelRegistry,
  settings: SettingsManager,
  hooks: ModelsSimpleStreamOptions,
): StreamFnFactory {
  const { timeoutMs, maxRetries, maxRetryDelayMs } = settings.getProviderRetrySettings();
  const options: ModelsSimpleStreamOptions = {
    ...hooks,
    maxRetries,
    maxRetryDelayMs,
    timeoutMs: timeoutMs ?? (settings.getHttpIdleTimeoutMs() || MAX_TIMEOUT_MS),
    websocketConnectTimeoutMs: settings.getWebSocketConnectTimeoutMs(),
    transport: settings.getTransport(),
    thinkingBudgets: settings.getThinkingBudgets(),
  };
  return (onReply) => async (model, context, agentOptions) => {
    const sendRequest = async (): Promise<AssistantMessage> => {
      const reply = await models.streamSimple(model, context, { ...agentOptions, ...options }).result();
      onReply(reply);
      return reply;
    };
    // Subagent replies are not displayed incrementally, so the stream contains only the final message.
    const stream = createAssistantMessageEventStream();
    stream.end(await retryAssistantCall(sendRequest, settings.getRetrySettings(), agentOptions?.signal));
    return stream;
  };
}
