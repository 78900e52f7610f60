import type { Change, Piece, Shelf, Snapshot } from '../engine/live/shelf.ts';
import type { Chunks } from './chunks.ts';
import type { AggregationRecord, Disk, Tables } from './disk.ts';
import { findReceipt, putReceipt } from './receipts.ts';

/** One named aggregation's part of a data directory. */
export class DiskShelf implements Shelf {
  readonly record: AggregationRecord;
  private readonly name: string;
  private readonly disk: Disk;
  private readonly chunks: Chunks;

  constructor(disk: Disk, chunks: Chunks, name: string, record: AggregationRecord) {
    this.disk = disk;
    this.chunks = chunks;
    this.name = name;
    this.record = record;
  }

  pieces(): Piece[] {
    const { id } = this.record;
    return [
      ...this.disk.tables.pieces.getRange({ start: [id], end: [id, Infinity] }).map(({ value }) => value),
    ];
  }

  stage(chunks: Iterable<Uint8Array>): Promise<number> {
    return this.chunks.stage(chunks);
  }

  commit({ added, removed = [], input, receipts = new Map() }: Change): Promise<void> {
    const { name, record } = this;
    return this.disk.write((tables) => {
      for (const piece of added) {
        this.chunks.adopt(tables, piece.id);
        tables.pieces.put([record.id, piece.id], piece);
      }
      this.loosen(tables, removed);
      if (input !== undefined) tables.aggregations.put(name, { ...record, input });
      for (const [key, fingerprint] of receipts) putReceipt(tables, record.id, key, fingerprint);
    });
  }

  discard(ids: readonly number[]): void {
    this.chunks.discard(ids);
  }

  snapshot(): Snapshot {
    return this.chunks.snapshot();
  }

  receipt(key: string): string | undefined {
    return findReceipt(this.disk.tables, this.record.id, key);
  }

  /** Removes the aggregation. Its receipts are left to expire. */
  async destroy(): Promise<void> {
    const pieces = this.pieces();
    await this.disk.write((tables) => {
      tables.aggregations.remove(this.name);
      this.loosen(tables, pieces);
    });
    this.discard(pieces.map(({ id }) => id));
  }

  private loosen(tables: Tables, pieces: readonly Piece[]): void {
    for (const { id } of pieces) {
      tables.pieces.remove([this.record.id, id]);
      tables.loose.put(id, true);
    }
  }
}
