import { forRange, type I32, type I64, onEntry, variable, vector128 } from '../../wasm/index.ts';
import { constantInteger } from '../runtime/constants.ts';
import { leadingBytes } from '../values/masks.ts';
import type { Bytes } from '../values/value.ts';

export const PARTITION_BITS = 8;
export const PARTITIONS = 1 << PARTITION_BITS;
const TAG_BITS = 7;
const SLOT_SHIFT = 22;
export const SLICES = 1 << SLOT_SHIFT;

/** 2^64 divided by the golden ratio. */
const MULTIPLIER = 0x9e37_79b9_7f4a_7c15n;

/** Loaded rather than written into the code, where V8 would rebuild it in four instructions at each use. */
function multiplier(): I64 {
  return onEntry(MULTIPLIER, () => constantInteger(MULTIPLIER));
}

function absorb(state: I64, word: I64): I64 {
  const product = state.xor(word).mul(multiplier());
  return product.xor(product.shrU(32));
}

/** Partition, tag and slot come from different bits: keys that share a partition still spread over a table. */
export class Hash {
  private readonly bits: I64;

  constructor(seed: I64, words: readonly I64[]) {
    // Each word is mixed by itself, so that none waits for another, and turned, so that equal changes do not cancel.
    const mixed = words.map((word, i) => (i === 0 ? absorb(seed, word) : absorb(seed, word).rotl(13 * i)));
    this.bits = (mixed.length > 0 ? mixed : [seed])
      .reduce((a, b, i) => (i % 32 === 0 ? absorb(a, b) : a.xor(b)))
      .mul(multiplier());
  }

  get partition(): I32 {
    return this.bits.shrU(64 - PARTITION_BITS).toI32();
  }

  /** Seven bits, under whatever lies above them in the low byte. */
  get tag(): I32 {
    return this.bits.shrU(64 - PARTITION_BITS - TAG_BITS).toI32();
  }

  /** The bits that nothing else uses, by which a partition can be split again. */
  get slice(): I32 {
    return this.bits.toI32().and(SLICES - 1);
  }

  slot(mask: I32): I32 {
    return this.bits.shrU(SLOT_SHIFT).toI32().and(mask);
  }
}

/**
 * 32 bits. Two chains run side by side, since each step waits for a multiplication. Words are mixed with the
 * seed first: otherwise a change to one could be undone by the next, whatever the seed.
 */
export function hashBytes(seed: I64, { address, length }: Bytes): I64 {
  const chains = [variable(seed), variable(seed.rotl(32))];
  const absorbBlock = (block: ReturnType<typeof vector128.load>): void => {
    for (const [lane, chain] of chains.entries())
      chain.set(absorb(chain.get(), absorb(seed, block.i64Lane(lane))));
  };
  const tail = address.add(length.and(~15));
  forRange(address, tail, 16, (at) => absorbBlock(vector128.load(at)));
  absorbBlock(leadingBytes({ address: tail, length: length.and(15) }, 0));
  return chains[0]!.get().add(chains[1]!.get().rotl(21)).mul(multiplier()).shrU(32);
}
