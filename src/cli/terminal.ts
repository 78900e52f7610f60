/** Control characters, line separators, and the marks that reorder text. */
const HARMFUL = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const NAMED_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Text that cannot move a terminal's cursor or send it commands. */
export function harmless(text: string): string {
  return text.replace(
    HARMFUL,
    (character) => NAMED_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

const INVISIBLE = /[\p{Mn}\p{Me}\p{Cf}]/gu;
/** Emoji, and the main East Asian blocks. */
const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\u{20000}-\u{3fffd}]/gu;

/** How many columns of a terminal harmless text takes. */
export function displayWidth(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : [...text.replace(INVISIBLE, '').replace(WIDE, '  ')].length;
}
