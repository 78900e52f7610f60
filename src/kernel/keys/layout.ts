import type { DataType } from '../../core/types.ts';
import { type I32, type I64, i64, onEntry } from '../../wasm/index.ts';
import { frame } from '../frame.ts';
import { constantInteger } from '../runtime/constants.ts';
import { LONGEST_PACKED } from '../shape.ts';
import { type Bytes, holdsBytes, type SqlValue, zeroUnderNull } from '../values/value.ts';
import { BitLayout } from './bits.ts';
import { type Codec, exactCodec, longCodec, packedCodec, scalarCodec } from './codecs.ts';
import { Hash } from './hash.ts';

export interface KeyColumn {
  readonly type: DataType;
  readonly nullable: boolean;
  /** For strings and binaries: none is longer. */
  readonly longest: number;
  /** And none is shorter. */
  readonly uniform?: boolean;
}

/** All key columns of one row. Two keys are equal if their words are, and their long strings. */
export interface Key {
  readonly words: readonly I64[];
  readonly long: readonly Bytes[];
}

/** Room for one packed string in the frame's `keyBytes`. */
export const SPELLED_BYTES = LONGEST_PACKED + 1;

interface Part {
  readonly column: KeyColumn;
  readonly codec: Codec;
  /** Where its pieces start. Its null flag follows them. */
  readonly first: number;
  readonly isLong: boolean;
}

/** Packs key columns into as few words as their types allow. With a long string the key is "serialized". */
export class KeyLayout {
  private readonly parts: readonly Part[];
  private readonly longParts: readonly Part[];
  private readonly bits: BitLayout;
  private readonly seedValue: bigint;

  constructor(columns: readonly KeyColumn[], seed: bigint) {
    const widths: number[] = [];
    this.seedValue = seed;
    this.parts = columns.map((column) => {
      const { type, longest, nullable } = column;
      const isLong = holdsBytes(type) && longest > LONGEST_PACKED;
      const bytesCodec = (): Codec =>
        isLong
          ? longCodec(type, () => this.seed())
          : column.uniform && !nullable
            ? exactCodec(type, longest)
            : packedCodec(type, longest);
      const codec = holdsBytes(type) ? bytesCodec() : scalarCodec(type);
      const first = widths.length;
      widths.push(...codec.widths, nullable ? 1 : 0);
      return { column, codec, first, isLong };
    });
    this.longParts = this.parts.filter(({ isLong }) => isLong);
    this.bits = new BitLayout(widths);
  }

  get words(): number {
    return this.bits.words;
  }

  /** The bytes of the words that are ever other than zero. */
  get bytes(): number {
    return Math.ceil(this.bits.bits / 8);
  }

  get longStrings(): number {
    return this.longParts.length;
  }

  pack(values: readonly SqlValue[]): Key {
    const plain = values.map(zeroUnderNull);
    const pieces = this.parts.flatMap(({ codec }, i) => [
      ...codec.encode(plain[i]!),
      plain[i]!.isNull?.toI64U() ?? i64(0),
    ]);
    const long = plain.filter((_, i) => this.parts[i]!.isLong).map(({ bytes }) => bytes);
    return { words: this.bits.pack(pieces), long };
  }

  /** A reader of each key column. A packed string stays valid until the next key's is read. */
  unpack(key: Key): (column: number) => SqlValue {
    const pieces = this.bits.unpack(key.words);
    return (i) => {
      const part = this.parts[i]!;
      const end = part.first + part.codec.widths.length;
      const address = (): I32 =>
        part.isLong
          ? key.long[this.longParts.indexOf(part)]!.address
          : frame('keyBytes').add(i * SPELLED_BYTES);
      const value = part.codec.decode(pieces.slice(part.first, end), address);
      return value.withNull(part.column.nullable ? pieces[end]!.toI32() : undefined);
    };
  }

  /** A key from its stored words. `locate` is asked for the address of each long string in turn. */
  restore(words: readonly I64[], locate: (length: I32, position: number) => I32): Key {
    const pieces = this.longStrings > 0 ? this.bits.unpack(words) : [];
    const long = this.longParts.map(({ first }, position) => {
      const length = pieces[first]!.toI32();
      return { address: locate(length, position), length };
    });
    return { words, long };
  }

  hash(key: Key): Hash {
    return new Hash(this.seed(), key.words);
  }

  private seed(): I64 {
    return onEntry('hashSeed', () => constantInteger(this.seedValue));
  }
}
