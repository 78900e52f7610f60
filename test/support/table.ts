import type { DataType, TimeUnit, TypeOf } from '../../src/core/types.ts';

/**
 * Integers, unscaled decimals, and dates, times and durations in their own unit are bigints. Floats are
 * numbers, binaries are bytes, and lists are arrays.
 */
export type Value = null | boolean | number | bigint | string | Uint8Array | readonly Value[];

export type Row = readonly Value[];

/** `large` and `view` apply to strings and binaries; other types stay plain under them. */
export const LAYOUTS = ['plain', 'large', 'view', 'dictionary', 'run-end'] as const;
export type Layout = (typeof LAYOUTS)[number];

export interface Column {
  readonly type: DataType;
  readonly values: readonly Value[];
  readonly layout?: Layout;
  /** Arrow holds the values in this field of a struct, or of structs within it. DuckDB gets a plain column. */
  readonly fields?: readonly string[];
}

/** Columns of one length, by name. */
export type Table = Readonly<Record<string, Column>>;

const integer = (bits: TypeOf<'integer'>['bits'], signed: boolean): DataType => ({
  kind: 'integer',
  bits,
  signed,
});

export const decimal = (
  precision: number,
  scale: number,
  bits: TypeOf<'decimal'>['bits'] = 128,
): DataType => ({ kind: 'decimal', bits, precision, scale });

export const timestamp = (unit: TimeUnit, zone?: string): DataType =>
  zone === undefined ? { kind: 'timestamp', unit } : { kind: 'timestamp', unit, zone };

/** One of every type that an input column can have. */
export const TYPES = {
  null: { kind: 'null' },
  boolean: { kind: 'boolean' },
  int8: integer(8, true),
  int16: integer(16, true),
  int32: integer(32, true),
  int64: integer(64, true),
  uint8: integer(8, false),
  uint16: integer(16, false),
  uint32: integer(32, false),
  uint64: integer(64, false),
  float16: { kind: 'float', bits: 16 },
  float32: { kind: 'float', bits: 32 },
  float64: { kind: 'float', bits: 64 },
  decimal32: decimal(9, 2, 32),
  decimal64: decimal(18, 3, 64),
  decimal128: decimal(38, 4),
  decimal256: decimal(76, 5, 256),
  string: { kind: 'string' },
  binary: { kind: 'binary' },
  binary3: { kind: 'fixedBinary', bytes: 3 },
  uuid: { kind: 'fixedBinary', bytes: 16 },
  date32: { kind: 'date', unit: 'day' },
  date64: { kind: 'date', unit: 'ms' },
  timeS: { kind: 'time', unit: 's' },
  timeMs: { kind: 'time', unit: 'ms' },
  timeUs: { kind: 'time', unit: 'us' },
  timeNs: { kind: 'time', unit: 'ns' },
  timestampS: timestamp('s'),
  timestampMs: timestamp('ms'),
  timestampUs: timestamp('us'),
  timestampNs: timestamp('ns'),
  timestampUtc: timestamp('us', 'UTC'),
  durationS: { kind: 'duration', unit: 's' },
  durationMs: { kind: 'duration', unit: 'ms' },
  durationUs: { kind: 'duration', unit: 'us' },
  durationNs: { kind: 'duration', unit: 'ns' },
} as const satisfies Record<string, DataType>;

/** A column written out by hand. Numbers may stand for bigints. */
export function column(type: DataType, values: readonly Value[], layout?: Layout): Column {
  const exact = (value: Value): Value =>
    typeof value === 'number' && type.kind !== 'float' ? BigInt(value) : value;
  return { type, values: values.map(exact), layout };
}

export function rowCount(table: Table): number {
  return Object.values(table)[0]?.values.length ?? 0;
}

/** The rows of each table in turn. The first gives the types and layouts. */
export function concatTables(...tables: readonly Table[]): Table {
  return mapColumns(tables[0]!, (_, name) => tables.flatMap((table) => table[name]!.values));
}

export function sliceTable(table: Table, start: number, end?: number): Table {
  return mapColumns(table, (values) => values.slice(start, end));
}

function mapColumns(table: Table, change: (values: readonly Value[], name: string) => Value[]): Table {
  return Object.fromEntries(
    Object.entries(table).map(([name, column]) => [name, { ...column, values: change(column.values, name) }]),
  );
}

/** Text that two values of one type share only if they are the same value. */
export function showValue(value: Value): string {
  if (value instanceof Uint8Array) return `x'${Buffer.from(value).toString('hex')}'`;
  if (Array.isArray(value)) return `[${value.map(showValue).join(', ')}]`;
  if (typeof value === 'string') return JSON.stringify(value);
  return Object.is(value, -0) ? '-0' : String(value);
}
