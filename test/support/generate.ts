import { uint16ToFloat64 } from 'apache-arrow/util/math';
import { type DataType, TICKS_PER_SECOND, type TypeOf, typeName } from '../../src/core/types.ts';
import type { Random } from './random.ts';
import type { Column, Layout, Value } from './table.ts';

export interface ColumnShape {
  /** The share of rows that are null. */
  readonly nulls?: number;
  /** At most this many different values. By default each row is drawn afresh. */
  readonly cardinality?: number;
  /**
   * `small` stays within about a thousand steps of zero. `moderate`, the default, is spread out but sums
   * without overflow. `full` covers the type.
   */
  readonly range?: Range;
  /** The share of draws that come from `edgeValues`. */
  readonly edges?: number;
  /** The most characters in a string, or bytes in a binary. */
  readonly maxLength?: number;
  readonly layout?: Layout;
}

export type Range = 'small' | 'moderate' | 'full';

const SECONDS_PER_DAY = 86_400n;
const MILLISECONDS_PER_DAY = 86_400_000n;
const CHARACTERS = [...'aaabbcdeXYZ019 _%', 'é', 'ß', '語', '🚀'];

export function randomColumn(random: Random, type: DataType, rows: number, shape: ColumnShape = {}): Column {
  const { nulls = 0, cardinality, edges = 0, layout } = shape;
  const extremes = edgeValues(type);
  const fresh = (): Value =>
    random.chance(edges) ? random.pick(extremes) : randomValue(random, type, shape);
  const pool = cardinality === undefined ? undefined : Array.from({ length: cardinality }, fresh);
  const draw = (): Value => (pool ? random.pick(pool) : fresh());
  return { type, layout, values: Array.from({ length: rows }, () => (random.chance(nulls) ? null : draw())) };
}

export function randomValue(random: Random, type: DataType, shape: ColumnShape = {}): Value {
  const { range = 'moderate', maxLength = range === 'small' ? 3 : 20 } = shape;
  switch (type.kind) {
    case 'null':
      return null;
    case 'boolean':
      return random.chance(0.5);
    case 'float':
      return randomFloat(random, type, range);
    case 'string':
      return Array.from({ length: random.between(0, maxLength) }, () => random.pick(CHARACTERS)).join('');
    case 'binary':
      return random.bytes(random.between(0, maxLength));
    case 'fixedBinary':
      return random.bytes(type.bytes);
    default: {
      const [low, high] = bounds(type);
      const reach = range === 'full' ? high - low : range === 'small' ? 500n : moderateReach(type);
      return random.bigint(low > -reach ? low : -reach, high < reach ? high : reach) * step(type);
    }
  }
}

/** The values at which code for this type is most likely to be wrong. */
export function edgeValues(type: DataType): readonly Value[] {
  switch (type.kind) {
    case 'null':
      return [null];
    case 'boolean':
      return [false, true];
    case 'float': {
      const [least, most] = FLOAT_LIMITS[type.bits];
      return [0, -0, 1, -1, Number.NaN, Infinity, -Infinity, least, -least, most, -most];
    }
    case 'string':
      return [...EDGE_TEXTS, '\uFFFC', '🚀'];
    case 'binary':
      return [...EDGE_TEXTS.map((text) => new TextEncoder().encode(text)), new Uint8Array(8).fill(0xff)];
    case 'fixedBinary':
      return [0, 0x7f, 0x80, 0xff].map((byte) => new Uint8Array(type.bytes).fill(byte));
    default: {
      const [low, high] = bounds(type);
      const carries = [7n, 8n, 31n, 32n, 53n, 63n, 64n].flatMap((bit) => [1n << bit, -(1n << bit) - 1n]);
      return [low, low + 1n, -1n, 0n, 1n, high - 1n, high, ...carries]
        .filter((value) => value >= low && value <= high)
        .map((value) => value * step(type));
    }
  }
}

/** Around each length at which a string stops fitting in a word or a view, and zero bytes that look like padding. */
const EDGE_TEXTS = [
  ...['', '\0', 'a', 'a\0', 'null'],
  ...[3, 4, 7, 8, 9, 11, 12, 13, 15, 16, 17, 23, 24, 31, 32, 33, 300].flatMap((length) => [
    'x'.repeat(length),
    `${'x'.repeat(length - 1)}y`,
  ]),
];

const FLOAT_LIMITS = {
  16: [2 ** -24, 65_504],
  32: [2 ** -149, (2 - 2 ** -23) * 2 ** 127],
  64: [Number.MIN_VALUE, Number.MAX_VALUE],
} as const;

function randomFloat(random: Random, { bits }: TypeOf<'float'>, range: Range): number {
  if (range === 'small') return random.between(-500, 500) / 4;
  if (bits === 16) return uint16ToFloat64(random.below(0x7c00) | (random.below(2) << 15));
  const magnitude = range === 'full' ? 10 ** (random.between(-37, 37) * (bits === 64 ? 8 : 1)) : 1000;
  const value = (random.fraction() * 2 - 1) * magnitude;
  return bits === 32 ? Math.fround(value) : value;
}

/** Times reach two centuries from 1970, which nanoseconds and DuckDB can both hold. */
function bounds(type: DataType): [low: bigint, high: bigint] {
  const around = (reach: bigint): [bigint, bigint] => [-reach, reach];
  switch (type.kind) {
    case 'integer': {
      const count = 1n << BigInt(type.bits);
      return type.signed ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
    }
    case 'decimal':
      return around(10n ** BigInt(type.precision) - 1n);
    case 'date':
      return around(73_000n);
    case 'time':
      return [0n, SECONDS_PER_DAY * TICKS_PER_SECOND[type.unit] - 1n];
    case 'timestamp':
    case 'duration':
      return around(73_000n * SECONDS_PER_DAY * TICKS_PER_SECOND[type.unit]);
    default:
      throw new Error(`No input column has the type ${typeName(type)}.`);
  }
}

function moderateReach(type: DataType): bigint {
  return type.kind === 'integer' || type.kind === 'decimal' ? 10n ** 9n : bounds(type)[1] / 4n;
}

/** Arrow's dates in milliseconds are whole days. */
function step(type: DataType): bigint {
  return type.kind === 'date' && type.unit === 'ms' ? MILLISECONDS_PER_DAY : 1n;
}
