import * as duckdb from '@duckdb/node-api';
import bindings from '@duckdb/node-bindings';
import { byteWidth, type DataType } from '../../src/core/types.ts';
import { encodeArray } from '../../test/support/encode.ts';
import {
  type ArrayData,
  batchMessage,
  dictionaryMessage,
  END_OF_STREAM,
  type FieldSpec,
  schemaMessage,
} from '../../test/support/messages.ts';
import { decimal, TYPES } from '../../test/support/table.ts';

const BATCH_ROWS = 65_536;

interface ExportedColumn extends Omit<FieldSpec, 'name'> {
  /** SQL whose values DuckDB lays out as Arrow does. */
  readonly expression: string;
  readonly entries?: readonly string[];
}

/** A query's rows as the messages of an Arrow IPC stream. */
export async function* exportArrow(
  connection: duckdb.DuckDBConnection,
  sql: string,
  asViews = false,
): AsyncIterable<Uint8Array> {
  const statement = await connection.prepare(sql);
  const columns = Array.from({ length: statement.columnCount }, (_, position) => ({
    name: statement.columnName(position),
    ...exported(`#${position + 1}`, statement.columnType(position), asViews),
  }));
  statement.destroySync();

  yield schemaMessage(columns);
  for (const [id, { entries }] of columns.entries()) {
    if (entries) yield dictionaryMessage(id, encodeArray({ type: TYPES.string, values: entries }));
  }
  const result = await connection.stream(
    `SELECT ${columns.map(({ expression }) => expression)} FROM (${sql})`,
  );
  for (let chunks = await nextBatch(result); chunks.length > 0; chunks = await nextBatch(result)) {
    const arrays = columns.map(({ type, entries, layout }, position) =>
      toArray(entries ? TYPES.int32 : type, layout === 'view', chunks, position),
    );
    yield batchMessage(arrays[0]!.length, arrays);
  }
  result.closeSync();
  yield END_OF_STREAM;
}

const SAME_LAYOUT: Readonly<Record<string, DataType>> = {
  TINYINT: TYPES.int8,
  SMALLINT: TYPES.int16,
  INTEGER: TYPES.int32,
  BIGINT: TYPES.int64,
  HUGEINT: decimal(38, 0),
  FLOAT: TYPES.float32,
  DOUBLE: TYPES.float64,
  VARCHAR: TYPES.string,
  UUID: TYPES.uuid,
  DATE: TYPES.date32,
  TIMESTAMP: TYPES.timestampUs,
  'TIMESTAMP WITH TIME ZONE': TYPES.timestampUtc,
};

/** Lists and booleans occur only in answers, where a fingerprint reads them as sums and as integers. */
function exported(column: string, type: duckdb.DuckDBType, asViews: boolean): ExportedColumn {
  if (type instanceof duckdb.DuckDBEnumType) {
    const expression = `enum_code(${column})::INTEGER`;
    return { expression, type: TYPES.string, layout: 'dictionary', entries: type.values };
  }
  if (type instanceof duckdb.DuckDBDecimalType) {
    return { expression: `${column}::DECIMAL(38, ${type.scale})`, type: decimal(type.width, type.scale) };
  }
  if (type instanceof duckdb.DuckDBListType) {
    return { expression: `list_sum(${column})::DOUBLE`, type: TYPES.float64 };
  }
  if (type instanceof duckdb.DuckDBBooleanType) return { expression: `${column}::TINYINT`, type: TYPES.int8 };
  const same = SAME_LAYOUT[String(type)];
  if (!same) throw new Error(`The benchmark cannot export DuckDB's type ${type}.`);
  return { expression: column, type: same, layout: asViews && same.kind === 'string' ? 'view' : undefined };
}

async function nextBatch(result: duckdb.DuckDBResult): Promise<duckdb.DuckDBDataChunk[]> {
  const chunks: duckdb.DuckDBDataChunk[] = [];
  for (let rows = 0; rows < BATCH_ROWS; ) {
    const chunk = await result.fetchChunk();
    if (!chunk?.rowCount) break;
    chunks.push(chunk);
    rows += chunk.rowCount;
  }
  return chunks;
}

function toArray(
  type: DataType,
  asViews: boolean,
  chunks: readonly duckdb.DuckDBDataChunk[],
  position: number,
): ArrayData {
  const width = byteWidth(type) ?? STRING_SLOT_BYTES;
  const length = chunks.reduce((sum, { rowCount }) => sum + rowCount, 0);
  const validity = new Uint8Array(Math.ceil(length / 8)).fill(0xff);
  const slots = new Uint8Array(length * width);
  let nulls = 0;
  let start = 0;
  for (const { chunk, rowCount } of chunks) {
    const vector = bindings.data_chunk_get_vector(chunk, position);
    slots.set(bindings.vector_get_data(vector, rowCount * width), start * width);
    const mask = bindings.vector_get_validity(vector, Math.ceil(rowCount / 64) * 8);
    for (let row = 0; mask && row < rowCount; row++) {
      if (mask[row >> 3]! & (1 << (row & 7))) continue;
      const at = start + row;
      validity[at >> 3]! &= ~(1 << (at & 7));
      slots.fill(0, at * width, (at + 1) * width);
      nulls++;
    }
    start += rowCount;
  }
  const bitmap = nulls > 0 ? validity : new Uint8Array();
  if (asViews) return { length, nulls, buffers: [bitmap, ...viewsAndData(slots)], dataBuffers: 1 };
  return {
    length,
    nulls,
    buffers: [bitmap, ...(type.kind === 'string' ? offsetsAndData(slots, length) : [slots])],
  };
}

/** DuckDB keeps a string as its length, then its bytes if they fit, or else a prefix and a pointer. */
const STRING_SLOT_BYTES = 16;
const INLINE_BYTES = 12;

function offsetsAndData(slots: Uint8Array<ArrayBuffer>, rows: number): Uint8Array[] {
  const words = new Uint32Array(slots.buffer);
  const offsets = new Int32Array(rows + 1);
  for (let row = 0; row < rows; row++) offsets[row + 1] = offsets[row]! + words[row * 4]!;

  const data = new Uint8Array(offsets[rows]!);
  for (let row = 0; row < rows; row++) {
    const [slot, start, length] = [row * STRING_SLOT_BYTES, offsets[row]!, words[row * 4]!];
    if (length > INLINE_BYTES)
      data.set(bindings.get_data_from_pointer(slots.buffer, slot + 8, length), start);
    else for (let byte = 0; byte < length; byte++) data[start + byte] = slots[slot + 4 + byte]!;
  }
  return [new Uint8Array(offsets.buffer), data];
}

/** A view differs from DuckDB's slot only in its pointer, which becomes a buffer's number and an offset. */
function viewsAndData(slots: Uint8Array<ArrayBuffer>): Uint8Array[] {
  const words = new Uint32Array(slots.buffer);
  const strings: Uint8Array[] = [];
  for (let at = 0, offset = 0; at < words.length; at += 4) {
    const length = words[at]!;
    if (length <= INLINE_BYTES) continue;
    strings.push(bindings.get_data_from_pointer(slots.buffer, 4 * at + 8, length));
    words.set([0, offset], at + 2);
    offset += length;
  }
  return [slots, Buffer.concat(strings)];
}
