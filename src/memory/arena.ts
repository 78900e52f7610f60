import { SwissaggError } from '../core/errors.ts';

export const PAGE_BITS = 14;
export const PAGE_BYTES = 1 << PAGE_BITS;

/** One WebAssembly page short of 4 GiB, so that the end of any range still fits 32 bits. */
export const MAX_ARENA_BYTES = 2 ** 32 - 2 ** 16;
const MAX_PAGES = 2 ** (32 - PAGE_BITS);
export const MAX_OWNERS = 4096;

// The arena starts with its own bookkeeping. These are positions in 32-bit words.
/** For each power of two, the page below which no free run is that long. */
const HINTS = 16;
const SIZE_CLASSES = 7;
const HIGH_WATER = 32;
const HELD = 64;
const PEAK = HELD + MAX_OWNERS;
const OWNERS = PEAK + MAX_OWNERS;
const LENGTHS = OWNERS + MAX_PAGES;
const RESERVED_PAGES = Math.ceil(((LENGTHS + MAX_PAGES) * 4) / PAGE_BYTES);

/** Where kernels find the owner of each page. */
export const OWNERS_ADDRESS = OWNERS * 4;
const ZEROS = new Uint8Array(PAGE_BYTES);
const FREE = 0;
/** `HELD` and `PEAK` count the whole arena in the slot that no owner has. */
const EVERYONE = 0;

/**
 * Shared memory, handed out in runs of pages. Any thread may allocate. A page is claimed by writing its
 * owner with one compare-and-swap, so there is no lock, and a thread that dies strands nothing: its pages
 * go back with the rest of their owner's. The lowest free run wins, which keeps reusing warm pages.
 */
export class Arena {
  readonly memory: WebAssembly.Memory;
  readonly bytes: Buffer;
  readonly view: DataView;
  /** The arena as uint32, indexed by `address >>> 2`. */
  readonly words: Uint32Array;
  private readonly owners: Uint32Array;

  /** Pages below `floor` are never used, which lets tests work above 2 GiB. */
  static create(floor = 0, bytes = MAX_ARENA_BYTES): Arena {
    const size = Math.ceil(bytes / 2 ** 16);
    const arena = new Arena(new WebAssembly.Memory({ initial: size, maximum: size, shared: true }));
    const first = Math.max(RESERVED_PAGES, Math.ceil(floor / PAGE_BYTES));
    arena.owners.fill(MAX_OWNERS, 0, first);
    arena.words.fill(first, HINTS, HINTS + SIZE_CLASSES);
    return arena;
  }

  constructor(memory: WebAssembly.Memory) {
    this.memory = memory;
    this.bytes = Buffer.from(memory.buffer);
    this.view = new DataView(memory.buffer);
    this.words = new Uint32Array(memory.buffer);
    this.owners = this.words.subarray(OWNERS, OWNERS + memory.buffer.byteLength / PAGE_BYTES);
  }

  /** The address of at least `bytes` bytes, which hold whatever their last owner left. */
  allocate(owner: number, bytes: number): number {
    const pages = Math.max(1, Math.ceil(bytes / PAGE_BYTES));
    const hint = HINTS + Math.min(SIZE_CLASSES - 1, 31 - Math.clz32(pages));
    // Counted first: if the thread dies here, `freeAll` looks too far rather than not far enough.
    this.count(owner, pages);
    const first = this.claim(owner, pages, hint, this.words[hint]!) ?? this.claim(owner, pages, hint, 0);
    if (first === undefined) {
      this.count(owner, -pages);
      const own = this.heldBytes(owner);
      const { length } = this.bytes;
      throw this.heldBytes() - own > length / 16 && own + bytes < length
        ? new SwissaggError(
            'unavailable',
            'Other queries hold the memory that this one needs. Try again shortly.',
          )
        : new SwissaggError(
            'out_of_memory',
            'The query ran out of memory. Give the engine more, or aggregate the input in parts.',
          );
    }
    this.words[LENGTHS + first] = pages;
    this.raise(HIGH_WATER, first + pages);
    return first * PAGE_BYTES;
  }

  free(address: number): void {
    const first = address >>> PAGE_BITS;
    const pages = this.words[LENGTHS + first]!;
    const owner = this.owners[first]!;
    this.vacate(first, pages);
    this.count(owner, -pages);
  }

  /** Call it only once no thread works for `owner` any more. */
  freeAll(owner: number): void {
    const held = this.words[HELD + owner]!;
    for (let left = held, first = 0, end = 0; left > 0; left -= end - first) {
      first = this.owners.indexOf(owner, end);
      if (first < 0) break;
      for (end = first + 1; this.owners[end] === owner; ) end++;
      this.vacate(first, end - first);
    }
    this.count(owner, -held);
    this.words[PEAK + owner] = 0;
  }

  /** Mends the total after a thread has died. Call it only while no other thread works in the arena. */
  recount(): void {
    const byOwner = this.words.subarray(HELD + 1, HELD + MAX_OWNERS);
    this.words[HELD + EVERYONE] = byOwner.reduce((a, b) => a + b);
  }

  /** Usable bytes in the allocation that starts at `address`. */
  sizeOf(address: number): number {
    return this.words[LENGTHS + (address >>> PAGE_BITS)]! * PAGE_BYTES;
  }

  heldBytes(owner = EVERYONE): number {
    return Atomics.load(this.words, HELD + owner) * PAGE_BYTES;
  }

  peakBytes(owner = EVERYONE): number {
    return Atomics.load(this.words, PEAK + owner) * PAGE_BYTES;
  }

  /** The end of the highest page ever used. Touched pages stay resident, so this bounds what the arena costs. */
  get highWater(): number {
    return Atomics.load(this.words, HIGH_WATER) * PAGE_BYTES;
  }

  /** Copies bytes in. `fill` is a plain memcpy, where `set` on shared memory crawls unless both sides are aligned alike. */
  write(address: number, source: Uint8Array): void {
    if (source.length > 0) this.bytes.fill(source, address, address + source.length);
  }

  /** Likewise: with a number, `fill` on shared memory goes byte by byte. */
  clear(address: number, length: number): void {
    if (length > 0) this.bytes.fill(ZEROS, address, address + length);
  }

  slice(address: number, length: number): Buffer {
    return this.bytes.subarray(address, address + length);
  }

  /** Hints are only hints, so a race over one does no harm: a search that fails starts over from the bottom. */
  private claim(owner: number, pages: number, hint: number, from: number): number | undefined {
    const { owners, words } = this;
    const least = 1 << (hint - HINTS);
    let passedOver: number | undefined;
    for (let first = this.nextFree(from); first >= 0 && first + pages <= owners.length; ) {
      let end = first;
      while (end < first + pages && owners[end] === FREE) end++;
      if (end === first + pages) {
        end = first;
        while (end < first + pages && Atomics.compareExchange(owners, end, FREE, owner) === FREE) end++;
        if (end === first + pages) {
          Atomics.compareExchange(words, hint, from, passedOver ?? end);
          return first;
        }
        this.vacate(first, end - first);
      } else if (end - first >= least) passedOver ??= first;
      first = this.nextFree(end + 1);
    }
    return undefined;
  }

  private nextFree(from: number): number {
    return this.owners[from] === FREE ? from : this.owners.indexOf(FREE, from);
  }

  private vacate(first: number, pages: number): void {
    const { owners, words } = this;
    for (let page = first; page < first + pages; page++) Atomics.store(owners, page, FREE);
    // The run may have joined its neighbours. Only so much of it matters as the largest class takes.
    const longest = 1 << (SIZE_CLASSES - 1);
    let [start, end] = [first, first + pages];
    while (first - start < longest && owners[start - 1] === FREE) start--;
    while (end - start < longest && owners[end] === FREE) end++;
    for (let size = 0; size < SIZE_CLASSES && 1 << size <= end - start; size++) {
      if (start < words[HINTS + size]!) words[HINTS + size] = start;
    }
  }

  private count(owner: number, pages: number): void {
    // In this order, a thread that dies in between leaves the total too high rather than below zero.
    for (const slot of pages > 0 ? [EVERYONE, owner] : [owner, EVERYONE]) {
      this.raise(PEAK + slot, Atomics.add(this.words, HELD + slot, pages) + pages);
    }
  }

  private raise(word: number, value: number): void {
    for (let seen = this.words[word]!; seen < value; ) {
      seen = Atomics.compareExchange(this.words, word, seen, value);
    }
  }
}
