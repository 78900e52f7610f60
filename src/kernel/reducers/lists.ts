import type { DataType } from '../../core/types.ts';
import { choose, I32, i32, increment, variable } from '../../wasm/index.ts';
import { constantBytes, constantInteger } from '../runtime/constants.ts';
import { allocateScratch } from '../runtime/region.ts';
import { copyWords } from '../values/bytes.ts';
import { listItem, listItemBytes } from '../values/slots.ts';
import { type Bytes, SqlValue } from '../values/value.ts';
import { bufferField, checkedSize } from './fields.ts';
import { type AggregateFunction, type Implementation, implementation, reducer } from './reducer.ts';
import { arrayBytes } from './scratch.ts';
import { SortedRecords } from './sorted-records.ts';

/** Keeps every value with its row. */
function collecting(
  name: string,
  layout: SortedRecords,
  finalize: (records: Bytes, count: I32) => SqlValue,
): Implementation {
  return implementation({
    reducer: reducer({
      name,
      fields: { values: bufferField() },
      keepsNulls: layout.nullable,
      ordered: true,
      keepsValues: true,
      update: ({ values }, { args, row }) => layout.append(values, { values: args, row }),
      combine: ({ values }, other) => values.append(other.values.get()),
      rebase: ({ values }, rows) => layout.rebase(values.get(), rows),
      isSound: ({ values }, count) => {
        const records = values.get();
        const isComplete = (): I32 => layout.countIn(records).toI64U().eq(count);
        return choose(I32, layout.isSound(records, count), isComplete, () => i32(0));
      },
    }),
    finalize: ({ values }, count) => finalize(values.get(), count.toI32()),
  });
}

/** A list in scratch memory, whose `length` items `fill` passes in turn to `push`. */
export function buildList(
  item: DataType,
  length: I32,
  fill: (push: (value: SqlValue) => void) => void,
): SqlValue {
  const address = allocateScratch(arrayBytes(length, listItemBytes(item)));
  const index = variable(i32(0));
  fill((value) => {
    listItem(item, address, index.get()).set(value);
    increment(index);
  });
  return SqlValue.ofBytes({ kind: 'list', item }, { address, length });
}

export const list: AggregateFunction = (aggregate) => {
  const item = aggregate.args[0]!.type;
  const layout = new SortedRecords(aggregate, true);
  return collecting('list', layout, (records, count) =>
    buildList(item, count, (push) =>
      layout.forEachInOrder(records, (record) => push(layout.values(record)[0]!)),
    ),
  );
};

export const stringAgg: AggregateFunction = (aggregate) => {
  const {
    type,
    parameters: [text = ','],
  } = aggregate;
  const layout = new SortedRecords(aggregate, false);
  const encoded = new TextEncoder().encode(text as string);
  const textOf = (record: I32): Bytes => layout.values(record)[0]!.bytes;
  return collecting('string_agg', layout, (records, count) => {
    const separatorBytes = constantInteger(encoded.length);
    const separator = { address: constantBytes(encoded), length: separatorBytes.toI32() };
    // Each text follows a separator, and the first separator is then left out.
    const total = variable(count.toI64U().mul(separatorBytes));
    if (aggregate.order)
      layout.forEach(records, (record) => increment(total, textOf(record).length.toI64U()));
    else increment(total, records.length.sub(count.mul(layout.fixedBytes)).toI64U());
    const length = checkedSize(total.get());
    const start = allocateScratch(length.add(8));
    const end = variable(start);
    layout.forEachInOrder(records, (record) => {
      for (const piece of [separator, textOf(record)]) {
        copyWords(end.get(), piece);
        increment(end, piece.length);
      }
    });
    return SqlValue.ofBytes(type, {
      address: start.add(separator.length),
      length: length.sub(separator.length),
    });
  });
};
