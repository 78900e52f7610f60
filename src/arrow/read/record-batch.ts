import { SwissaggError } from '../../core/errors.ts';
import { malformed, malformedColumn } from '../../core/malformed.ts';
import { byteWidth } from '../../core/types.ts';
import { type ColumnLayout, VIEW_BYTES } from '../../core/vectors.ts';
import { type FlatTable, type FlatVector, tooFewBuffers } from './flatbuffer.ts';
import type { Column, Place } from './schema.ts';

/** Where a buffer lies. It is updated when the buffer is moved or decompressed. */
export interface Extent {
  position: number;
  length: number;
}

/** One column of one batch. */
export interface ColumnBuffers {
  readonly column: Column;
  readonly layout: ColumnLayout;
  readonly rows: number;
  /** The bitmaps that have nulls, of the column and of the structs around it. */
  readonly validity: readonly Extent[];
  readonly values: Extent;
  /** The bytes of strings: one buffer for offsets, any number for views. */
  readonly data: readonly Extent[];
  readonly runs?: { readonly ends: ColumnBuffers; readonly values: ColumnBuffers };
}

const CODECS = ['lz4', 'zstd'] as const;
export type Codec = (typeof CODECS)[number];

/** The part of a batch that is read. */
export interface Selection {
  readonly rows: number;
  readonly codec: Codec | undefined;
  readonly columns: readonly ColumnBuffers[];
  /** Every buffer of those columns. */
  readonly extents: readonly Extent[];
}

/** A `RecordBatch` of Message.fbs. Only what is selected gets looked at. */
export class BatchHeader {
  readonly rows: number;
  private readonly table: FlatTable;
  private readonly nodes: FlatVector;
  private readonly buffers: FlatVector;
  private readonly bodyBytes: number;
  private readonly unionsHaveValidity: boolean;
  private readonly extents: Extent[] = [];
  /** How many data buffers precede each column of views. */
  private readonly variadicTotals = [0];

  constructor(table: FlatTable, bodyBytes: number, unionsHaveValidity: boolean) {
    this.table = table;
    this.rows = table.int64(0);
    this.nodes = table.vector(1, 16);
    this.buffers = table.vector(2, 16);
    this.bodyBytes = bodyBytes;
    this.unionsHaveValidity = unionsHaveValidity;
    if (this.rows < 0 || (this.nodes.length > 0 && this.nodes.int64(0) !== this.rows)) {
      throw malformed(`A batch claims ${this.rows} rows, which its columns do not have`);
    }
  }

  /** With a buffer missing anywhere, those after it would be taken for another column's. */
  checkReaches(end: Place): void {
    if (this.nodes.length < end.nodes || this.buffers.length < this.firstBuffer(end)) throw tooFewBuffers();
  }

  /** Each column comes last in its line, after the structs around it. */
  select(lines: readonly (readonly Column[])[]): Selection {
    const columns = this.rows === 0 ? [] : lines.map((line) => this.locateNested(line));
    return { rows: this.rows, codec: this.codec(), columns, extents: this.extents };
  }

  private codec(): Codec | undefined {
    const compression = this.table.table(3);
    if (compression === undefined) return undefined;
    const codec = CODECS[compression.uint8(0)];
    if (codec !== undefined && compression.uint8(1) === 0) return codec;
    throw new SwissaggError(
      'unsupported_arrow',
      'The input has an unknown compression. Use LZ4, ZSTD or none.',
    );
  }

  private locateNested(line: readonly Column[]): ColumnBuffers {
    const validity: Extent[] = [];
    for (const column of line) {
      const rows = this.nodes.int64(column.place.nodes);
      if (column === line[0] ? rows !== this.rows : rows < this.rows) {
        throw malformedColumn(column.name, `has ${rows} rows in a batch of ${this.rows}`);
      }
      if (column.children) this.addValidity(column, validity);
    }
    return this.locate(line.at(-1)!, this.rows, validity);
  }

  private locate(column: Column, rows: number, validity: Extent[]): ColumnBuffers {
    const layout = column.layout!;
    if (column.runs) {
      const count = this.nodes.int64(column.runs.ends.place.nodes);
      if (count < 1 || this.nodes.int64(column.runs.values.place.nodes) < count) {
        throw malformedColumn(column.name, 'has too few runs');
      }
      const ends = this.locate(column.runs.ends, count, []);
      if (ends.validity.length > 0) throw malformedColumn(column.name, 'has a null among its run ends');
      const runs = { ends, values: this.locate(column.runs.values, count, []) };
      return { column, layout, rows, validity, values: NOTHING, data: [], runs };
    }
    if (layout.type.kind === 'null' && !layout.indices) {
      return { column, layout, rows, validity, values: NOTHING, data: [] };
    }
    this.addValidity(column, validity);
    const first = this.firstBuffer(column.place);
    const values = this.extent(column, first + 1);
    return { column, layout, rows, validity, values, data: this.dataBuffers(column, first + 2) };
  }

  private addValidity(column: Column, validity: Extent[]): void {
    const nulls = this.nodes.int64(column.place.nodes, 8);
    if (nulls < 0 || nulls > this.nodes.int64(column.place.nodes)) {
      throw malformedColumn(column.name, `claims ${nulls} nulls`);
    }
    if (nulls > 0) validity.push(this.extent(column, this.firstBuffer(column.place)));
  }

  private dataBuffers(column: Column, first: number): Extent[] {
    if (offsetBytes(column.layout!) > 0) return [this.extent(column, first)];
    if (!hasViews(column.layout!)) return [];
    const { views } = column.place;
    const length = this.variadicBefore(views + 1) - this.variadicBefore(views);
    const data = Array.from({ length }, (_, i) => this.extent(column, first + i));
    if (totalLength(data) > this.bodyBytes) throw malformedColumn(column.name, 'has buffers that overlap');
    return data;
  }

  private firstBuffer(place: Place): number {
    return place.buffers + this.variadicBefore(place.views) + (this.unionsHaveValidity ? place.unions : 0);
  }

  private variadicBefore(views: number): number {
    const totals = this.variadicTotals;
    while (totals.length <= views) {
      const count = this.table.vector(4, 8).int64(totals.length - 1);
      if (count < 0 || count > this.buffers.length) throw malformed(`A batch claims ${count} data buffers`);
      totals.push(totals.at(-1)! + count);
    }
    return totals[views]!;
  }

  private extent(column: Column, index: number): Extent {
    const length = this.buffers.int64(index, 8);
    const position = length === 0 ? 0 : this.buffers.int64(index);
    if (position < 0 || length < 0 || position + length > this.bodyBytes) {
      throw malformedColumn(column.name, 'has a buffer outside its batch');
    }
    const extent = { position, length };
    this.extents.push(extent);
    return extent;
  }
}

const NOTHING: Extent = { position: 0, length: 0 };

export function totalLength(extents: readonly Extent[]): number {
  let total = 0;
  for (const extent of extents) total += extent.length;
  return total;
}

export function hasViews(layout: ColumnLayout): boolean {
  return layout.strings === 'views' && !layout.indices;
}

/** The size of one offset, or 0 if the column has none. */
export function offsetBytes({ type, strings, indices }: ColumnLayout): number {
  if (indices || strings === 'views' || (type.kind !== 'string' && type.kind !== 'binary')) return 0;
  return strings === 'offsets64' ? 8 : 4;
}

/** What each row takes in the values buffer: an eighth of a byte for booleans. */
export function rowBytes(layout: ColumnLayout): number {
  if (layout.indices) return layout.indices.bits / 8;
  if (layout.type.kind === 'boolean') return 1 / 8;
  return hasViews(layout) ? VIEW_BYTES : (byteWidth(layout.type) ?? offsetBytes(layout));
}

export function valuesBytes(layout: ColumnLayout, rows: number): number {
  return Math.ceil(rows * rowBytes(layout)) + offsetBytes(layout);
}

/** Call it once the buffers are uncompressed. */
export function checkLengths({ column, layout, rows, validity, values, runs }: ColumnBuffers): void {
  const need = (what: string, { length }: Extent, bytes: number): void => {
    if (length >= bytes) return;
    throw malformedColumn(column.name, `needs ${bytes} bytes of ${what} for ${rows} rows, and has ${length}`);
  };
  for (const bitmap of validity) need('validity', bitmap, Math.ceil(rows / 8));
  if (runs === undefined) need('values', values, valuesBytes(layout, rows));
  else {
    checkLengths(runs.ends);
    checkLengths(runs.values);
  }
}
