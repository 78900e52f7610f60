import type { Random } from '../support/random.ts';

const AWKWARD = [
  0,
  1,
  -1,
  -2,
  7,
  8,
  12,
  13,
  64,
  255,
  2 ** 15,
  2 ** 16,
  2 ** 24,
  2 ** 30,
  2 ** 31 - 1,
  -(2 ** 31),
];

/** A copy with a few faults, at or after `from`. Most are aimed at whole words, where lengths and offsets live. */
export function mutate(random: Random, original: Uint8Array, from: number): Buffer {
  let bytes = Buffer.from(original);
  for (let left = random.pick([1, 1, 1, 2, 3, 8]); left > 0 && bytes.length >= from + 8; left--) {
    const at = random.between(from, bytes.length - 8);
    const word = at - (at % 4);
    const other = random.between(from, bytes.length - 8) & -8;
    const length = 8 * random.between(1, 40);
    const kind = random.below(16);
    if (kind < 3) bytes[at]! ^= 1 << random.below(8);
    else if (kind < 5) bytes[at] = random.below(256);
    else if (kind < 8) bytes.writeInt32LE(random.pick(AWKWARD), word);
    else if (kind < 12)
      bytes.writeInt32LE((bytes.readInt32LE(word) + random.pick([-8, -4, -1, 1, 4, 8, 64])) | 0, word);
    else if (kind < 13)
      bytes.writeBigInt64LE(BigInt(random.pick(AWKWARD)) << BigInt(random.pick([0, 20, 31])), word);
    else if (kind < 14) bytes.copy(bytes, at & -8, other, other + length);
    else if (kind < 15) bytes = Buffer.concat([bytes.subarray(0, at & -8), bytes.subarray(other)]);
    else bytes = bytes.subarray(0, at);
  }
  return bytes;
}
