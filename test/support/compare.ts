import { type DataType, TICKS_PER_SECOND, typeName } from '../../src/core/types.ts';
import type { Rows } from './decode.ts';
import { type Row, showValue, type Value } from './table.ts';

export interface Comparison {
  /** Whether the order of rows counts. */
  readonly ordered?: boolean;
  /** How far floats may differ, as a share of the larger of their size and 1. */
  readonly tolerance?: number;
}

const NANOSECONDS_PER_DAY = 86_400n * TICKS_PER_SECOND.ns;

/**
 * The first way in which two results differ, or undefined if they agree. Names are not compared. Types may
 * differ in width, scale and unit, and as the contract declares.
 */
export function firstDifference(
  actual: Rows,
  expected: Rows,
  comparison: Comparison = {},
): string | undefined {
  const { ordered = false, tolerance = 1e-9 } = comparison;
  const types = actual.fields.map(({ type }) => type);
  const theirs = expected.fields.map(({ type }) => type);
  if (types.length !== theirs.length || types.some((type, at) => !comparable(type, theirs[at]!))) {
    return `The types are ${types.map(typeName).join(', ')}, not ${theirs.map(typeName).join(', ')}.`;
  }

  const arrange = (rows: readonly Row[]): readonly Row[] => (ordered ? rows : sortRows(rows, types));
  const got = arrange(actual.rows);
  const wanted = arrange(
    expected.rows.map((row) => row.map((value, at) => convert(value, theirs[at]!, types[at]!))),
  );
  const tolerances = types.map((type, at) =>
    isNarrowFloat(type) || isNarrowFloat(theirs[at]!) ? Math.max(tolerance, 1e-6) : tolerance,
  );

  for (let row = 0; row < Math.max(got.length, wanted.length); row++) {
    const [ours, other] = [got[row], wanted[row]];
    const at =
      ours && other ? ours.findIndex((value, at) => !close(value, other[at] as Value, tolerances[at]!)) : 0;
    if (at < 0) continue;
    return [
      `Row ${row} differs in ${actual.fields[at]!.name} (${got.length} rows, expected ${wanted.length}).`,
      `  columns:  ${actual.fields.map(({ name }) => name).join(', ')}`,
      `  actual:   ${ours ? showValue(ours) : 'no row'}`,
      `  expected: ${other ? showValue(other) : 'no row'}`,
    ].join('\n');
  }
  return undefined;
}

/** Sorts with nulls last. Given types, floats count last, since their rounding must not decide the order. */
export function sortRows(rows: readonly Row[], types: readonly DataType[] = []): Row[] {
  const rank = (at: number): number => Number(types[at]?.kind === 'float');
  const positions = [...(rows[0] ?? []).keys()].sort((a, b) => rank(a) - rank(b));
  const isRounding = (a: Row, b: Row, at: number): boolean =>
    rank(at) === 1 && Math.abs(Number(a[at]) / Number(b[at]) - 1) < 1e-10;
  return rows.toSorted((a, b) => {
    const clear = positions.find(
      (at) => compareValues(a[at] as Value, b[at] as Value) !== 0 && !isRounding(a, b, at),
    );
    if (clear !== undefined) return compareValues(a[clear] as Value, b[clear] as Value);
    for (const at of positions) {
      const order = compareValues(a[at] as Value, b[at] as Value);
      if (order !== 0) return order;
    }
    return 0;
  });
}

function compareValues(a: Value, b: Value): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (Number.isNaN(a) || Number.isNaN(b)) return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
  if (a instanceof Uint8Array) return Buffer.compare(a, b as Uint8Array);
  if (Array.isArray(a)) return compareValues(showValue(a), showValue(b));
  return a < b ? -1 : Number(a > b);
}

function close(a: Value, b: Value, tolerance: number): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, at) => close(item, b[at], tolerance));
  }
  if (Number.isFinite(a) && Number.isFinite(b)) {
    const [x, y] = [a as number, b as number];
    return Math.abs(x - y) <= tolerance * Math.max(1, Math.abs(x), Math.abs(y));
  }
  return typeof a === typeof b && compareValues(a, b) === 0;
}

function isNarrowFloat(type: DataType): boolean {
  return type.kind === 'list' ? isNarrowFloat(type.item) : type.kind === 'float' && type.bits < 64;
}

function comparable(ours: DataType, theirs: DataType): boolean {
  if (ours.kind === 'list' && theirs.kind === 'list') return comparable(ours.item, theirs.item);
  if (ours.kind === theirs.kind || ours.kind === 'null' || theirs.kind === 'null') return true;
  return isRawInteger(ours, theirs) || DECLARED_DIFFERENCES.has(`${ours.kind} for ${theirs.kind}`);
}

const DECLARED_DIFFERENCES = new Set([
  'float for decimal', // Medians and quantiles are floats.
  'date for timestamp', // Truncation keeps its argument's type.
  'fixedBinary for binary',
]);

/** DuckDB holds the types that it lacks as integers. */
function isRawInteger(ours: DataType, theirs: DataType): boolean {
  if (theirs.kind !== 'integer') return false;
  return (ours.kind === 'decimal' && ours.precision > 38) || (ours.kind === 'duration' && ours.unit === 'ns');
}

/** A value that the other type cannot hold becomes text, which equals nothing of that type. */
function convert(value: Value, from: DataType, to: DataType): Value {
  if (Array.isArray(value) && from.kind === 'list' && to.kind === 'list') {
    return value.map((item) => convert(item, from.item, to.item));
  }
  if (typeof value !== 'bigint' || isRawInteger(to, from)) return value;
  if (to.kind === 'float') return Number(`${value}e${from.kind === 'decimal' ? -from.scale : 0}`);
  const scaled = value * tick(from);
  return scaled % tick(to) === 0n ? scaled / tick(to) : `${value} as ${typeName(from)}`;
}

/** What 1 stands for, in a unit finer than that of any type. */
function tick(type: DataType): bigint {
  switch (type.kind) {
    case 'decimal':
      return 10n ** BigInt(76 - type.scale);
    case 'date':
      return type.unit === 'day' ? NANOSECONDS_PER_DAY : 1_000_000n;
    case 'time':
    case 'timestamp':
    case 'duration':
      return TICKS_PER_SECOND.ns / TICKS_PER_SECOND[type.unit];
    default:
      return 1n;
  }
}
