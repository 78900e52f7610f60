import type { ChunkBuffer } from '../arrow/write/chunks.ts';

const ZERO = 0x30;
const MINUS = 0x2d;
const POINT = 0x2e;

export function writeByte(out: ChunkBuffer, byte: number): void {
  out.reserve(1)[out.length++] = byte;
}

/** For short text, where a loop beats a call into the runtime. */
export function writeAscii(out: ChunkBuffer, text: string): void {
  const bytes = out.reserve(text.length);
  const at = out.length;
  for (let i = 0; i < text.length; i++) bytes[at + i] = text.charCodeAt(i);
  out.length = at + text.length;
}

/** Exactly `count` digits of a value from 0 to 2^31 - 1, with zeros in front. */
export function writeDigits(out: ChunkBuffer, value: number, count: number): void {
  const bytes = out.reserve(count);
  const start = out.length;
  let rest = value | 0;
  for (let at = start + count - 1; at >= start; at--) {
    const tens = (rest / 10) | 0;
    bytes[at] = ZERO + rest - 10 * tens;
    rest = tens;
  }
  out.length = start + count;
}

/** A safe integer. */
export function writeInteger(out: ChunkBuffer, value: number): void {
  if (value < 0) writeByte(out, MINUS);
  const magnitude = Math.abs(value);
  if (magnitude >= 1e9) {
    const low = magnitude % 1e9;
    writeInteger(out, (magnitude - low) / 1e9);
    writeDigits(out, low, 9);
    return;
  }
  let count = 1;
  for (let limit = 10; limit <= magnitude; limit *= 10) count++;
  writeDigits(out, magnitude, count);
}

/** `unscaled / 10^scale`, with exactly `scale` digits after the point. */
export function writeDecimal(out: ChunkBuffer, unscaled: number | bigint, scale: number): void {
  if (typeof unscaled === 'number' && scale === 0) {
    writeInteger(out, unscaled);
    return;
  }
  if (unscaled < 0) writeByte(out, MINUS);
  const digits = String(unscaled < 0 ? -unscaled : unscaled);
  if (scale <= 0) {
    writeAscii(out, digits === '0' ? digits : digits + '0'.repeat(-scale));
    return;
  }
  const padded = digits.padStart(scale + 1, '0');
  writeAscii(out, `${padded.slice(0, -scale)}.${padded.slice(-scale)}`);
}

/** The shortest digits that read back as this finite value, always with a point or an exponent. */
export function writeFloat(out: ChunkBuffer, value: number): void {
  const magnitude = Math.abs(value);
  const millionths = Math.round(magnitude * 1e6);
  if (magnitude >= 1e9 || millionths / 1e6 !== magnitude) {
    writeAscii(out, String(value));
    if (Number.isInteger(value) && magnitude < 1e21) writeAscii(out, '.0');
    return;
  }
  // At most 15 digits give this double, and no two such decimals share one: they are its shortest form.
  if (value < 0 || Object.is(value, -0)) writeByte(out, MINUS);
  const whole = Math.floor(magnitude);
  writeInteger(out, whole);
  writeByte(out, POINT);
  let fraction = (millionths - whole * 1e6) | 0;
  let count = 6;
  for (; count > 1 && fraction % 10 === 0; count--) fraction /= 10;
  writeDigits(out, fraction, count);
}
