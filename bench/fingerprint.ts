import { type Data, DataType, RecordBatchReader } from 'apache-arrow';
import { mix } from '../test/support/random.ts';

/**
 * A summary of an answer that ignores the order of rows and the width of types. Each row's exact columns
 * make a hash, which also weighs its other columns, so a value in the wrong group is noticed.
 */
export interface Fingerprint {
  readonly rows: number;
  readonly exact: readonly boolean[];
  readonly hash: number;
  /** For each column that is not exact, its weighted sum, and that of its magnitudes. */
  readonly sums: readonly (readonly [sum: number, magnitude: number])[];
}

/** Nulls, and NaNs, which engines give for the same undefined results. */
const MISSING = -0.123;
const TOLERANCE = 1e-9;
const MICROSECONDS_PER_TICK = [1e6, 1e3, 1, 1e-3];

/** By default a column is exact unless it can hold fractions. Pass the reference's choice to compare with it. */
export async function fingerprint(
  answer: Uint8Array | AsyncIterable<Uint8Array>,
  exactColumns?: readonly boolean[],
): Promise<Fingerprint> {
  const reader = await (await RecordBatchReader.from(answer as AsyncIterable<Uint8Array>)).open();
  const exact =
    exactColumns ??
    reader.schema.fields.map(
      ({ type }) => !DataType.isFloat(type) && !(DataType.isDecimal(type) && type.scale > 0),
    );
  const sums = exact.filter((isExact) => !isExact).map((): [number, number] => [0, 0]);
  const dictionaries = new Map<unknown, Float64Array>();
  let rows = 0;
  let hash = 0;

  for await (const { data } of reader) {
    const columns = data.children.map((column) => numbersOf(column, dictionaries));
    const hashes = hashRows(
      columns.filter((_, position) => exact[position]),
      data.length,
    );
    for (const [position, values] of columns.filter((_, position) => exact[position] === false).entries()) {
      const totals = sums[position]!;
      for (let row = 0; row < data.length; row++) {
        const weighted = values[row]! * (1 + hashes[row]! / 2 ** 32);
        totals[0] += weighted;
        totals[1] += Math.abs(weighted);
      }
    }
    hash = hashes.reduce((sum, rowHash) => (sum + rowHash) >>> 0, hash);
    rows += data.length;
  }
  return { rows, exact, hash, sums };
}

export function agree(a: Fingerprint, b: Fingerprint, approximate = false): boolean {
  const close = ([sum, magnitude]: readonly [number, number], position: number): boolean =>
    Math.abs(sum - b.sums[position]![0]) <= TOLERANCE * magnitude;
  return a.rows === b.rows && (approximate || (a.hash === b.hash && a.sums.every(close)));
}

function hashRows(columns: readonly Float64Array[], rows: number): Uint32Array {
  const hashes = new Uint32Array(rows);
  for (const column of columns) {
    const words = new Uint32Array(column.buffer);
    for (let row = 0; row < rows; row++) {
      hashes[row] = mix(mix(hashes[row]! + words[2 * row]! + 1) ^ words[2 * row + 1]!);
    }
  }
  return hashes;
}

type Dictionaries = Map<unknown, Float64Array>;

function numbersOf(data: Data, dictionaries: Dictionaries): Float64Array {
  const numbers = new Float64Array(data.length);
  const read = readerOf(data, dictionaries);
  const hasNulls = data.nullCount > 0;
  for (let row = 0; row < data.length; row++) {
    const value = hasNulls && !data.getValid(row) ? Number.NaN : read(row);
    numbers[row] = Number.isNaN(value) ? MISSING : value;
  }
  return numbers;
}

/** Reads bytes as their hash, times as microseconds, and lists as their sum. */
function readerOf(data: Data, dictionaries: Dictionaries): (row: number) => number {
  const { type, values, valueOffsets, dictionary, children, variadicBuffers } = data;
  const offset = (row: number): number => Number(valueOffsets[row]);

  if (dictionary) {
    if (!dictionaries.has(dictionary)) {
      dictionaries.set(
        dictionary,
        Float64Array.from(dictionary.data.flatMap((part) => [...numbersOf(part, dictionaries)])),
      );
    }
    const entries = dictionaries.get(dictionary)!;
    return (row) => entries[values[row]]!;
  }
  if (children[0]) {
    const items = numbersOf(children[0], dictionaries);
    return (row) =>
      offset(row) === offset(row + 1)
        ? Number.NaN
        : items.subarray(offset(row), offset(row + 1)).reduce((a, b) => a + b);
  }
  if (valueOffsets) return (row) => hashBytes(values, offset(row), offset(row + 1) - offset(row));
  if (DataType.isFixedSizeBinary(type))
    return (row) => hashBytes(values, row * type.byteWidth, type.byteWidth);
  if (DataType.isUtf8View(type) || DataType.isBinaryView(type)) {
    const words = new Int32Array(values.buffer, values.byteOffset, data.length * 4);
    return (row) =>
      words[row * 4]! <= 12
        ? hashBytes(values, row * 16 + 4, words[row * 4]!)
        : hashBytes(variadicBuffers[words[row * 4 + 2]!]!, words[row * 4 + 3]!, words[row * 4]!);
  }
  if (DataType.isDecimal(type)) {
    const halves = new BigInt64Array(values.buffer, values.byteOffset, data.length * 2);
    return (row) =>
      Number((halves[2 * row + 1]! << 64n) | BigInt.asUintN(64, halves[2 * row]!)) / 10 ** type.scale;
  }
  if (DataType.isBool(type)) return (row) => (values[row >> 3] >> (row & 7)) & 1;
  if (DataType.isTimestamp(type)) return (row) => Number(values[row]) * MICROSECONDS_PER_TICK[type.unit]!;
  if (DataType.isDate(type)) return (row) => values[row] * 86_400e6;
  return (row) => Number(values[row]);
}

function hashBytes(bytes: Uint8Array, start: number, length: number): number {
  let hash = length;
  for (let at = start; at < start + length; at++) hash = Math.imul(hash ^ bytes[at]!, 0x01000193);
  return hash;
}
