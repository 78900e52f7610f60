import { shortenFloat32 } from '../core/floats.ts';

/** Gives a row's value from an Arrow values buffer. */
export type Reader<Value> = (row: number) => Value;

export function bitAt(bits: Uint8Array, row: number): boolean {
  return ((bits[row >>> 3]! >>> (row & 7)) & 1) === 1;
}

export function offsetsOf(values: Uint8Array): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, values.length / 4);
}

/** Integers of 1 to 32 bytes: a number where that is exact, else a bigint. */
export function integerReader(values: Uint8Array, width: number, signed: boolean): Reader<number | bigint> {
  const view = viewOf(values);
  if (width === 1) return signed ? (row) => view.getInt8(row) : (row) => view.getUint8(row);
  if (width === 2)
    return signed ? (row) => view.getInt16(2 * row, true) : (row) => view.getUint16(2 * row, true);
  if (width === 4)
    return signed ? (row) => view.getInt32(4 * row, true) : (row) => view.getUint32(4 * row, true);

  return (row) => {
    const start = row * width;
    const top = start + width - 4;
    // From the highest word down. Once a step is inexact, the result is past the safe range.
    let value = signed ? view.getInt32(top, true) : view.getUint32(top, true);
    for (let at = top - 4; at >= start; at -= 4) value = value * 2 ** 32 + view.getUint32(at, true);
    if (Number.isSafeInteger(value)) return value;

    let wide = 0n;
    for (let at = top - 4; at >= start; at -= 8) wide = (wide << 64n) | view.getBigUint64(at, true);
    return signed ? BigInt.asIntN(8 * width, wide) : wide;
  };
}

export function floatReader(values: Uint8Array, bits: 16 | 32 | 64): Reader<number> {
  const view = viewOf(values);
  if (bits === 64) return (row) => view.getFloat64(8 * row, true);
  if (bits === 32) return (row) => shortenFloat32(view.getFloat32(4 * row, true));
  return (row) => shortenFloat32(halfToFloat(view.getUint16(2 * row, true)));
}

function halfToFloat(half: number): number {
  const sign = half & 0x8000 ? -1 : 1;
  const exponent = (half >>> 10) & 0x1f;
  const fraction = half & 0x3ff;
  if (exponent === 0x1f) return fraction === 0 ? sign * Number.POSITIVE_INFINITY : Number.NaN;
  return exponent === 0 ? sign * fraction * 2 ** -24 : sign * (0x400 + fraction) * 2 ** (exponent - 25);
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
