import type { Format, OutputOptions } from '../../src/core/output.ts';
import type { DataType } from '../../src/core/types.ts';
import type { ResultColumn } from '../../src/core/vectors.ts';
import { loadEncoder } from '../../src/formats/index.ts';
import { encodeArray } from '../support/encode.ts';
import { randomColumn } from '../support/generate.ts';
import { Random } from '../support/random.ts';
import {
  type Column,
  column,
  rowCount,
  sliceTable,
  type Table,
  TYPES,
  type Value,
} from '../support/table.ts';

/** Buffers in shared memory, which are overwritten once the next batch is asked for, as the engine's are. */
function* batchesOf(table: Table, batchRows: number) {
  for (let start = 0; start < rowCount(table); start += batchRows) {
    const buffers: Uint8Array[] = [];
    const share = (bytes: Uint8Array = Uint8Array.of()) => {
      const shared = new Uint8Array(new SharedArrayBuffer(bytes.length + 8), 8);
      shared.set(bytes);
      buffers.push(shared);
      return shared;
    };
    const part = sliceTable(table, start, start + batchRows);
    yield { rows: rowCount(part), columns: Object.values(part).map((values) => resultColumn(values, share)) };
    for (const buffer of buffers) buffer.fill(0xaa);
  }
}

function resultColumn({ type, values }: Column, share: (bytes?: Uint8Array) => Uint8Array): ResultColumn {
  if (type.kind === 'list') {
    const lists = values as (Value[] | null)[];
    const placeholders = lists.map((list) => list && 'x'.repeat(list.length));
    const items = resultColumn({ type: type.item, values: lists.flatMap((list) => list ?? []) }, share);
    return { ...resultColumn({ type: TYPES.string, values: placeholders }, share), items };
  }
  const { length, nulls, buffers } = encodeArray({ type, values });
  return {
    length,
    nullCount: nulls,
    validity: share(buffers[0]),
    values: share(buffers[1]),
    data: share(buffers[2]),
  };
}

export interface Writing extends OutputOptions {
  readonly batchRows?: number;
  readonly names?: readonly string[];
}

export async function chunksOf(table: Table, format: Format, writing: Writing = {}): Promise<Uint8Array[]> {
  const { batchRows = 100, names = Object.keys(table) } = writing;
  const fields = Object.values(table).map(({ type }, position) => ({ name: names[position]!, type }));
  return [...(await loadEncoder(format, writing))(fields, batchesOf(table, batchRows))];
}

export async function bytesOf(table: Table, format: Format, writing?: Writing): Promise<Buffer> {
  return Buffer.concat(await chunksOf(table, format, writing));
}

/** A column of every type that a result can have. */
export function everyType(rows: number): Table {
  const random = new Random(7);
  const draw = (type: DataType, length: number) => randomColumn(random, type, length, { nulls: 0.2 });
  const lists = (item: DataType) =>
    column(
      { kind: 'list', item },
      Array.from({ length: rows }, () => (random.chance(0.2) ? null : draw(item, random.below(4)).values)),
    );
  return {
    ...Object.fromEntries(Object.entries(TYPES).map(([name, type]) => [name, draw(type, rows)])),
    strings: lists(TYPES.string),
    integers: lists(TYPES.int64),
  };
}
