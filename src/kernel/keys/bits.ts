import { type I64, i64 } from '../../wasm/index.ts';

/** Lays pieces of up to 64 bits end to end in words. */
export class BitLayout {
  readonly bits: number = 0;
  private readonly widths: readonly number[];
  private readonly offsets: number[] = [];

  constructor(widths: readonly number[]) {
    this.widths = widths;
    // Whole words go first, so that they need no shifting.
    const order = [...widths.keys()].sort((a, b) => Number(widths[b] === 64) - Number(widths[a] === 64));
    for (const piece of order) {
      this.offsets[piece] = this.bits;
      this.bits += widths[piece]!;
    }
  }

  get words(): number {
    return Math.ceil(this.bits / 64);
  }

  /** No piece may have a bit set beyond its width. */
  pack(pieces: readonly I64[]): I64[] {
    const words: I64[] = [];
    const merge = (word: number, bits: I64): void => {
      words[word] = words[word]?.or(bits) ?? bits;
    };
    for (const [i, piece] of pieces.entries()) {
      const { word, shift, straddles } = this.placeOf(i);
      if (this.widths[i] === 0) continue;
      merge(word, shift === 0 ? piece : piece.shl(shift));
      if (straddles) merge(word + 1, piece.shrU(64 - shift));
    }
    return words;
  }

  unpack(words: readonly I64[]): I64[] {
    return this.widths.map((width, i) => {
      if (width === 0) return i64(0);
      const { word, shift, straddles } = this.placeOf(i);
      const low = words[word]!.shrU(shift);
      return lowBits(straddles ? low.or(words[word + 1]!.shl(64 - shift)) : low, width);
    });
  }

  private placeOf(piece: number): { word: number; shift: number; straddles: boolean } {
    const offset = this.offsets[piece]!;
    return { word: offset >>> 6, shift: offset & 63, straddles: (offset & 63) + this.widths[piece]! > 64 };
  }
}

export function lowBits(word: I64, count: number): I64 {
  return count >= 64 ? word : word.and((1n << BigInt(count)) - 1n);
}
