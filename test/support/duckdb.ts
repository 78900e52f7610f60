import * as duckdb from '@duckdb/node-api';
import type { Field } from '../../src/core/schema.ts';
import { type DataType, TICKS_PER_SECOND, type TimeUnit, typeName } from '../../src/core/types.ts';
import type { Rows } from './decode.ts';
import { decimal, rowCount, type Table, TYPES, timestamp, type Value } from './table.ts';

const CHUNK_ROWS = 2048;
const MICROSECONDS_PER_DAY = 86_400_000_000n;

let instance: Promise<duckdb.DuckDBInstance> | undefined;
const connections = new WeakMap<Table, Promise<duckdb.DuckDBConnection>>();

/** DuckDB's answer on one thread, with the table named `input`. A table is loaded once. */
export async function askDuckDB(table: Table, sql: string, zone = 'UTC'): Promise<Rows> {
  if (!connections.has(table)) connections.set(table, load(table));
  const connection = await connections.get(table)!;
  const result = await connection.runAndReadAll(`SET TimeZone = '${zone}'; ${sql}`);
  const fields = result
    .columnTypes()
    .map((type, position): Field => ({ name: result.columnName(position), type: typeFrom(type) }));
  return {
    fields,
    rows: result
      .getRows()
      .map((row) => row.map((value, position) => valueFrom(value, fields[position]!.type))),
  };
}

async function load(table: Table): Promise<duckdb.DuckDBConnection> {
  instance ??= duckdb.DuckDBInstance.create(':memory:', { threads: '1' });
  const connection = await (await instance).connect();
  const columns = Object.entries(table).map(([name, { type, values }]) => ({
    name,
    values,
    ...storage(type),
  }));
  const definitions = columns.map(({ name, type }) => `${duckdb.quotedIdentifier(name)} ${type}`);
  await connection.run(`CREATE TEMP TABLE input (${definitions.join(', ')})`);

  const appender = await connection.createAppender('input', 'main', 'temp');
  for (let start = 0; start < rowCount(table); start += CHUNK_ROWS) {
    const chunk = duckdb.DuckDBDataChunk.create(columns.map(({ type }) => type));
    chunk.setColumns(
      columns.map(({ values, convert }) =>
        values
          .slice(start, start + CHUNK_ROWS)
          .map((value) => (value === null ? null : convert(value as never))),
      ),
    );
    appender.appendDataChunk(chunk);
  }
  appender.closeSync();
  return connection;
}

interface Storage {
  readonly type: duckdb.DuckDBType;
  readonly convert: (value: never) => duckdb.DuckDBValue;
}

/** Decimals past 38 digits and durations in nanoseconds, which DuckDB lacks, go in as their raw integers. */
function storage(type: DataType): Storage {
  const as = (type: duckdb.DuckDBType, convert: Storage['convert'] = (value) => value): Storage => ({
    type,
    convert,
  });
  const micros = (ticks: bigint, unit: TimeUnit): bigint => (ticks * 1_000_000n) / TICKS_PER_SECOND[unit];
  switch (type.kind) {
    case 'null':
      return as(duckdb.INTEGER);
    case 'boolean':
      return as(duckdb.BOOLEAN);
    case 'integer':
      return as(INTEGERS[type.bits][type.signed ? 0 : 1], type.bits === 64 ? BigInt : Number);
    case 'float':
      return as(type.bits === 64 ? duckdb.DOUBLE : duckdb.FLOAT);
    case 'decimal': {
      const { precision, scale } = type;
      if (precision > 38) return as(duckdb.BIGNUM);
      return as(duckdb.DECIMAL(precision, scale), (value) => duckdb.decimalValue(value, precision, scale));
    }
    case 'string':
      return as(duckdb.VARCHAR);
    case 'binary':
    case 'fixedBinary':
      return as(duckdb.BLOB, duckdb.blobValue);
    case 'date':
      return as(duckdb.DATE, (value) => duckdb.dateValue(Number(value) / (type.unit === 'ms' ? 864e5 : 1)));
    case 'time':
      if (type.unit === 'ns') return as(duckdb.TIME_NS, (value) => new duckdb.DuckDBTimeNSValue(value));
      return as(duckdb.TIME, (value) => duckdb.timeValue(micros(value, type.unit)));
    case 'timestamp':
      if (type.zone === undefined) return as(...TIMESTAMPS[type.unit]);
      if (type.unit === 'ns') {
        return as(duckdb.TIMESTAMPTZ_NS, (value) => new duckdb.DuckDBTimestampTZNanosecondsValue(value));
      }
      return as(duckdb.TIMESTAMPTZ, (value) => duckdb.timestampTZValue(micros(value, type.unit)));
    case 'duration':
      if (type.unit === 'ns') return as(duckdb.BIGINT);
      return as(duckdb.INTERVAL, (value) => duckdb.intervalValue(0, 0, micros(value, type.unit)));
    case 'interval':
    case 'list':
      throw new Error(`No input column has the type ${typeName(type)}.`);
  }
}

const INTEGERS = {
  8: [duckdb.TINYINT, duckdb.UTINYINT],
  16: [duckdb.SMALLINT, duckdb.USMALLINT],
  32: [duckdb.INTEGER, duckdb.UINTEGER],
  64: [duckdb.BIGINT, duckdb.UBIGINT],
} as const;

const TIMESTAMPS: Record<TimeUnit, [duckdb.DuckDBType, Storage['convert']]> = {
  s: [duckdb.TIMESTAMP_S, duckdb.timestampSecondsValue],
  ms: [duckdb.TIMESTAMP_MS, duckdb.timestampMillisValue],
  us: [duckdb.TIMESTAMP, duckdb.timestampValue],
  ns: [duckdb.TIMESTAMP_NS, duckdb.timestampNanosValue],
};

const RESULT_TYPES: Readonly<Record<string, DataType>> = {
  '"NULL"': TYPES.null,
  BOOLEAN: TYPES.boolean,
  FLOAT: TYPES.float32,
  DOUBLE: TYPES.float64,
  VARCHAR: TYPES.string,
  BLOB: TYPES.binary,
  DATE: TYPES.date32,
  TIME: TYPES.timeUs,
  TIME_NS: TYPES.timeNs,
  TIMESTAMP_S: TYPES.timestampS,
  TIMESTAMP_MS: TYPES.timestampMs,
  TIMESTAMP: TYPES.timestampUs,
  TIMESTAMP_NS: TYPES.timestampNs,
  'TIMESTAMP WITH TIME ZONE': TYPES.timestampUtc,
  [String(duckdb.TIMESTAMPTZ_NS)]: timestamp('ns', 'UTC'),
  INTERVAL: TYPES.durationUs,
};

/** Every integer type reads as int64, whatever its values: widths differ by contract. */
function typeFrom(type: duckdb.DuckDBType): DataType {
  if (type instanceof duckdb.DuckDBDecimalType) return decimal(type.width, type.scale);
  if (type instanceof duckdb.DuckDBListType) return { kind: 'list', item: typeFrom(type.valueType) };
  if (/INT$|INTEGER$|^BIGNUM$/.test(String(type))) return TYPES.int64;
  const known = RESULT_TYPES[String(type)];
  if (!known) throw new Error(`DuckDB's type ${type} has no counterpart.`);
  return known;
}

function valueFrom(value: duckdb.DuckDBValue, type: DataType): Value {
  if (typeof value === 'number' && type.kind === 'integer') return BigInt(value);
  if (value === null || typeof value !== 'object') return value;
  if (value instanceof duckdb.DuckDBListValue && type.kind === 'list') {
    return value.items.map((item) => valueFrom(item, type.item));
  }
  if (value instanceof duckdb.DuckDBBlobValue) return new Uint8Array(value.bytes);
  if (value instanceof duckdb.DuckDBDecimalValue) return value.value;
  if (value instanceof duckdb.DuckDBDateValue) return BigInt(value.days);
  if (value instanceof duckdb.DuckDBIntervalValue) {
    return BigInt(value.months * 30 + value.days) * MICROSECONDS_PER_DAY + value.micros;
  }
  // Each remaining class is a time with one field: its ticks.
  return Object.values(value)[0];
}
