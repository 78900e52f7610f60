/** A seeded source of random values: a counter passed through a 32-bit mixer. */
export class Random {
  #counter: number;

  constructor(seed: number) {
    this.#counter = mix(seed);
  }

  uint32(): number {
    this.#counter = (this.#counter + 0x9e3779b9) | 0;
    return mix(this.#counter);
  }

  /** In [0, 1). */
  fraction(): number {
    return this.uint32() / 2 ** 32;
  }

  /** An integer in [0, limit). */
  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  /** An integer in [low, high]. */
  between(low: number, high: number): number {
    return low + this.below(high - low + 1);
  }

  /** An integer in [low, high], of any width. */
  bigint(low: bigint, high: bigint): bigint {
    const span = high - low + 1n;
    let bits = BigInt(this.uint32());
    for (let rest = span; rest > 0n; rest >>= 32n) bits = (bits << 32n) | BigInt(this.uint32());
    return low + (bits % span);
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const result = [...items];
    for (let last = result.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      [result[last], result[other]] = [result[other]!, result[last]!];
    }
    return result;
  }

  bytes(length: number): Uint8Array {
    return new Uint8Array(length).map(() => this.uint32());
  }
}

/** A one-to-one scrambling of 32-bit integers. */
export function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97);
  return (twice ^ (twice >>> 15)) >>> 0;
}
