// The global through which pandi-plan's companion extensions check whether plan mode is enabled.
const PANDI_GUARD_KEY = Symbol.for("pandi-plan.plan-mode.guard");
/** The session set is global because each subagent session in this process loads its own pi-plan instance. */
const SESSIONS_KEY = Symbol.for("pi-plan.sessions");

interface GuardedSession {
  isGated(): boolean;
  isEnded(): boolean;
  /** Called by the next registration if the session ended without an event, such as by the SDK's `dispose()`. */
  cleanUp(): void;
}

/** Makes the guard active while `session` or any other session is gated. Returns a function that unregisters it. */
export function registerPandiGuard(session: GuardedSession): () => void {
  const sessions: Set<GuardedSession> = Reflect.get(globalThis, SESSIONS_KEY) ?? new Set();
  for (const other of sessions) if (other.isEnded() && sessions.delete(other)) other.cleanUp();
  Reflect.set(globalThis, SESSIONS_KEY, sessions.add(session));
  const isActive = (): boolean => [...sessions].some((each) => !each.isEnded() && each.isGated());
  Reflect.set(globalThis, PANDI_GUARD_KEY, { isActive });
  return () => {
    sessions.delete(session);
    if (sessions.size === 0) Reflect.deleteProperty(globalThis, PANDI_GUARD_KEY);
  };
}
