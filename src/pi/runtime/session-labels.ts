import type { PiSession } from "./session.ts";

/** Names the session, and labels entries in Pi's `/tree`. It never replaces an existing name or label. */
export class SessionLabeler {
  readonly #session: PiSession;
  /** The pending labels, each with the session entry id of its event. */
  #pending: { readonly label: string; readonly eventId: string | null }[] = [];

  constructor(session: PiSession) {
    this.#session = session;
  }

  nameSession(name: string): void {
    const { pi } = this.#session;
    if (!pi.getSessionName()) pi.setSessionName(name);
  }

  /** Call right after an event is saved. `/tree` hides its entry, so `label` is set on the next message. */
  queueLabel(label: string): void {
    this.#pending.push({ label, eventId: this.#session.ctx.sessionManager.getLeafId() });
  }

  /** Call at the end of a turn, when its messages are saved. */
  applyLabels(): void {
    if (this.#pending.length === 0) return;
    const { pi, ctx } = this.#session;
    const branch = ctx.sessionManager.getBranch();
    for (const { label, eventId } of this.#pending.splice(0)) {
      const eventIndex = branch.findLastIndex(({ id }) => id === eventId);
      const entry = branch.slice(eventIndex).find(({ type }) => type === "message" || type === "custom_message");
      if (eventIndex >= 0 && entry && !ctx.sessionManager.getLabel(entry.id)) pi.setLabel(entry.id, label);
    }
  }
}
