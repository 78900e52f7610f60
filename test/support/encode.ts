import { float64ToUint16 } from 'apache-arrow/util/math';
import { BOOLEAN, byteWidth, type DataType, INT32 } from '../../src/core/types.ts';
import { type ArrayData, batchMessage, dictionaryMessage, END_OF_STREAM, schemaMessage } from './messages.ts';
import { Random } from './random.ts';
import { type Column, type Layout, rowCount, showValue, type Table, type Value } from './table.ts';

export interface Encoding {
  /** Rows in each batch. A list of sizes, which may hold zeros, repeats. By default there is one batch. */
  readonly batchRows?: number | readonly number[];
  /** Fills all that Arrow leaves open with noise: null slots, spare bits, and the payloads of NaNs. */
  readonly garbage?: boolean;
}

/** The table as an Arrow IPC stream. Each batch replaces the dictionaries with its own. */
export function encodeTable(table: Table, { batchRows = Infinity, garbage }: Encoding = {}): Uint8Array {
  const noise = garbage ? new Random(1) : undefined;
  const sizes = [batchRows].flat();
  const messages = [schemaMessage(Object.entries(table).map(([name, column]) => ({ name, ...column })))];

  function arraysOf({ type, values, layout, fields = [] }: Column, position: number): ArrayData[] {
    if (fields.length > 0) {
      // Some nulls are the struct's, and hide a value.
      const present = values.map((value) => value !== null || !noise?.chance(0.5));
      const hidden = values.find((value) => value !== null) ?? null;
      const inner = values.map((value, row) => (present[row] ? value : hidden));
      return [
        {
          length: values.length,
          nulls: present.filter((is) => !is).length,
          buffers: [bitmap(present, noise)],
        },
        encodeArray({ type: BOOLEAN, values: present }),
        ...arraysOf({ type, values: inner, layout, fields: fields.slice(1) }, position),
      ];
    }
    if (layout === 'run-end') return runEndArrays({ type, values }, noise);
    if (layout !== 'dictionary') return [encodeArray({ type, values, layout }, noise)];
    const { entries, indices } = dictionaryOf(values);
    messages.push(dictionaryMessage(position, encodeArray({ type, values: entries }, noise)));
    return [encodeArray({ type: INT32, values: indices }, noise)];
  }

  for (let start = 0, batch = 0; start < rowCount(table); batch++) {
    const end = Math.min(start + sizes[batch % sizes.length]!, rowCount(table));
    const arrays = Object.values(table).flatMap((column, position) =>
      arraysOf({ ...column, values: column.values.slice(start, end) }, position),
    );
    messages.push(batchMessage(end - start, arrays));
    start = end;
  }
  return Buffer.concat([...messages, END_OF_STREAM]);
}

/** A column in a layout that takes one array. */
export function encodeArray({ type, values, layout }: Column, noise?: Random): ArrayData {
  const { length } = values;
  const nulls = values.filter((value) => value === null).length;
  if (type.kind === 'null') return { length, nulls, buffers: [] };

  const validity =
    nulls === 0
      ? new Uint8Array()
      : bitmap(
          values.map((value) => value !== null),
          noise,
        );
  const array = (...buffers: Uint8Array[]): ArrayData => ({ length, nulls, buffers: [validity, ...buffers] });
  if (type.kind === 'boolean') return array(bitmap(values, noise));
  if (type.kind !== 'string' && type.kind !== 'binary') return array(fixedWidth(type, values, noise));

  const texts = values.map((value) => (value === null ? null : Buffer.from(value as string)));
  return layout === 'view'
    ? { ...array(...views(texts, noise)), dataBuffers: 2 }
    : array(...offsetsAndData(texts, layout, noise));
}

function blank(length: number, noise: Random | undefined): Buffer {
  return noise ? Buffer.from(noise.bytes(length)) : Buffer.alloc(length);
}

function bitmap(bits: readonly Value[], noise: Random | undefined): Uint8Array {
  const bytes = blank(Math.ceil(bits.length / 8), noise);
  bits.forEach((bit, row) => {
    if (bit === true) bytes[row >> 3]! |= 1 << (row & 7);
    if (bit === false) bytes[row >> 3]! &= ~(1 << (row & 7));
  });
  return bytes;
}

function fixedWidth(type: DataType, values: readonly Value[], noise: Random | undefined): Uint8Array {
  const width = byteWidth(type)!;
  const bytes = blank(values.length * width, noise);
  values.forEach((value, row) => {
    const at = row * width;
    if (value instanceof Uint8Array) bytes.set(value, at);
    else if (typeof value === 'bigint') writeInteger(bytes, at, width, value);
    else if (type.kind === 'float' && typeof value === 'number') writeFloat(bytes, at, width, value, noise);
    else if (value !== null) throw new Error(`${showValue(value)} is no value of a ${type.kind} column.`);
  });
  return bytes;
}

function writeInteger(bytes: Buffer, at: number, width: number, value: bigint): void {
  const step = Math.min(width, 4);
  for (let byte = 0; byte < width; byte += step) {
    bytes.writeUIntLE(Number(BigInt.asUintN(step * 8, value >> BigInt(byte * 8))), at + byte, step);
  }
}

function writeFloat(bytes: Buffer, at: number, width: number, value: number, noise?: Random): void {
  if (width === 2) bytes.writeUInt16LE(float64ToUint16(value), at);
  else if (width === 4) bytes.writeFloatLE(value, at);
  else bytes.writeDoubleLE(value, at);
  if (noise && Number.isNaN(value)) {
    bytes[at] = noise.below(256);
    bytes[at + width - 1]! ^= noise.below(2) << 7;
  }
}

function offsetsAndData(texts: (Buffer | null)[], layout: Layout | undefined, noise?: Random): Uint8Array[] {
  const filler = (): Buffer => Buffer.from('?'.repeat(noise?.below(5) ?? 0));
  const parts = [filler(), ...texts.map((text) => text ?? filler())];
  const width = layout === 'large' ? 8 : 4;
  const offsets = Buffer.alloc(parts.length * width);
  let end = 0;
  parts.forEach((part, index) => {
    end += part.length;
    offsets.writeInt32LE(end, index * width);
  });
  return [offsets, Buffer.concat(parts)];
}

/** Long values alternate between two data buffers. */
function views(texts: (Buffer | null)[], noise: Random | undefined): Uint8Array[] {
  const slots = blank(texts.length * 16, noise);
  const data: Buffer[][] = [[], []];
  const ends = [0, 0];
  texts.forEach((text, row) => {
    if (text === null) return;
    const slot = slots.subarray(row * 16, row * 16 + 16).fill(0);
    slot.writeInt32LE(text.length);
    text.copy(slot, 4);
    if (text.length <= 12) return;
    const buffer = row % 2;
    slot.writeInt32LE(buffer, 8);
    slot.writeInt32LE(ends[buffer]!, 12);
    data[buffer]!.push(text);
    ends[buffer]! += text.length;
  });
  return [slots, ...data.map((parts) => Buffer.concat(parts))];
}

function dictionaryOf(values: readonly Value[]): { entries: Value[]; indices: Value[] } {
  const entries: Value[] = [];
  const positions = new Map<string, bigint>();
  const indices = values.map((value) => {
    if (value === null) return null;
    const text = showValue(value);
    if (!positions.has(text)) positions.set(text, BigInt(entries.push(value) - 1));
    return positions.get(text)!;
  });
  return { entries, indices };
}

function runEndArrays({ type, values }: Column, noise: Random | undefined): ArrayData[] {
  const texts = values.map(showValue);
  const lastRows = [...texts.keys()].filter((row) => texts[row] !== texts[row + 1]);
  return [
    { length: values.length, nulls: 0, buffers: [] },
    encodeArray({ type: INT32, values: lastRows.map((row) => BigInt(row + 1)) }),
    encodeArray({ type, values: lastRows.map((row) => values[row] as Value) }, noise),
  ];
}
