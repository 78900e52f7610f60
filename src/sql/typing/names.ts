import { BINARY, BOOLEAN, type DataType, FLOAT64, STRING, type TypeOf } from '../../core/types.ts';
import { DATE, TIMESTAMP, TIMESTAMPTZ } from './clock.ts';
import { decimal, FLOAT32, MAX_PRECISION, WORD_PRECISION } from './numbers.ts';
import { invalid } from './rule.ts';

function integer(bits: TypeOf<'integer'>['bits'], signed: boolean): DataType {
  return { kind: 'integer', bits, signed };
}

const NAMES: readonly (readonly [string, DataType])[] = [
  ['boolean, bool, logical', BOOLEAN],
  ['tinyint, int1', integer(8, true)],
  ['smallint, int2, int16, short', integer(16, true)],
  ['integer, int, int4, int32, signed', integer(32, true)],
  ['bigint, int8, int64, long', integer(64, true)],
  ['utinyint, uint8', integer(8, false)],
  ['usmallint, uint16', integer(16, false)],
  ['uinteger, uint32', integer(32, false)],
  ['ubigint, uint64', integer(64, false)],
  ['hugeint, int128', decimal(MAX_PRECISION, 0)],
  ['float, real, float4, float32', FLOAT32],
  ['double, double precision, float8, float64', FLOAT64],
  ['decimal, numeric, dec', decimal(WORD_PRECISION, 3)],
  ['varchar, text, string, char, bpchar, character, character varying, nvarchar', STRING],
  ['blob, bytea, binary, varbinary', BINARY],
  ['uuid', { kind: 'fixedBinary', bytes: 16 }],
  ['date', DATE],
  ['time, time without time zone', { kind: 'time', unit: 'us' }],
  ['timestamp, datetime, timestamp_us, timestamp without time zone', TIMESTAMP],
  ['timestamp_s', { kind: 'timestamp', unit: 's' }],
  ['timestamp_ms', { kind: 'timestamp', unit: 'ms' }],
  ['timestamp_ns', { kind: 'timestamp', unit: 'ns' }],
  ['timestamptz, timestamp with time zone', TIMESTAMPTZ],
  ['interval', { kind: 'interval' }],
];

const TYPES = new Map(NAMES.flatMap(([names, type]) => names.split(', ').map((name) => [name, type])));

/** The type that SQL calls `name(parameters)`. */
export function namedType(name: string, parameters: readonly number[]): DataType {
  const type = TYPES.get(name);
  if (type === undefined) {
    const known = NAMES.map(([names]) => names.split(',')[0]).join(', ');
    throw invalid(`There is no type named ${name}. The types are ${known}.`);
  }
  const [size, scale = 0] = parameters;
  if (size === undefined) return type;
  if (type === TYPES.get('decimal') && parameters.length <= 2) {
    if (size >= 1 && size <= MAX_PRECISION && scale >= 0 && scale <= size) return decimal(size, scale);
    throw invalid(`A decimal has a precision from 1 to ${MAX_PRECISION}, and a scale from 0 to that.`);
  }
  if (parameters.length === 1) {
    if (type === STRING) return type;
    if (name === 'float' && size >= 1 && size <= 53) return size <= 24 ? FLOAT32 : FLOAT64;
    if (type === TIMESTAMP && size <= 9) {
      return { kind: 'timestamp', unit: (['s', 'ms', 'us', 'ns'] as const)[Math.ceil(size / 3)]! };
    }
  }
  throw invalid(`The type ${name} does not take (${parameters.join(', ')}). Leave that out.`);
}
