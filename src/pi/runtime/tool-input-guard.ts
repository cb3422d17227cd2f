import type { ToolCallEvent } from "@earendil-works/pi-coding-agent";

type ToolInput = Record<string, unknown>;

/** `guarded` are the arguments that determine a call's effect. A later handler may add the `optional` arguments. */
export interface GuardedFields {
  readonly guarded: readonly string[];
  readonly optional: readonly string[];
}

/**
 * Lets the gate determine the final value of `fields.guarded`, regardless of extension load order.
 *
 * Pi passes one `event` to every handler, then runs the tool on the original `event.input` object. Later handlers
 * therefore receive a plain copy, and the original reads from that copy through getters. Guarded fields are read
 * through `finalize`, which is called once and may throw to block the call.
 *
 * Returns a function that removes the guard, for handlers that read the arguments with the tool result.
 */
export function guardToolInput(
  event: ToolCallEvent,
  fields: GuardedFields,
  finalize: (input: ToolInput) => ToolInput,
): () => void {
  const original: ToolInput = event.input;
  const copy = { ...original };
  const defineAccessor = (key: string, get: () => unknown): void => {
    const set = (value: unknown): void => void Object.assign(copy, { [key]: value });
    Object.defineProperty(original, key, { get, set, enumerable: true, configurable: true });
  };

  const removeGuard = (): void => {
    for (const key of [...Object.keys(original), ...fields.optional]) defineAccessor(key, () => copy[key]);
  };
  removeGuard();
  let finalInput: ToolInput | undefined;
  for (const key of fields.guarded) {
    defineAccessor(key, () => {
      finalInput ??= finalize(copy);
      return finalInput[key];
    });
  }
  Object.assign(event, { input: copy });
  return removeGuard;
}
