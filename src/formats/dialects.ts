import type { ChunkBuffer } from '../arrow/write/chunks.ts';
import { writeAscii, writeByte } from './numbers.ts';

/** The spellings in which text formats differ. */
export interface Dialect {
  readonly null: string;
  nonFinite(value: number): string;
  binary(bytes: Buffer): string;
  /** Writes a range of well-formed UTF-8 as one value. */
  text(out: ChunkBuffer, source: Buffer, start: number, end: number): void;
}

const QUOTE = 0x22;
const APOSTROPHE = 0x27;
const SPACE = 0x20;

export const JSON_DIALECT: Dialect = {
  null: 'null',
  nonFinite: (value) => `"${value}"`,
  binary: (bytes) => bytes.toString('base64'),
  text: (out, source, start, end) => writeQuoted(out, source, start, end, JSON_ESCAPES),
};

/** RFC 4180. An empty string is quoted, which sets it apart from null. */
export const CSV_DIALECT: Dialect = {
  null: '',
  nonFinite: String,
  binary: (bytes) => `\\x${bytes.toString('hex')}`,
  text(out, source, start, end) {
    if (start === end || !copyUnless(out, source, start, end, CSV_SPECIALS)) {
      writeQuoted(out, source, start, end, CSV_ESCAPES);
    }
  },
};

/** CSV in which an apostrophe keeps a spreadsheet from running text as a formula. */
export const SPREADSHEET_DIALECT: Dialect = {
  ...CSV_DIALECT,
  text(out, source, start, end) {
    if (looksLikeFormula(source, start, end)) writeQuoted(out, source, start, end, CSV_ESCAPES, "'");
    else CSV_DIALECT.text(out, source, start, end);
  },
};

export function writeString(out: ChunkBuffer, text: string, dialect: Dialect): void {
  const bytes = Buffer.from(text);
  dialect.text(out, bytes, 0, bytes.length);
}

/** For each byte, what stands for it between quotes, if not itself. */
type Escapes = readonly (string | undefined)[];

const JSON_ESCAPES: Escapes = Array.from({ length: 256 }, (_, byte) => {
  const escaped = JSON.stringify(String.fromCharCode(byte)).slice(1, -1);
  return escaped.length > 1 ? escaped : undefined;
});
const CSV_ESCAPES: Escapes = Array.from({ length: 256 }, (_, byte) => (byte === QUOTE ? '""' : undefined));

/** Semicolons and tabs too, since spreadsheets may split on them. */
const CSV_SPECIALS = byteSet('",\r\n;\t');
const FORMULA_STARTS = byteSet('=+-@\t\r\n');
/** Spreadsheets in East Asian locales take these as their narrow twins. Each is three bytes, from 0xef. */
const WIDE_FORMULA_START = /^[＝＋－＠]/;

function byteSet(characters: string): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) =>
    Number(characters.includes(String.fromCharCode(byte))),
  );
}

/** Spaces may be trimmed on import. Apostrophes are skipped so that `=a` and `'=a` stay distinct. */
function looksLikeFormula(source: Buffer, start: number, end: number): boolean {
  let at = start;
  while (at < end && (source[at] === SPACE || source[at] === APOSTROPHE)) at++;
  if (at === end) return false;
  if (source[at] === 0xef) return WIDE_FORMULA_START.test(source.toString('utf8', at, at + 3));
  return FORMULA_STARTS[source[at]!] === 1;
}

/** Copies the range, or writes nothing and returns false if it holds one of `specials`. */
function copyUnless(
  out: ChunkBuffer,
  source: Buffer,
  start: number,
  end: number,
  specials: Uint8Array,
): boolean {
  const bytes = out.reserve(end - start);
  let at = out.length;
  for (let i = start; i < end; i++) {
    const byte = source[i]!;
    if (specials[byte] === 1) return false;
    bytes[at++] = byte;
  }
  out.length = at;
  return true;
}

function writeQuoted(
  out: ChunkBuffer,
  source: Buffer,
  start: number,
  end: number,
  escapes: Escapes,
  prefix = '',
): void {
  writeByte(out, QUOTE);
  writeAscii(out, prefix);
  let bytes = out.reserve(end - start);
  let at = out.length;
  for (let i = start; i < end; i++) {
    const byte = source[i]!;
    const escaped = escapes[byte];
    if (escaped === undefined) {
      bytes[at++] = byte;
    } else {
      out.length = at;
      writeAscii(out, escaped);
      bytes = out.reserve(end - i);
      at = out.length;
    }
  }
  out.length = at;
  writeByte(out, QUOTE);
}
