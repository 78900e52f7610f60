import { SwissaggError } from '../core/errors.ts';
import type { Snapshot } from '../engine/live/shelf.ts';
import type { Disk, Tables } from './disk.ts';

/** A transaction keeps what it writes in memory, so a large piece takes several. */
const TRANSACTION_BYTES = 2 * 2 ** 20;
const SWEPT_AT_ONCE = 1024;

type Unwritten = [position: number, chunk: Uint8Array][];

/** The bytes of all pieces. Those that belong to no aggregation are marked, so that a crash leaks none. */
export class Chunks {
  private readonly disk: Disk;
  private readonly onError: (error: unknown) => void;
  /** The last chunks of staged pieces, which go out with the commit. A small piece has no others. */
  private readonly staged = new Map<number, Unwritten>();
  private readonly unwanted: Set<number>;
  private readonly snapshots = new Set<Snapshot>();
  private sweeping: Promise<void> | undefined;
  private lastId: number;

  constructor(disk: Disk, onError: (error: unknown) => void) {
    const { chunks, loose } = disk.tables;
    const [[lastWritten] = [0]] = chunks.getKeys({ reverse: true, limit: 1 });
    this.disk = disk;
    this.onError = onError;
    this.unwanted = new Set(loose.getKeys());
    this.lastId = [...this.unwanted].reduce((a, b) => Math.max(a, b), lastWritten);
    this.discard([]);
  }

  async stage(chunks: Iterable<Uint8Array>): Promise<number> {
    const id = ++this.lastId;
    const unwritten: Unwritten = [];
    let [position, bytes] = [0, 0];
    try {
      for (const chunk of chunks) {
        if (bytes >= TRANSACTION_BYTES) {
          await this.disk.write((tables) => {
            tables.loose.put(id, true);
            put(tables, id, unwritten.splice(0));
          });
          bytes = 0;
        }
        unwritten.push([position++, chunk]);
        bytes += chunk.length;
      }
    } catch (error) {
      this.discard([id]);
      throw error;
    }
    this.staged.set(id, unwritten);
    return id;
  }

  /** Within the write that gives a staged piece to an aggregation. */
  adopt(tables: Tables, id: number): void {
    const unwritten = this.staged.get(id)!;
    this.staged.delete(id);
    if (unwritten[0]![0] > 0) tables.loose.remove(id);
    put(tables, id, unwritten);
  }

  /** Each must be marked as loose, if it has any chunks on disk. */
  discard(ids: readonly number[]): void {
    for (const id of ids) {
      this.staged.delete(id);
      if (this.disk.tables.loose.doesExist(id)) this.unwanted.add(id);
    }
    if (this.unwanted.size === 0) return;
    this.sweeping ??= this.sweep().catch(this.onError);
  }

  snapshot(): Snapshot {
    const transaction = this.disk.beginReading();
    const { chunks } = this.disk.tables;
    const { snapshots } = this;
    const snapshot: Snapshot = {
      *read({ id, bytes }): Iterable<Uint8Array> {
        for (let [position, done] = [0, 0]; done < bytes; position++) {
          if (!snapshots.has(snapshot)) throw new SwissaggError('unavailable', 'The store has been closed.');
          const chunk = chunks.get([id, position], { transaction });
          if (chunk === undefined) {
            throw new SwissaggError(
              'storage_failed',
              'The data directory is damaged. Restore it from a backup.',
            );
          }
          done += chunk.length;
          yield chunk;
        }
      },
      close(): void {
        if (snapshots.delete(snapshot)) transaction.done();
      },
    };
    snapshots.add(snapshot);
    return snapshot;
  }

  /** A transaction must not outlive its database. */
  closeSnapshots(): void {
    for (const snapshot of this.snapshots) snapshot.close();
  }

  /** Waits until what was discarded is gone. */
  async settle(): Promise<void> {
    await this.sweeping;
  }

  private async sweep(): Promise<void> {
    try {
      while (this.unwanted.size > 0) await this.sweepSome();
    } finally {
      this.sweeping = undefined;
    }
  }

  private async sweepSome(): Promise<void> {
    const keys: [number, number][] = [];
    const emptied: number[] = [];
    for (const id of this.unwanted) {
      keys.push(...this.disk.tables.chunks.getKeys({ start: [id], end: [id + 1], limit: SWEPT_AT_ONCE }));
      if (keys.length >= SWEPT_AT_ONCE) break;
      emptied.push(id);
    }
    await this.disk.write(({ chunks, loose }) => {
      for (const key of keys) chunks.remove(key);
      for (const id of emptied) loose.remove(id);
    });
    for (const id of emptied) this.unwanted.delete(id);
  }
}

function put({ chunks }: Tables, id: number, unwritten: Unwritten): void {
  for (const [position, chunk] of unwritten) chunks.put([id, position], chunk);
}
