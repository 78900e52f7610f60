import {
  block,
  choose,
  I32,
  i32,
  int64,
  type Jump,
  loop,
  onEntry,
  repeat,
  uint8,
  uint32,
  variable,
  when,
} from '../../wasm/index.ts';
import { frame } from '../frame.ts';
import type { StateCells, StateLayout } from '../groups/state.ts';
import type { Hash } from '../keys/hash.ts';
import type { Key, KeyLayout } from '../keys/layout.ts';
import type { Feed } from '../loop.ts';
import { allocateOnHeap } from '../runtime/region.ts';
import { struct } from '../runtime/struct.ts';
import { copyPadded, expectSameBytes } from '../values/bytes.ts';
import { FULL, type Prober } from './control.ts';

/**
 * A swiss table. Each slot has a control byte and the address of a row. Rows lie densely in the order that
 * their keys came, from `rows` up to `next`, so a row's position is its group's id for good.
 */
export const Table = struct('controls', 'slots', 'mask', 'rows', 'next', 'end');

export interface Group {
  readonly key: Key;
  readonly state: StateCells;
  readonly address: I32;
}

/** The field of the frame that says where a table is. */
type Place = 'table' | 'admitted';

/** A row is the key's words, the state, then the addresses of the key's long strings, which lie on the heap. */
export class TableLayout {
  readonly rowBytes: number;
  private readonly keys: KeyLayout;
  private readonly state: StateLayout;
  private readonly prober: Prober;
  private readonly place: Place;
  private readonly longOffset: number;

  constructor(keys: KeyLayout, state: StateLayout, prober: Prober, place: Place = 'table') {
    this.place = place;
    this.keys = keys;
    this.state = state;
    this.prober = prober;
    this.longOffset = keys.words * 8 + state.bytes;
    this.rowBytes = Math.ceil((this.longOffset + keys.longStrings * 4) / 8) * 8;
  }

  stateOf(row: I32): StateCells {
    return this.state.at(row, this.keys.words * 8);
  }

  /** The groups, by the address of their rows. */
  readonly groups: Feed<Group> = (address, visit) => {
    const words = Array.from({ length: this.keys.words }, (_, i) => int64.load(address, i * 8));
    const key = this.keys.restore(words, (_, i) => uint32.load(address, this.longOffset + i * 4));
    visit({ key, state: this.stateOf(address), address });
    return address.add(this.rowBytes);
  };

  /** The key's row. `ifAbsent` gets the slot where it belongs, and returns a row or jumps away. */
  find(key: Key, hash: Hash, ifAbsent: (slot: I32) => I32): I32 {
    const row = variable(i32(0));
    block((found) => {
      const slot = this.probe(this.homeOf(hash), (position, window) => {
        const matches = variable(window.matching(controlOf(hash)));
        loop((exhausted) => {
          const slots = matches.get();
          exhausted(slots.isZero());
          row.set(this.rowIn(position.add(this.prober.first(slots))));
          block((different) => {
            this.expectKey(row.get(), key, different);
            found();
          });
          matches.set(slots.and(slots.sub(1)));
        });
      });
      row.set(ifAbsent(slot));
    });
    return row.get();
  }

  /** Like `find`, but it gives up unless the first window and the first match in it settle the matter. */
  findNearby(key: Key, hash: Hash, giveUp: Jump, ifAbsent: (slot: I32) => I32): I32 {
    const home = this.homeOf(hash);
    const window = this.prober.load(this.table('controls').add(home));
    const matches = window.matching(controlOf(hash));
    return choose(
      I32,
      matches.ne(0),
      () => {
        const row = this.rowIn(home.add(this.prober.first(matches)));
        this.expectKey(row, key, giveUp);
        return row;
      },
      () => {
        const empty = window.empty();
        giveUp(empty.isZero());
        return ifAbsent(home.add(this.prober.first(empty)));
      },
    );
  }

  /**
   * It gives up unless the key is in its first slot, or with a `reach` of 2 in the next. That choice takes no
   * branch: one that waits for the table and is mispredicted costs as much as fifteen rows.
   */
  findAtHome(key: Key, hash: Hash, reach: 1 | 2, giveUp: Jump): I32 {
    const row = reach === 1 ? this.rowIn(this.homeOf(hash)) : this.likelierRow(hash);
    giveUp(row.isZero());
    this.expectKey(row, key, giveUp);
    return row;
  }

  /** Adds a group at the slot that a search gave, unless the table is full. */
  insert(key: Key, hash: Hash, slot: I32, ifFull: Jump): I32 {
    const { next, end } = Table.at(frame(this.place));
    const row = next.get();
    ifFull(row.eq(onEntry(`${this.place}.end`, () => end.get())));
    next.set(row.add(this.rowBytes));
    this.occupy(slot, hash, row);
    for (const [i, word] of key.words.entries()) int64.store(row, word, i * 8);
    for (const [i, bytes] of key.long.entries()) {
      const copy = allocateOnHeap(bytes.length.add(16));
      copyPadded(copy, bytes);
      uint32.store(row, copy, this.longOffset + i * 4);
    }
    this.state.initialize(this.stateOf(row));
    return row;
  }

  findOrInsert(key: Key, hash: Hash, ifFull: Jump): I32 {
    return this.find(key, hash, (slot) => this.insert(key, hash, slot, ifFull));
  }

  /** Gives a slot to a row that has none, after the table has grown. */
  index({ key, address }: Group): void {
    const hash = this.keys.hash(key);
    this.occupy(
      this.probe(this.homeOf(hash), () => {}),
      hash,
      address,
    );
  }

  /** Loads what a probe will need. Many such loads can miss the cache at once, as no branch waits for them. */
  touch(hash: Hash): I32 {
    const home = this.homeOf(hash);
    return uint8
      .element(this.table('controls'), home)
      .get()
      .add(uint8.load(this.rowIn(home)));
  }

  /** Visits windows until one has an empty slot, which it returns. The load limit ensures that one does. */
  private probe(home: I32, visit: (position: I32, window: ReturnType<Prober['load']>) => void): I32 {
    const position = variable(home);
    const slot = variable(home);
    repeat((again) => {
      const window = this.prober.load(this.table('controls').add(position.get()));
      visit(position.get(), window);
      const empty = window.empty();
      when(empty.isZero(), () => {
        position.set(position.get().add(this.prober.width).and(this.table('mask')));
        again();
      });
      slot.set(position.get().add(this.prober.first(empty)));
    });
    return slot.get();
  }

  private table(field: 'controls' | 'slots' | 'mask'): I32 {
    return onEntry(`${this.place}.${field}`, () => Table.at(frame(this.place))[field].get());
  }

  private occupy(slot: I32, hash: Hash, row: I32): void {
    uint8.element(this.table('controls'), slot).set(controlOf(hash));
    uint32.element(this.table('slots'), slot).set(row);
  }

  private rowIn(slot: I32): I32 {
    return uint32.element(this.table('slots'), slot).get();
  }

  private likelierRow(hash: Hash): I32 {
    const home = this.homeOf(hash);
    const isFirst = uint8.element(this.table('controls'), home).get().eq(controlOf(hash));
    return int64
      .load(this.table('slots').add(home.shl(2)))
      .shrU(isFirst.not().shl(5).toI64U())
      .toI32();
  }

  private homeOf(hash: Hash): I32 {
    return hash.slot(this.table('mask'));
  }

  private expectKey(row: I32, key: Key, different: Jump): void {
    for (const [i, word] of key.words.entries()) different(int64.load(row, i * 8).ne(word));
    for (const [i, bytes] of key.long.entries()) {
      expectSameBytes(bytes, uint32.load(row, this.longOffset + i * 4), different);
    }
  }
}

function controlOf(hash: Hash): I32 {
  return hash.tag.and(0xff).or(FULL);
}
