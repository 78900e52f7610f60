import { byteWidth, type DataType } from '../../core/types.ts';
import { type I32, type I64, i32, int64, V128, vector128 } from '../../wasm/index.ts';
import { lowBytes } from '../values/bytes.ts';
import { canonicalFloat } from '../values/floats.ts';
import { leadingBytes } from '../values/masks.ts';
import { type Bytes, partsOf, SqlValue } from '../values/value.ts';
import { lowBits } from './bits.ts';
import { hashBytes } from './hash.ts';

/** Turns the values of one key column into pieces of bits, which are equal when the values are. */
export interface Codec {
  readonly widths: readonly number[];
  encode(value: SqlValue): I64[];
  /** `address` is where the bytes of a long string are, or room to spell out a packed one. */
  decode(pieces: readonly I64[], address: () => I32): SqlValue;
}

export function scalarCodec(type: DataType): Codec {
  if (type.kind === 'boolean') {
    return {
      widths: [1],
      encode: (value) => [value.boolean.toI64U()],
      decode: ([bit]) => new SqlValue(type, [bit!.toI32()]),
    };
  }
  if (type.kind === 'float') {
    const wide = type.bits === 64;
    return {
      widths: [wide ? 64 : 32],
      encode: ({ float }) => [
        wide ? canonicalFloat(float).bits() : canonicalFloat(float).float32Bits().toI64U(),
      ],
      decode: ([bits]) => new SqlValue(type, [wide ? bits!.asFloat() : bits!.toI32().asFloat32()]),
    };
  }
  const width = Math.min(64, (byteWidth(type) ?? 0) * 8);
  const spare = type.kind === 'integer' && !type.signed ? 0 : 64 - width;
  return {
    widths: partsOf(type).map(() => width),
    encode: ({ words }) => words.map((word) => lowBits(word, width)),
    decode: (pieces) =>
      new SqlValue(
        type,
        pieces.map((piece) => piece.shl(spare).shr(spare)),
      ),
  };
}

/** The bytes of strings that all have one length. */
export function exactCodec(type: DataType, length: number): Codec {
  const widths = wordWidths(length);
  return {
    widths,
    encode: ({ bytes }) => widths.map((width, i) => lowBits(int64.load(bytes.address, i * 8), width)),
    decode: (words, room) => SqlValue.ofBytes(type, { address: spell(words, room()), length: i32(length) }),
  };
}

/** The bytes themselves, padded with zeros, and their count. */
export function packedCodec(type: DataType, capacity: number): Codec {
  const widths = wordWidths(capacity);
  const wordsOf = (bytes: Bytes): I64[] => {
    if (capacity < 8) return widths.map(() => lowBytes(int64.load(bytes.address), bytes.length));
    const blocks = Array.from({ length: Math.ceil(capacity / 16) }, (_, i) => leadingBytes(bytes, i * 16));
    return widths.map((_, i) => blocks[i >>> 1]!.i64Lane(i & 1));
  };
  return {
    widths: [...widths, 32 - Math.clz32(capacity)],
    encode: ({ bytes }) => [...wordsOf(bytes), bytes.length.toI64U()],
    decode: (pieces, room) =>
      SqlValue.ofBytes(type, { address: spell(pieces.slice(0, -1), room()), length: pieces.at(-1)!.toI32() }),
  };
}

function wordWidths(bytes: number): number[] {
  return Array.from({ length: Math.ceil(bytes / 8) }, (_, i) => Math.min(64, (bytes - 8 * i) * 8));
}

const LOW_LANES = [0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23];

/** In vectors, because that is how they will be read: a load that spans two recent stores must wait for both. */
function spell(words: readonly I64[], address: I32): I32 {
  for (let i = 0; i < words.length; i += 2) {
    const [low, high] = words.slice(i, i + 2).map((word) => V128.splat('i64x2', word));
    vector128.store(address, high ? low!.shuffle(high, LOW_LANES) : low!, i * 8);
  }
  return address;
}

/** The length and the hash, which is thus computed only once. The bytes travel beside the key's words. */
export function longCodec(type: DataType, seed: () => I64): Codec {
  return {
    widths: [64],
    encode: ({ bytes }) => [hashBytes(seed(), bytes).shl(32).or(bytes.length.toI64U())],
    decode: ([word], address) => SqlValue.ofBytes(type, { address: address(), length: word!.toI32() }),
  };
}
