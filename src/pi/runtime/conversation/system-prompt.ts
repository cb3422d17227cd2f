import type { Message } from "./messages.ts";

/**
 * Moves the first system message to index 0, where providers read the prompt and the tools. Pi writes it when its first
 * run starts, which is after any message that pi-plan sent earlier.
 */
export function moveSystemPromptFirst(messages: readonly Message[]): Message[] {
  const systemMessage = messages.find(({ role }) => role === "system");
  return systemMessage ? [systemMessage, ...messages.filter((message) => message !== systemMessage)] : [...messages];
}
