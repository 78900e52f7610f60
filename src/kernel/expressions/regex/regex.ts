import { LRUCache } from 'lru-cache';
import { type Callable, I32, routine, uint32 } from '../../../wasm/index.ts';
import { resource } from '../../runtime/constants.ts';
import { hostFunction } from '../../runtime/host.ts';
import type { Bytes } from '../../values/value.ts';
import { laneMemory } from '../lane-memory.ts';
import { slice } from '../text/build.ts';
import { buildAutomaton } from './automaton.ts';
import { compilePattern, type Program } from './library.ts';
import { hasMatch, reach, traceMatch } from './run.ts';
import { SLOT_BITS, type Tables, tablesOf } from './tables.ts';

interface Description {
  readonly pattern: string;
  readonly groups: readonly number[];
}

const hostFind = hostFunction(
  'findRegex',
  [I32, I32, I32, I32, I32],
  [I32],
  (host, index, address, length, from, slots) => {
    const { compiled, groups } = host.resource(index, (each: Description) => ({
      ...each,
      compiled: compilePattern(each.pattern),
    }));
    const { arena } = host.lease;
    const matcher = compiled.matcher(arena.slice(address >>> 0, length));
    if (!matcher.find(from)) return 0;
    for (const group of groups) {
      const ends = [matcher.start(group), matcher.end(group)];
      arena.words.set(
        ends.map((offset) => Math.max(offset, 0)),
        (slots >>> 2) + 2 * group,
      );
    }
    return 1;
  },
);

/** Every kernel of a query asks for the same tables. */
const automata = new LRUCache<string, { tables?: Tables }, { program: Program; slots: number }>({
  max: 64,
  memoMethod: (_key, _stale, { context: { program, slots } }) => {
    const automaton = buildAutomaton(program, slots);
    return { tables: automaton && tablesOf(automaton, slots !== 0) };
  },
});

function slotsAddress(): I32 {
  return laneMemory('regex slots', 4 * SLOT_BITS);
}

/** A constant pattern in generated code. It runs as an automaton, or in the library if that would be too large. */
export class Regex {
  readonly groupCount: number;
  private readonly search: Callable<[typeof I32, typeof I32, typeof I32], [typeof I32]>;

  /** `wanted` lists the groups, from 0 to 9, that will be asked for. */
  constructor(pattern: string, wanted: readonly number[]) {
    const compiled = compilePattern(pattern);
    this.groupCount = compiled.groupCount();
    const groups = wanted.length === 0 ? [] : [0, ...wanted.filter((group) => group <= this.groupCount)];
    const slots = groups.reduce((bits, group) => bits | (3 << (2 * group)), 0);
    const { tables } = automata.memo(`${slots} ${pattern}`, {
      context: { program: compiled.re2().prog, slots },
    });
    this.search = routine('regex', [I32, I32, I32], [I32], (address, length, from) => {
      const inLibrary = (): I32 => {
        // The library does not say how far it read.
        reach().set(length);
        return hostFind(
          resource({ pattern, groups } satisfies Description),
          address,
          length,
          from,
          slotsAddress(),
        );
      };
      if (tables === undefined) return inLibrary();
      if (slots === 0) return hasMatch(tables, { address, length }, from);
      return traceMatch(
        tables,
        { address, length },
        from,
        { address: slotsAddress(), wanted: slots },
        inLibrary,
      );
    });
  }

  /** Whether a match starts at byte `from` or later. */
  find(text: Bytes, from: I32): I32 {
    return this.search(text.address, text.length, from);
  }

  /** Where a group of the latest match starts and ends. */
  span(group: number): [I32, I32] {
    return [uint32.load(slotsAddress(), 8 * group), uint32.load(slotsAddress(), 8 * group + 4)];
  }

  group(text: Bytes, group: number): Bytes {
    return slice(text, ...this.span(group));
  }
}
