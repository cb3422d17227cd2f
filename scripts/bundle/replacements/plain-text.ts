// Replaces cli-highlight and node-emoji with no-ops.
export const highlight = (code: string): string => code;
export const get = (): undefined => undefined;
