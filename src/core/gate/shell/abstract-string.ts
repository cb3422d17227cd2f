/**
 * The statically known value of a shell string: literal characters, plus a one-character placeholder for each unknown
 * segment. String operations thus model the shell's: `src/$name` is a concatenation that cannot be an option.
 * Placeholders are control characters, which a command classified as read-only cannot contain.
 */
export type AbstractString = string;

/** Placeholder for any string, possibly controlled by the model. */
export const ANY_STRING = "\x01";
/** Placeholder for any string from the user's environment, which the model does not control. */
export const INHERITED = "\x02";
/** Placeholder for one non-empty word with no leading dash, whitespace or wildcard. */
export const WORD = "\x03";
/** Placeholder for zero or more `WORD`s separated by whitespace. */
export const WORDS = "\x04";
/** Placeholder for one or more digits. */
export const DIGITS = "\x05";
/** Placeholder for a signed integer or the empty string. */
export const INTEGER = "\x06";
/** Placeholder for an absolute path set by the system, such as `$HOME`, or the empty string. */
export const SYSTEM_PATH = "\x0e";
/** Placeholder for the value of `$TMPDIR`, which may be unset. */
export const SCRATCH = "\x0f";
/** Any string that does not start with a dash. */
export const OPERAND = WORD + ANY_STRING;

/** The path that a process substitution expands to. */
export const PIPE_PATH = `/dev/fd/${DIGITS}`;

export const PLACEHOLDERS = ANY_STRING + INHERITED + WORD + WORDS + DIGITS + INTEGER + SYSTEM_PATH + SCRATCH;

export interface ShellArgument {
  readonly text: AbstractString;
  /** The word may expand to zero or more arguments, each of which matches `text`. */
  readonly isVariadic: boolean;
  readonly source: string;
}

export const CURRENT_DIRECTORY: ShellArgument = { text: ".", isVariadic: false, source: "." };

/** Placeholders that never start with a dash but may be empty, so that a following dash can start an option. */
export const MAY_BE_EMPTY = WORDS + SYSTEM_PATH + SCRATCH;

const PLACEHOLDER = new RegExp(`[${PLACEHOLDERS}]`);
const OPTION_START = new RegExp(`^[${MAY_BE_EMPTY}]*[-${ANY_STRING}${INHERITED}${INTEGER}]`);
const POSSIBLY_EMPTY = new RegExp(`^[${ANY_STRING}${INHERITED}${INTEGER}${MAY_BE_EMPTY}]*$`);
const UNSIGNED = new RegExp(`^[\\d${DIGITS}]+$`);
const SIGNED = new RegExp(`^(-?[\\d${DIGITS}]*|${INTEGER})$`);
const PLAIN = new RegExp(`^[-\\w./:@,=%^~${WORD}${DIGITS}${SYSTEM_PATH}${SCRATCH}]*$`);

export const NON_OPTION = new RegExp(`^(?!${OPTION_START.source})`);

export const isLiteral = (text: AbstractString): boolean => !PLACEHOLDER.test(text);
export const mayBeOption = (text: AbstractString): boolean => text !== "-" && OPTION_START.test(text);
export const mayBeEmpty = (text: AbstractString): boolean => POSSIBLY_EMPTY.test(text);
export const isNumeric = (text: AbstractString): boolean => SIGNED.test(text);

/** Returns the narrowest abstract string that covers both `a` and `b`. */
export function widenAbstractString(a: AbstractString, b: AbstractString): AbstractString {
  if (a === b) return a;
  const matchesBoth = (test: (text: AbstractString) => boolean): boolean => test(a) && test(b);
  if (matchesBoth((text) => UNSIGNED.test(text))) return DIGITS;
  if (matchesBoth(isNumeric)) return INTEGER;
  if (!matchesBoth((text) => NON_OPTION.test(text))) return ANY_STRING;
  if (matchesBoth((text) => !mayBeEmpty(text))) return matchesBoth((text) => PLAIN.test(text)) ? WORD : OPERAND;
  return matchesBoth((text) => text === WORDS || PLAIN.test(text)) ? WORDS : ANY_STRING;
}

export function widenAll(texts: readonly AbstractString[]): AbstractString {
  return texts.length === 0 ? ANY_STRING : texts.reduce(widenAbstractString);
}
