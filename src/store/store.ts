import { randomUUID } from 'node:crypto';
import { checkName, type Definition, type Description, NAME, notFound } from '../core/aggregations.ts';
import { SwissaggError } from '../core/errors.ts';
import type { Engine } from '../engine/api.ts';
import { declaredInput } from '../engine/live/definition.ts';
import { Ledger } from '../engine/live/ledger.ts';
import { Turns } from '../engine/live/turns.ts';
import { Chunks } from './chunks.ts';
import { Disk } from './disk.ts';
import { DiskShelf } from './disk-shelf.ts';
import { expireReceipts } from './receipts.ts';

const EXPIRY_MILLISECONDS = 3_600_000;

/** The named aggregations of a data directory. One is read only when it is first used. */
export class Store {
  private readonly engine: Engine;
  private readonly disk: Disk;
  private readonly chunks: Chunks;
  private readonly onError: (error: unknown) => void;
  private readonly ledgers = new Map<string, Ledger>();
  /** For creating and deleting. */
  private readonly turns = new Turns();
  private readonly closing = new AbortController();
  private readonly expiry = setInterval(() => this.expire(), EXPIRY_MILLISECONDS).unref();
  private expiring = Promise.resolve();

  /** `onError` hears of failures in the background, which lose nothing. */
  static async open(engine: Engine, directory: string, onError: (error: unknown) => void): Promise<Store> {
    return new Store(engine, await Disk.open(directory), onError);
  }

  private constructor(engine: Engine, disk: Disk, onError: (error: unknown) => void) {
    this.engine = engine;
    this.disk = disk;
    this.onError = onError;
    this.chunks = new Chunks(disk, onError);
    this.expire();
  }

  /** Tells whether it is new. One that exists must have the same definition. */
  async create(name: string, { sql, schema }: Definition): Promise<boolean> {
    checkName(name);
    const input = declaredInput(sql, schema);
    return this.turns.take(async () => {
      const existing = this.disk.tables.aggregations.get(name);
      if (existing === undefined) {
        await this.disk.write(({ aggregations }) =>
          aggregations.put(name, { id: randomUUID(), sql, schema, input }),
        );
        return true;
      }
      // The order of the columns counts, since a query can refer to it.
      if (existing.sql === sql && JSON.stringify(existing.schema) === JSON.stringify(schema)) return false;
      throw new SwissaggError(
        'conflict',
        `The aggregation ${name} exists with another ${existing.sql === sql ? 'schema' : 'query'}. Delete it, or choose another name.`,
      );
    });
  }

  ledger(name: string): Ledger {
    this.closing.signal.throwIfAborted();
    if (!this.ledgers.has(name)) {
      const shelf = this.shelf(name);
      const { sql, input } = shelf.record;
      this.ledgers.set(
        name,
        new Ledger(this.engine, shelf, { query: sql, input, pieces: shelf.pieces() }, this.onError),
      );
    }
    return this.ledgers.get(name)!;
  }

  async describe(name: string): Promise<Description> {
    const { sql, schema } = this.shelf(name).record;
    return { name, sql, schema, ...(await this.ledger(name).measure()) };
  }

  async list(): Promise<Description[]> {
    const descriptions: Description[] = [];
    for (const name of [...this.disk.tables.aggregations.getKeys()]) {
      await this.describe(name).then(
        (description) => descriptions.push(description),
        (error: SwissaggError) => {
          // It may have been deleted meanwhile.
          if (error.code !== 'not_found') throw error;
        },
      );
    }
    return descriptions;
  }

  delete(name: string): Promise<void> {
    return this.turns.take(async () => {
      // The closed ledger stays in its place until the end, to refuse those who come meanwhile.
      await this.ledger(name).close(notFound(name));
      await this.shelf(name)
        .destroy()
        .finally(() => this.ledgers.delete(name));
    });
  }

  /** Waits for the work in the background. */
  async settle(): Promise<void> {
    for (const ledger of this.ledgers.values()) await ledger.settle();
    await this.chunks.settle();
    await this.expiring;
  }

  async close(): Promise<void> {
    const reason = new SwissaggError('unavailable', 'The service is shutting down. Try again shortly.');
    clearInterval(this.expiry);
    this.closing.abort(reason);
    await this.turns.take(() =>
      Promise.all([...this.ledgers.values()].map((ledger) => ledger.close(reason))),
    );
    await this.settle();
    this.chunks.closeSnapshots();
    await this.disk.close();
  }

  private shelf(name: string): DiskShelf {
    const record = NAME.test(name) ? this.disk.tables.aggregations.get(name) : undefined;
    if (record === undefined) throw notFound(name);
    return new DiskShelf(this.disk, this.chunks, name, record);
  }

  private expire(): void {
    this.expiring = this.expiring
      .then(() => expireReceipts(this.disk, this.closing.signal))
      .catch(this.onError);
  }
}
