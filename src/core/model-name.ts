const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
type ThinkingLevel = (typeof THINKING_LEVELS)[number];

export interface ModelName {
  readonly provider: string;
  readonly id: string;
  readonly thinking?: ThinkingLevel;
}

/** Parses `provider/id[:thinking]`. An id may contain `/` and `:`, so only a known thinking level is a suffix. */
export function parseModelName(name: string): ModelName {
  const thinking = THINKING_LEVELS.find((level) => name.endsWith(`:${level}`));
  const slash = name.indexOf("/");
  return { provider: name.slice(0, slash), id: name.slice(slash + 1, thinking && name.lastIndexOf(":")), thinking };
}
