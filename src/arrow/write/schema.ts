import type { Field } from '../../core/schema.ts';
import { byteWidth, type DataType } from '../../core/types.ts';
import { type Offset, string, table, tables } from './flatbuffer.ts';

export type Metadata = ReadonlyMap<string, string>;

// The enumerations of Schema.fbs.
const TYPE_TAG = {
  null: 1,
  integer: 2,
  float: 3,
  binary: 4,
  string: 5,
  boolean: 6,
  decimal: 7,
  date: 8,
  time: 9,
  timestamp: 10,
  interval: 11,
  list: 12,
  fixedBinary: 15,
  duration: 18,
} as const satisfies Record<DataType['kind'], number>;
const PRECISION = { 16: 0, 32: 1, 64: 2 } as const;
const DATE_UNIT = { day: 0, ms: 1 } as const;
const TIME_UNIT = { s: 0, ms: 1, us: 2, ns: 3 } as const;
const LITTLE_ENDIAN = 0;

/** Schema: endianness, fields, custom_metadata. */
export function schemaTable(fields: readonly Field[], metadata: Metadata | undefined): Offset {
  return table({ int16: LITTLE_ENDIAN }, tables(fields.map(fieldTable)), keyValues(metadata));
}

export function keyValues(metadata: Metadata | undefined): Offset | undefined {
  return metadata && tables([...metadata].map(([key, value]) => table(string(key), string(value))));
}

/** Field: name, nullable, type (a tag, then a table), dictionary, children. */
function fieldTable({ name, type }: Field): Offset {
  const children = tables(type.kind === 'list' ? [fieldTable({ name: 'item', type: type.item })] : []);
  return table(
    string(name),
    { int8: 1 },
    { int8: TYPE_TAG[type.kind] },
    typeTable(type),
    undefined,
    children,
  );
}

function typeTable(type: DataType): Offset {
  switch (type.kind) {
    case 'integer':
      return table({ int32: type.bits }, { int8: Number(type.signed) });
    case 'float':
      return table({ int16: PRECISION[type.bits] });
    case 'decimal':
      return table({ int32: type.precision }, { int32: type.scale }, { int32: type.bits });
    case 'fixedBinary':
      return table({ int32: type.bytes });
    case 'date':
      return table({ int16: DATE_UNIT[type.unit] });
    case 'time':
      return table({ int16: TIME_UNIT[type.unit] }, { int32: 8 * byteWidth(type)! });
    case 'timestamp':
      return table({ int16: TIME_UNIT[type.unit] }, type.zone === undefined ? undefined : string(type.zone));
    case 'duration':
      return table({ int16: TIME_UNIT[type.unit] });
    case 'null':
    case 'boolean':
    case 'string':
    case 'binary':
    case 'list':
      return table();
    case 'interval':
      throw new TypeError('An interval is never the type of a result.');
  }
}
