import { type ColumnBuffers, hasViews, valuesBytes } from '../../arrow/read/record-batch.ts';
import type { Column } from '../../arrow/read/schema.ts';
import { malformedColumn } from '../../core/malformed.ts';
import type { Dictionary, Vector } from '../../core/vectors.ts';
import { inspect } from '../../kernel/inspect/index.ts';
import type { Session } from '../session.ts';
import { GrowingVector } from './growing-vector.ts';
import { Holding } from './holding.ts';
import type { Store } from './stores.ts';

let lastId = 0;

/** Checked entries, and the pages that they need. */
export interface HeldDictionary {
  readonly dictionary: Dictionary;
  readonly holding: Holding;
}

/** Checks the entries of `vector`, but for those that it shares with the dictionary that it `extends`. */
export function toDictionary(
  session: Session,
  entries: Column,
  vector: Vector,
  length: number,
  extended: Pick<Dictionary, 'length' | 'longest'> = { length: 0, longest: 0 },
): Dictionary {
  const longest = inspect(
    session.lease.arena,
    entries.name,
    entries.layout!,
    vector,
    extended.length,
    length,
  );
  return { ...vector, id: ++lastId, length, longest: Math.max(longest, extended.longest) };
}

interface Slot {
  readonly entries: Column;
  grown: GrowingVector;
  current?: HeldDictionary;
}

/** The dictionaries of one stream that the query's columns use. */
export class Dictionaries {
  private readonly session: Session;
  private readonly slots = new Map<bigint, Slot>();

  constructor(session: Session, columns: readonly Column[]) {
    this.session = session;
    for (const column of columns) {
      const { dictionary } = column.runs?.values ?? column;
      if (dictionary === undefined) continue;
      const { id, entries } = dictionary;
      const sharer = this.slots.get(id)?.entries;
      if (sharer === undefined)
        this.slots.set(id, { entries, grown: new GrowingVector(session, entries.layout!) });
      else if (JSON.stringify(sharer.layout) !== JSON.stringify(entries.layout)) {
        throw malformedColumn(column.name, 'shares its dictionary with a column of another type');
      }
    }
  }

  /** The column that the batches of dictionary `id` hold, if anything uses it. */
  entriesOf(id: bigint): Column | undefined {
    return this.slots.get(id)?.entries;
  }

  clear(id: bigint): void {
    const slot = this.slots.get(id)!;
    releaseSlot(slot);
    slot.grown = new GrowingVector(this.session, slot.entries.layout!);
    slot.current = undefined;
  }

  extend(id: bigint, store: Store, buffers: ColumnBuffers): void {
    const slot = this.slots.get(id)!;
    const { grown, current } = slot;
    const extended = grown.rows > 0 ? current!.dictionary : undefined;
    grown.append(store, buffers);
    const holding = new Holding(this.session);
    const dictionary = toDictionary(
      this.session,
      slot.entries,
      grown.snapshot(holding),
      grown.rows,
      extended,
    );
    slot.current = { dictionary, holding };
    current?.holding.release();
  }

  /** Gives `rows` rows of a column their dictionary as it is now, which then lives as long as `holding`. */
  attach(column: Column, vector: Vector, rows: number, holding: Holding): Vector {
    if (column.dictionary === undefined) return vector;
    const slot = this.slots.get(column.dictionary.id)!;
    if (slot.grown.rows === 0) this.checkIndices(column, vector, 0, rows);
    slot.current ??= this.placeholder(slot.entries);
    holding.keep(slot.current.holding);
    return { ...vector, dictionary: slot.current.dictionary };
  }

  /** For rows that will reach `inspect` with more entries than they are entitled to. */
  checkIndices(column: Column, vector: Vector, from: number, to: number): void {
    const length = this.slots.get(column.dictionary!.id)!.grown.rows;
    const dictionary = { validity: 0, values: 0, id: 0, length, longest: 0 };
    inspect(this.session.lease.arena, column.name, column.layout!, { ...vector, dictionary }, from, to);
  }

  release(): void {
    for (const slot of this.slots.values()) releaseSlot(slot);
  }

  /** One null, which stands in while a dictionary is empty or yet to come. */
  private placeholder(entries: Column): HeldDictionary {
    const holding = new Holding(this.session);
    const bytes = Math.max(8, valuesBytes(entries.layout!, 1));
    const zeros = holding.allocate(bytes);
    this.session.lease.arena.bytes.fill(0, zeros, zeros + bytes);
    const data = { address: zeros, length: hasViews(entries.layout!) ? 1 : 0 };
    return {
      holding,
      dictionary: toDictionary(this.session, entries, { validity: zeros, values: zeros, data }, 1),
    };
  }
}

function releaseSlot({ grown, current }: Slot): void {
  grown.release();
  current?.holding.release();
}
