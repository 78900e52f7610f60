import { INT32 } from '../../core/types.ts';
import type { Aggregate, Direction } from '../../sql/plan.ts';
import { forRange, I32, increment, perModule, routine, uint32, variable } from '../../wasm/index.ts';
import type { Bytes, SqlValue } from '../values/value.ts';
import { type Place, precedes } from './call-order.ts';
import { NumberedRecords } from './input-order.ts';
import { arrayBytes, borrowScratch } from './scratch.ts';
import { Slots } from './selection.ts';

const ADDRESS_BYTES = 4;

/** The values of `list` or `string_agg`, each with what the call's ORDER BY sorts it by, if it has one. */
export class SortedRecords extends NumberedRecords {
  /** Positions of the arguments that may be null. */
  readonly nullable: readonly number[];
  private readonly order: readonly Direction[];

  constructor({ args, order = [] }: Aggregate, keepsNulls: boolean) {
    const nullable = [...args.keys()].slice(keepsNulls ? 0 : 1);
    super({ types: args.map(({ type }) => type), hasRow: true, hasNulls: nullable.length > 0 });
    this.nullable = nullable;
    this.order = order;
  }

  override forEachInOrder(records: Bytes, visit: (record: I32) => void): void {
    if (this.order.length === 0) super.forEachInOrder(records, visit);
    else this.forEachSorted(records, visit);
  }

  private forEachSorted(records: Bytes, visit: (record: I32) => void): void {
    const comesFirst = perModule(this, () =>
      routine('precedes', [I32, I32], [I32], (a, b) =>
        precedes(this.order, this.placeOf(a), this.placeOf(b)),
      ),
    );
    const addressIn = ({ words }: SqlValue): I32 => words[0]!.toI32();
    const addresses = new Slots(INT32, (a, b) => comesFirst(addressIn(a), addressIn(b)));
    borrowScratch(arrayBytes(this.countIn(records), ADDRESS_BYTES), (start) => {
      const end = variable(start);
      this.forEach(records, (record) => {
        uint32.store(end.get(), record);
        increment(end, ADDRESS_BYTES);
      });
      addresses.sort([start, end.get()]);
      forRange(start, end.get(), ADDRESS_BYTES, (slot) => visit(uint32.load(slot)));
    });
  }

  private placeOf(record: I32): Place {
    return { ranks: this.values(record).slice(1), row: this.row(record).get() };
  }
}
