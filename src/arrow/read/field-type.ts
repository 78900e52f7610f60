import { BINARY, BOOLEAN, type DataType, NULL, STRING, type TypeOf } from '../../core/types.ts';
import type { ColumnLayout } from '../../core/vectors.ts';
import type { FlatTable } from './flatbuffer.ts';
import { LIMITS } from './limits.ts';

/** A member of the `Type` union in Schema.fbs. */
export interface FieldType {
  readonly name: string;
  /** How many a batch lists for it, its children and its variadic buffers aside. NaN if that is unknown. */
  readonly buffers: number;
  /** Present if it is flat and queries can read it. */
  readonly layout?: ColumnLayout;
}

const TIME_UNITS = ['s', 'ms', 'us', 'ns'] as const;
const MAX_PRECISION = { 32: 9, 64: 18, 128: 38, 256: 76 } as const;

export function readFieldType(tag: number, table: FlatTable | undefined): FieldType {
  switch (tag) {
    case 1:
      return { name: 'null', buffers: 0, layout: { type: NULL } };
    case 2:
      return fixedWidth('integer', table && readInteger(table));
    case 3:
      return fixedWidth('float', table && readFloat(table));
    case 4:
      return { name: 'binary', buffers: 3, layout: { type: BINARY } };
    case 5:
      return { name: 'utf8', buffers: 3, layout: { type: STRING } };
    case 6:
      return fixedWidth('boolean', BOOLEAN);
    case 7:
      return fixedWidth('decimal', table && readDecimal(table));
    case 8:
      return fixedWidth('date', table && readDate(table));
    case 9:
      return fixedWidth('time', table && readTime(table));
    case 10:
      return fixedWidth('timestamp', table && readTimestamp(table));
    case 11:
      return { name: 'interval', buffers: 2 };
    case 12:
      return { name: 'list', buffers: 2 };
    case 13:
      return { name: 'struct', buffers: 1 };
    case 14:
      return { name: 'union', buffers: table?.int16(0) === 1 ? 2 : 1 };
    case 15:
      return fixedWidth('fixed_size_binary', table && readFixedBinary(table));
    case 16:
      return { name: 'fixed_size_list', buffers: 1 };
    case 17:
      return { name: 'map', buffers: 2 };
    case 18:
      return fixedWidth('duration', table && readDuration(table));
    case 19:
      return { name: 'large_binary', buffers: 3, layout: { type: BINARY, strings: 'offsets64' } };
    case 20:
      return { name: 'large_utf8', buffers: 3, layout: { type: STRING, strings: 'offsets64' } };
    case 21:
      return { name: 'large_list', buffers: 2 };
    case 22:
      return { name: 'run_end_encoded', buffers: 0 };
    case 23:
      return { name: 'binary_view', buffers: 2, layout: { type: BINARY, strings: 'views' } };
    case 24:
      return { name: 'utf8_view', buffers: 2, layout: { type: STRING, strings: 'views' } };
    case 25:
      return { name: 'list_view', buffers: 3 };
    case 26:
      return { name: 'large_list_view', buffers: 3 };
    default:
      return { name: `unknown type ${tag}`, buffers: Number.NaN };
  }
}

/** Odd parameters make a column unreadable, but leave its neighbours where they are. */
function fixedWidth(name: string, type: DataType | undefined): FieldType {
  return type ? { name, buffers: 2, layout: { type } } : { name: `${name} of an unusual kind`, buffers: 2 };
}

export function readInteger(table: FlatTable): TypeOf<'integer'> | undefined {
  const bits = table.int32(0);
  if (bits !== 8 && bits !== 16 && bits !== 32 && bits !== 64) return undefined;
  return { kind: 'integer', bits, signed: table.uint8(1) !== 0 };
}

function readFloat(table: FlatTable): DataType | undefined {
  const bits = ([16, 32, 64] as const)[table.int16(0)];
  return bits && { kind: 'float', bits };
}

function readDecimal(table: FlatTable): DataType | undefined {
  const [precision, scale, bits] = [table.int32(0), table.int32(1), table.int32(2, 128)];
  if (bits !== 32 && bits !== 64 && bits !== 128 && bits !== 256) return undefined;
  const most = MAX_PRECISION[bits];
  if (precision < 1 || precision > most || Math.abs(scale) > most) return undefined;
  return { kind: 'decimal', bits, precision, scale };
}

function readDate(table: FlatTable): DataType | undefined {
  const unit = (['day', 'ms'] as const)[table.int16(0, 1)];
  return unit && { kind: 'date', unit };
}

function readTime(table: FlatTable): DataType | undefined {
  const unit = TIME_UNITS[table.int16(0, 1)];
  if (table.int32(1, 32) !== (unit === 's' || unit === 'ms' ? 32 : 64)) return undefined;
  return unit && { kind: 'time', unit };
}

function readTimestamp(table: FlatTable): DataType | undefined {
  const unit = TIME_UNITS[table.int16(0)];
  // No zone has a name this long, and many fields can share one string.
  if (table.vector(1, 1).length > 255) return undefined;
  const zone = table.string(1);
  return unit && (zone === '' ? { kind: 'timestamp', unit } : { kind: 'timestamp', unit, zone });
}

function readDuration(table: FlatTable): DataType | undefined {
  const unit = TIME_UNITS[table.int16(0, 1)];
  return unit && { kind: 'duration', unit };
}

function readFixedBinary(table: FlatTable): DataType | undefined {
  const bytes = table.int32(0);
  return bytes >= 0 && bytes <= LIMITS.fixedBinaryBytes ? { kind: 'fixedBinary', bytes } : undefined;
}
