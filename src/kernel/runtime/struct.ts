import type { Arena } from '../../memory/arena.ts';
import { type Cell, type I32, uint32 } from '../../wasm/index.ts';

/** A record of uint32 fields in the arena that both kernels and their drivers use. */
export interface Struct<Name extends string> {
  readonly bytes: number;
  /** For generated code. */
  at(address: I32, offset?: number): Record<Name, Cell<I32>>;
  /** For the driver: reading and assigning properties goes straight to the arena. */
  view(arena: Arena, address: number): Record<Name, number> & { readonly address: number };
}

export function struct<const Name extends string>(...names: Name[]): Struct<Name> {
  class View {
    // Only declared: defining fields is slow in a constructor that many classes share.
    declare readonly words: Uint32Array;
    declare readonly address: number;

    constructor(arena: Arena, address: number) {
      this.words = arena.words;
      this.address = address;
    }
  }
  for (const [i, name] of names.entries()) {
    Object.defineProperty(View.prototype, name, {
      get(this: View): number {
        return this.words[(this.address >>> 2) + i]!;
      },
      set(this: View, value: number): void {
        this.words[(this.address >>> 2) + i] = value;
      },
    });
  }
  return {
    bytes: names.length * 4,
    at: (address, offset = 0) =>
      Object.fromEntries(names.map((name, i) => [name, uint32.at(address, offset + i * 4)])) as Record<
        Name,
        Cell<I32>
      >,
    view: (arena, address) => new View(arena, address) as View & Record<Name, number>,
  };
}
