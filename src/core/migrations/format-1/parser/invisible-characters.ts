const INVISIBLE = /(?![\t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
// Emoji and several scripts require one joiner or variation selector. Anywhere else, these characters can hide data.
const REQUIRED_JOINER_OR_SELECTOR =
  /(?<=\p{Emoji})(?<!\p{ASCII})[\ufe0e\ufe0f]|(?<=[\d#*])\ufe0f\u20e3|(?<=[\p{L}\p{M}\p{Emoji}])(?<!\p{ASCII})[\u200c\u200d](?!\p{ASCII})[\p{L}\p{Emoji}]/uy;
const CONTROL_PICTURES = 0x2400;

/** Replaces control characters and invisible characters in `text` with visible escapes. */
export function escapeInvisibleCharacters(text: string): string {
  const unixText = text.replaceAll("\r\n", "\n");
  return unixText.replace(INVISIBLE, (character: string, offset: number) => {
    REQUIRED_JOINER_OR_SELECTOR.lastIndex = offset;
    if (REQUIRED_JOINER_OR_SELECTOR.test(unixText)) return character;
    const code = character.codePointAt(0) ?? 0;
    if (code < 0x20) return String.fromCodePoint(CONTROL_PICTURES + code);
    return `‹U+${code.toString(16).toUpperCase().padStart(4, "0")}›`;
  });
}
