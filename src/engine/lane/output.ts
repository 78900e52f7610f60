import type { DataType } from '../../core/types.ts';
import { OutputColumn, resizeColumn, valueWidth } from '../../kernel/output/columns.ts';
import { OutputBatch } from '../../kernel/output/rows.ts';
import type { Lease } from '../../memory/lease.ts';
import type { Limits } from '../limits.ts';
import { freeBatch, packBatch, type WrittenBatch, type WrittenVector } from '../written.ts';

type Column = ReturnType<typeof OutputColumn.view>;

/** Rows between two looks at a batch's size. */
export const BLOCK_ROWS = 1024;
const GUESSED_STRING_BYTES = 16;

/** Gives kernels a batch to append to, and collects the batches that they fill. */
export class OutputWriter {
  /** What `frame.output` must be. */
  readonly address: number;
  /** What the next batch to be sealed is tagged with. */
  bucket: number | undefined;
  private readonly lease: Lease;
  private readonly types: readonly DataType[];
  private readonly limits: Limits;
  private readonly header: ReturnType<typeof OutputBatch.view>;
  private readonly columns: readonly Column[];
  private readonly bytesPerRow: number[];
  private readonly written: WrittenBatch[] = [];
  private capacity = 0;

  constructor(lease: Lease, types: readonly DataType[], limits: Limits) {
    this.lease = lease;
    this.types = types;
    this.limits = limits;
    // The second half is for the items of lists.
    this.address = lease.allocateZeroed(OutputBatch.bytes + 2 * types.length * OutputColumn.bytes);
    this.header = OutputBatch.view(lease.arena, this.address);
    this.columns = Array.from({ length: 2 * types.length }, (_, i) =>
      OutputColumn.view(lease.arena, this.address + OutputBatch.bytes + i * OutputColumn.bytes),
    );
    this.bytesPerRow = types.map(() => GUESSED_STRING_BYTES);
  }

  /** Has `emit` append a row, or none, for each of `count` items. About `expected` are to come in all. */
  write(count: number, expected: number, emit: (from: number, to: number) => void): void {
    for (let at = 0; at < count; ) {
      const isLarge = this.columns.reduce((bytes, { used }) => bytes + used, 0) >= this.limits.batchBytes;
      if (this.header.rows === this.capacity || isLarge) {
        this.seal();
        this.open(Math.max(count, expected) - at);
      }
      const to = Math.min(count, at + BLOCK_ROWS, at + this.capacity - this.header.rows);
      emit(at, to);
      at = to;
    }
  }

  finish(): WrittenBatch[] {
    this.seal();
    this.lease.free(this.address);
    return this.written;
  }

  private open(expected: number): void {
    const { types, limits } = this;
    const fixedBytes = types.reduce((bytes, type) => bytes + valueWidth(type), 1);
    this.capacity = Math.ceil(Math.min(expected, limits.batchRows, limits.batchBytes / fixedBytes));
    for (const [i, type] of types.entries()) {
      const column = this.columns[i]!;
      this.openColumn(column, type, this.capacity, this.bytesPerRow[i]! * this.capacity);
      if (type.kind !== 'list') continue;
      const items = this.columns[types.length + i]!;
      this.openColumn(items, type.item, this.capacity, 0);
      column.data = items.address;
      column.room = this.capacity;
    }
  }

  private openColumn(column: Column, type: DataType, rows: number, dataBytes: number): void {
    column.width = valueWidth(type);
    resizeColumn(this.lease, column, 0, rows);
    if (type.kind !== 'string' && type.kind !== 'binary') return;
    column.data = this.lease.allocate(Math.ceil(Math.min(dataBytes, this.limits.batchBytes)));
    column.room = this.lease.capacityOf(column.data);
  }

  /** Ends the batch. */
  seal(): void {
    if (this.capacity === 0) return;
    const { rows } = this.header;
    const vectors = this.types.map((type, i) => this.sealColumn(this.columns[i]!, type, rows));
    const batch = {
      rows,
      vectors,
      checksum: this.lease.arena.view.getBigUint64(this.address, true),
      bucket: this.bucket,
    };
    for (const [i, { data }] of batch.vectors.entries()) {
      if (data && rows > 0) this.bytesPerRow[i] = (1.1 * data.length) / rows;
    }
    if (rows === 0) freeBatch(this.lease, this.types, batch);
    else this.written.push(this.bucket === undefined ? batch : packBatch(this.lease, this.types, batch));
    this.lease.arena.clear(this.address, OutputBatch.bytes + this.columns.length * OutputColumn.bytes);
    this.capacity = 0;
  }

  private sealColumn(column: Column, type: DataType, length: number): WrittenVector {
    const { validity, values, nullCount, data, used } = column;
    const { bytes } = this.lease.arena;
    for (const bitmap of type.kind === 'boolean' ? [validity, values] : [validity]) {
      bytes[bitmap + (length >>> 3)]! &= (1 << (length & 7)) - 1;
    }
    if (nullCount === 0) this.lease.free(validity);
    const vector = { length, nullCount, validity: nullCount === 0 ? 0 : validity, values };
    if (type.kind !== 'list')
      return data === 0 ? vector : { ...vector, data: { address: data, length: used } };
    return { ...vector, items: this.sealColumn(OutputColumn.view(this.lease.arena, data), type.item, used) };
  }
}
