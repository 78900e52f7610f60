import {
  block,
  type Cell,
  forRange,
  type I32,
  i32,
  onEntry,
  uint8,
  V128,
  variable,
  vector128,
} from '../../wasm/index.ts';

/** What a check returns in place of a length when it finds a fault. */
export const FAULTS = { offsets: -1, view: -2, index: -3, utf8: -4 } as const;

export const VECTOR_BYTES = 16;
const UNROLL = 8;

/** The vector whose byte `i` is `byteAt(i)`. */
export function bytesOf(byteAt: (i: number) => number): V128 {
  const bytes = Array.from({ length: VECTOR_BYTES }, (_, i) => byteAt(i));
  return onEntry(bytes.join(), () => V128.constant(bytes));
}

export function accumulator(): Cell<V128> {
  return variable(bytesOf(() => 0));
}

export function collectBits(bits: Cell<V128>, vector: V128): void {
  bits.set(bits.get().or(vector));
}

export function hasTopBit(vector: V128): I32 {
  return vector.and(bytesOf(() => 0x80)).anyBitSet();
}

/** Zeroes all but the first `count` bytes. */
export function keepFirst(vector: V128, count: I32): V128 {
  const limit = V128.splat('i8x16', count.ltU(VECTOR_BYTES).select(count, i32(VECTOR_BYTES)));
  return vector.and(bytesOf((i) => i).lanewise('i8x16', 'lt_u', limit));
}

/**
 * Visits `length` bytes a vector at a time; `load(skip)` gives the vector `skip` bytes further on.
 * What lies past the end is loaded from the slack that follows every buffer, and reads as zero.
 */
export function sweep(start: I32, length: I32, visit: (load: (skip?: number) => V128) => void): void {
  const stride = UNROLL * VECTOR_BYTES;
  const tail = start.add(length.and(-stride));
  const end = start.add(length);
  forRange(start, tail, stride, (at) => {
    // Furthest first, so that the compiler can drop the bounds checks of the others.
    for (let i = UNROLL - 1; i >= 0; i--) visit((skip = 0) => vector128.load(at, i * VECTOR_BYTES + skip));
  });
  forRange(tail, end, VECTOR_BYTES, (at) => {
    visit((skip = 0) => keepFirst(vector128.load(at, skip), end.sub(at)));
  });
}

/** Unsigned integers of `width` bytes, compared lane by lane; those of 8 bytes as two halves. */
export function keepGreatest(greatest: Cell<V128>, width: number, vector: V128): void {
  const shape = width === 1 ? 'i8x16' : width === 2 ? 'i16x8' : 'i32x4';
  greatest.set(greatest.get().lanewise(shape, 'max_u', vector));
}

/** The greatest integer that `keepGreatest` saw, or all ones if it does not fit 32 bits. */
export function greatestOf(greatest: Cell<V128>, width: number): I32 {
  for (let half = 8; half >= width; half /= 2) {
    const positions = Array.from({ length: VECTOR_BYTES }, (_, i) => i ^ half);
    keepGreatest(greatest, width, greatest.get().shuffle(greatest.get(), positions));
  }
  const low = greatest.get().i32Lane(0);
  return width === 8 ? greatest.get().i32Lane(1).select(i32(-1), low) : low.and(2 ** (8 * width) - 1);
}

export function forValidRows(validity: I32, from: I32, to: I32, visit: (row: I32) => void): void {
  forRange(from, to, 1, (row, next) => {
    block((valid) => {
      valid(validity.isZero());
      next(
        uint8
          .load(validity.add(row.shrU(3)))
          .shrU(row.and(7))
          .and(1)
          .isZero(),
      );
    });
    visit(row);
  });
}
