import { type DataType as ArrowType, type Data, DataType as Is, tableFromIPC } from 'apache-arrow';
import { uint16ToFloat64 } from 'apache-arrow/util/math';
import type { Field } from '../../src/core/schema.ts';
import { byteWidth, type DataType, type TypeOf } from '../../src/core/types.ts';
import { FLOAT_BITS, TIME_UNITS } from './messages.ts';
import { decimal, type Row, timestamp, type Value } from './table.ts';

export interface Rows {
  readonly fields: readonly Field[];
  readonly rows: readonly Row[];
}

/** The rows of a result. Values are read from the buffers, since apache-arrow's getters round times. */
export function decodeResult(bytes: Uint8Array): Rows {
  const table = tableFromIPC(bytes);
  const fields = table.schema.fields.map(({ name, type }) => ({ name, type: typeOf(type) }));
  const rows = table.batches.flatMap(({ data }) => {
    const columns = fields.map(({ type }, position) => readValues(type, data.children[position]!));
    return Array.from({ length: data.length }, (_, row) => columns.map((values) => values[row] as Value));
  });
  return { fields, rows };
}

function typeOf(type: ArrowType): DataType {
  if (Is.isNull(type)) return { kind: 'null' };
  if (Is.isBool(type)) return { kind: 'boolean' };
  if (Is.isUtf8(type)) return { kind: 'string' };
  if (Is.isBinary(type)) return { kind: 'binary' };
  if (Is.isFixedSizeBinary(type)) return { kind: 'fixedBinary', bytes: type.byteWidth };
  if (Is.isInt(type)) return { kind: 'integer', bits: type.bitWidth, signed: type.isSigned };
  if (Is.isFloat(type)) return { kind: 'float', bits: FLOAT_BITS[type.precision] };
  if (Is.isDecimal(type))
    return decimal(type.precision, type.scale, type.bitWidth as TypeOf<'decimal'>['bits']);
  if (Is.isDate(type)) return { kind: 'date', unit: type.unit === 0 ? 'day' : 'ms' };
  if (Is.isTime(type)) return { kind: 'time', unit: TIME_UNITS[type.unit] };
  if (Is.isTimestamp(type)) return timestamp(TIME_UNITS[type.unit], type.timezone ?? undefined);
  if (Is.isDuration(type)) return { kind: 'duration', unit: TIME_UNITS[type.unit] };
  if (Is.isList(type)) return { kind: 'list', item: typeOf(type.valueType) };
  throw new Error(`No result column has the type ${type}.`);
}

function readValues(type: DataType, data: Data): Value[] {
  if (type.kind === 'null') return new Array(data.length).fill(null);
  const read = readerOf(type, data);
  return Array.from({ length: data.length }, (_, row) => (data.getValid(row) ? read(row) : null));
}

function readerOf(type: DataType, { values, valueOffsets: offsets, children }: Data): (row: number) => Value {
  if (type.kind === 'list') {
    const items = readValues(type.item, children[0]!);
    return (row) => items.slice(offsets[row], offsets[row + 1]);
  }
  const bytes = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
  const width = byteWidth(type) ?? 0;
  switch (type.kind) {
    case 'boolean':
      return (row) => (bytes[row >> 3]! & (1 << (row & 7))) !== 0;
    case 'string':
      return (row) => bytes.toString('utf8', offsets[row], offsets[row + 1]);
    case 'binary':
      return (row) => new Uint8Array(bytes.subarray(offsets[row], offsets[row + 1]));
    case 'fixedBinary':
      return (row) => new Uint8Array(bytes.subarray(row * width, (row + 1) * width));
    case 'float':
      return (row) => (type.bits === 16 ? uint16ToFloat64(values[row]) : values[row]);
    default: {
      const wrap = type.kind === 'integer' && !type.signed ? BigInt.asUintN : BigInt.asIntN;
      return (row) => wrap(width * 8, readUnsigned(bytes, row * width, width));
    }
  }
}

function readUnsigned(bytes: Buffer, at: number, width: number): bigint {
  if (width < 8) return BigInt(bytes.readUIntLE(at, width));
  const low = bytes.readBigUInt64LE(at);
  return width === 8 ? low : low | (readUnsigned(bytes, at + 8, width - 8) << 64n);
}
