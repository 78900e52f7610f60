import { isUtf8 } from 'node:buffer';
import { ChunkBuffer } from '../arrow/write/chunks.ts';
import { byteWidth, type DataType } from '../core/types.ts';
import type { ResultColumn } from '../core/vectors.ts';
import { type Dialect, JSON_DIALECT, writeString } from './dialects.ts';
import { writeAscii, writeByte, writeDecimal, writeFloat } from './numbers.ts';
import { bitAt, floatReader, integerReader, offsetsOf, type Reader } from './readers.ts';
import { FRACTION_DIGITS, splitDays, writeDate, writeTime, writeTimestamp } from './temporal.ts';

/** Writes one row's value of one column as text. */
export type CellWriter = (out: ChunkBuffer, row: number) => void;

const LETTER_Z = 0x5a;

export function cellWriter(type: DataType, column: ResultColumn, dialect: Dialect): CellWriter {
  const write = valueWriter(type, column, dialect);
  if (column.nullCount === 0 || type.kind === 'null') return write;
  const { validity } = column;
  return (out, row) => (bitAt(validity, row) ? write(out, row) : writeAscii(out, dialect.null));
}

function valueWriter(type: DataType, column: ResultColumn, dialect: Dialect): CellWriter {
  const { values } = column;
  const integers = (signed = true): Reader<number | bigint> =>
    integerReader(values, byteWidth(type)!, signed);
  switch (type.kind) {
    case 'null':
      return (out) => writeAscii(out, dialect.null);
    case 'boolean':
      return (out, row) => writeAscii(out, bitAt(values, row) ? 'true' : 'false');
    case 'integer':
      return decimalWriter(integers(type.signed), 0);
    case 'decimal':
      return decimalWriter(integers(), type.scale);
    case 'duration':
      return decimalWriter(integers(), FRACTION_DIGITS[type.unit]);
    case 'float':
      return floatWriter(floatReader(values, type.bits), dialect);
    case 'string':
      return stringWriter(column, dialect);
    case 'binary': {
      const offsets = offsetsOf(values);
      return binaryWriter(column.data!, (row) => offsets[row]!, dialect);
    }
    case 'fixedBinary':
      return binaryWriter(values, (row) => row * type.bytes, dialect);
    case 'date': {
      const read = integers();
      const days = type.unit === 'day' ? read : (row: number): number => splitDays(read(row), 'ms')[0];
      return asText(dialect, (out, row) => writeDate(out, Number(days(row))));
    }
    case 'time': {
      const read = integers();
      return asText(dialect, (out, row) => writeTime(out, Number(read(row)), type.unit));
    }
    case 'timestamp': {
      const read = integers();
      return asText(dialect, (out, row) => {
        writeTimestamp(out, read(row), type.unit);
        if (type.zone) writeByte(out, LETTER_Z);
      });
    }
    case 'list': {
      const write = listWriter(type.item, column);
      return dialect === JSON_DIALECT ? write : asText(dialect, write);
    }
    case 'interval':
      throw new TypeError('An interval is never the type of a result.');
  }
}

function decimalWriter(read: Reader<number | bigint>, scale: number): CellWriter {
  return (out, row) => writeDecimal(out, read(row), scale);
}

function floatWriter(read: Reader<number>, dialect: Dialect): CellWriter {
  return (out, row) => {
    const value = read(row);
    if (Number.isFinite(value)) writeFloat(out, value);
    else writeAscii(out, dialect.nonFinite(value));
  };
}

function stringWriter(column: ResultColumn, dialect: Dialect): CellWriter {
  const offsets = offsetsOf(column.values);
  const data = asBuffer(column.data!);
  const wellFormed = isUtf8(data);
  const splitsCharacter = (at: number): boolean => at < data.length && (data[at]! & 0xc0) === 0x80;
  return (out, row) => {
    const start = offsets[row]!;
    const end = offsets[row + 1]!;
    if (wellFormed && !splitsCharacter(start) && !splitsCharacter(end)) dialect.text(out, data, start, end);
    else writeString(out, data.toString('utf8', start, end), dialect);
  };
}

function binaryWriter(bytes: Uint8Array, startOf: Reader<number>, dialect: Dialect): CellWriter {
  const data = asBuffer(bytes);
  return (out, row) =>
    writeString(out, dialect.binary(data.subarray(startOf(row), startOf(row + 1))), dialect);
}

/** A JSON array, in every format. */
function listWriter(itemType: DataType, column: ResultColumn): CellWriter {
  const offsets = offsetsOf(column.values);
  const writeItem = cellWriter(itemType, column.items!, JSON_DIALECT);
  return (out, row) => {
    writeAscii(out, '[');
    for (let item = offsets[row]!; item < offsets[row + 1]!; item++) {
      if (item > offsets[row]!) writeAscii(out, ',');
      writeItem(out, item);
    }
    writeAscii(out, ']');
  };
}

/** Quotes what `write` writes as the dialect quotes a string. */
function asText(dialect: Dialect, write: CellWriter): CellWriter {
  const scratch = new ChunkBuffer();
  return (out, row) => {
    scratch.length = 0;
    write(scratch, row);
    dialect.text(out, scratch.bytes, 0, scratch.length);
  };
}

function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
