import type { ExtensionAPI, MessageEndEventResult, SessionEntry, Theme } from "@earendil-works/pi-coding-agent";
import { Text, visibleWidth } from "@earendil-works/pi-tui";
import { USER_REFUSAL_PREFIX } from "../../core/permission.ts";
import { escapeInvisibleCharacters, formatSingleLine } from "../../core/text.ts";
import { formatToolCall } from "../../core/tools.ts";
import { truncateEnd, truncateStart } from "../../terminal-text.ts";
import { BLOCK_REASON_KEY, getBlockReason, getContentText, type MessageOf } from "../runtime/conversation/messages.ts";
import { createEmptyComponent, createLinesComponent } from "../runtime/transcript.ts";

const PREFIX = "⊘ Blocked:";
const SEPARATOR = "· ";
/** Below this width in columns, the call and the reason may be rendered on separate lines. */
const MIN_SINGLE_LINE_WIDTH = 70;
const MIN_CALL_WIDTH = 14;

/** Renders a blocked call as a one-line summary with its reason, instead of its full arguments. */
export class BlockedCallRenderer {
  readonly #reasons = new Map<string, string>();

  recordReason(callId: string, reason: string): void {
    this.#reasons.set(callId, reason);
  }

  /** Stores the block reason in `message.details`, so that `restoreReasons` finds it when the session is resumed. */
  tagResult(message: MessageOf<"toolResult">): MessageEndEventResult | undefined {
    const reason = message.isError ? this.#reasons.get(message.toolCallId) : undefined;
    return reason === undefined ? undefined : { message: { ...message, details: { [BLOCK_REASON_KEY]: reason } } };
  }

  restoreReasons(entries: readonly SessionEntry[]): void {
    for (const entry of entries) {
      if (entry.type !== "message" || entry.message.role !== "toolResult") continue;
      const reason = getBlockReason(entry.message.details);
      if (reason !== undefined) this.recordReason(entry.message.toolCallId, reason);
    }
  }

  registerRenderer(pi: ExtensionAPI): void {
    pi.registerToolRenderer((name, next) => {
      const original = next();
      const { renderCall = useDefaultRenderer, renderResult = useDefaultRenderer } = original ?? {};
      return {
        ...original,
        renderCall: (args, theme, context) => {
          const reason = this.#reasons.get(context.toolCallId);
          if (reason === undefined) return renderCall(args, theme, context);
          const call = formatToolCall(name, args);
          return createLinesComponent(
            (width) => renderBlockedLines(call, formatSingleLine(reason), width, theme),
            original?.renderShell === "self" ? " " : "",
          );
        },
        renderResult: (result, options, theme, context) => {
          if (!this.#reasons.has(context.toolCallId)) return renderResult(result, options, theme, context);
          return options.expanded
            ? new Text(theme.fg("muted", escapeInvisibleCharacters(getContentText(result.content))), 0, 0)
            : createEmptyComponent();
        },
      };
    });
  }
}

/** Truncates `call` before `reason`. Keeps the end of a gate reason, which has the cause, and the start of a user's. */
export function renderBlockedLines(call: string, reason: string, width: number, theme: Pick<Theme, "fg">): string[] {
  const prefix = theme.fg("warning", PREFIX);
  const truncate = reason.startsWith(USER_REFUSAL_PREFIX) ? truncateEnd : truncateStart;
  const available = width - visibleWidth(`${PREFIX}  ${SEPARATOR}`);
  if (width < MIN_SINGLE_LINE_WIDTH && MIN_CALL_WIDTH + visibleWidth(reason) > available)
    return [
      `${prefix} ${truncateEnd(call, width - PREFIX.length - 1)}`,
      theme.fg("muted", `  ${truncate(reason, width - 2)}`),
    ];
  const shownCall = truncateEnd(call, Math.max(MIN_CALL_WIDTH, available - visibleWidth(reason)));
  const shownReason = truncate(reason, available - visibleWidth(shownCall));
  return [`${prefix} ${shownCall} ${theme.fg("muted", SEPARATOR + shownReason)}`];
}

/**
 * Pi requests renderers before a call is evaluated, and does not export its default renderer. It falls back to that
 * renderer when a custom one throws.
 */
function useDefaultRenderer(): never {
  throw new Error("This tool has no renderer.");
}
