import { I32, i32, repeat, routine, type V128, variable, vector128 } from '../../wasm/index.ts';
import { accumulator, bytesOf, collectBits, hasTopBit, keepFirst, sweep, VECTOR_BYTES } from './sweep.ts';

type Nibbles = (nibble: number) => boolean;

const between =
  (low: number, high = low): Nibbles =>
  (nibble) =>
    nibble >= low && nibble <= high;
const any = between(0, 15);
const continuation = between(0x8, 0xb);

/**
 * The method of Keiser and Lemire: three nibbles tell whether two adjacent bytes are in error. These are the
 * high and the low one of the first byte, and the high one of the second. Each rule owns one bit of a lookup.
 */
const BAD_PAIRS: readonly (readonly [Nibbles, Nibbles, Nibbles])[] = [
  [between(0xc, 0xf), any, (nibble) => !continuation(nibble)], // a lead that nothing continues
  [between(0x0, 0x7), any, continuation], // a continuation of ASCII
  [between(0xc), between(0x0, 0x1), continuation], // two bytes where one would do
  [between(0xe), between(0x0), between(0x8, 0x9)], // three where two would
  [between(0xe), between(0xd), between(0xa, 0xb)], // a surrogate
  [between(0xf), between(0x4, 0xf), between(0x9, 0xb)], // past U+10FFFF
  [between(0xf), (nibble) => nibble === 0 || nibble > 4, between(0x8)], // four where three would, or past it
  [continuation, any, continuation], // right only as the third or fourth byte: the top bit
];

function rulesMatching(part: 0 | 1 | 2, nibbles: V128): V128 {
  const bits = (nibble: number): number =>
    BAD_PAIRS.reduce((set, rule, bit) => (rule[part](nibble) ? set | (1 << bit) : set), 0);
  return bytesOf(bits).swizzle(nibbles);
}

/** Nonzero in each byte of `current` that cannot follow the bytes before it. */
function errorsIn(previous: V128, current: V128): V128 {
  const back = (distance: number): V128 =>
    previous.shuffle(
      current,
      Array.from({ length: VECTOR_BYTES }, (_, i) => VECTOR_BYTES + i - distance),
    );
  const all = (byte: number): V128 => bytesOf(() => byte);
  const high = (bytes: V128): V128 => bytes.shift('i8x16', 'shr_u', i32(4));
  const topBitIfAtLeast = (bytes: V128, lead: number): V128 =>
    bytes.lanewise('i8x16', 'sub_sat_u', all(lead - 0x80));
  const first = back(1);
  const pairs = rulesMatching(0, high(first))
    .and(rulesMatching(1, first.and(all(0x0f))))
    .and(rulesMatching(2, high(current)));
  const thirdOrFourth = topBitIfAtLeast(back(2), 0xe0).or(topBitIfAtLeast(back(3), 0xf0));
  return pairs.xor(thirdOrFourth.and(all(0x80)));
}

export const isUtf8 = routine('isUtf8', [I32, I32], [I32], (start, length) => {
  const errors = accumulator();
  const previous = accumulator();
  const done = variable(i32(0));
  // It ends on a vector with at least one zero past the text, which shows up a character cut short.
  repeat((again) => {
    const left = length.sub(done.get());
    const current = keepFirst(vector128.load(start.add(done.get())), left);
    collectBits(errors, errorsIn(previous.get(), current));
    previous.set(current);
    done.set(done.get().add(VECTOR_BYTES));
    again(left.geU(VECTOR_BYTES));
  });
  return errors.get().anyBitSet().not();
});

export function isAscii(start: I32, length: I32): I32 {
  const bits = accumulator();
  sweep(start, length, (load) => collectBits(bits, load()));
  return hasTopBit(bits.get()).not();
}
