import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Database, RootDatabase, Transaction } from 'lmdb';
import type { Definition } from '../core/aggregations.ts';
import { SwissaggError } from '../core/errors.ts';
import type { Piece } from '../engine/live/shelf.ts';

/** Of the tables below. docs/state-format.md specifies them. */
export const LAYOUT_VERSION = 1;

/** Each snapshot takes a slot, and so does each append that an index has yet to read. */
const MOST_READERS = 16_384;

const PRIVATE = { permissionsMode: 0o600 };

export interface AggregationRecord extends Definition {
  /** Never used again, so nothing of a deleted aggregation can be taken for its successor's. */
  readonly id: string;
  /** The input's types, once they are fixed. */
  readonly input?: string;
}

export interface Tables {
  readonly aggregations: Database<AggregationRecord, string>;
  readonly pieces: Database<Piece, [aggregation: string, piece: number]>;
  readonly chunks: Database<Uint8Array, [piece: number, position: number]>;
  /** Pieces that may have chunks, and belong to no aggregation. */
  readonly loose: Database<true, number>;
  readonly receipts: Database<string, [day: number, aggregation: string, key: string]>;
}

/** A data directory, which this process has to itself. */
export class Disk {
  readonly tables: Tables;
  private readonly directory: string;
  private readonly root: RootDatabase;
  private readonly unlock: () => Promise<void>;

  static async open(directory: string): Promise<Disk> {
    const { open } = await import('lmdb');
    const cleanups: (() => Promise<void>)[] = [];
    try {
      mkdirSync(directory, { recursive: true, mode: 0o700 });
      const unlock = await lock(open({ path: join(directory, 'owner.mdb'), ...PRIVATE }), directory);
      cleanups.push(unlock);
      const root = open({
        path: join(directory, 'aggregations.mdb'),
        encoding: 'json',
        ...PRIVATE,
        maxReaders: MOST_READERS,
        // A commit is on the disk before anything can see it.
        overlappingSync: false,
        eventTurnBatching: false,
      });
      cleanups.push(() => root.close());
      checkVersion(root.openDB({ name: 'layout' }), directory);
      return new Disk(directory, root, unlock);
    } catch (cause) {
      for (const cleanup of cleanups.reverse()) await cleanup();
      if (cause instanceof SwissaggError) throw cause;
      const detail = `${directory} cannot be opened (${(cause as Error).message}). Check it, or choose another --data-dir.`;
      throw new SwissaggError('storage_failed', detail, { cause });
    }
  }

  private constructor(directory: string, root: RootDatabase, unlock: () => Promise<void>) {
    this.directory = directory;
    this.root = root;
    this.unlock = unlock;
    this.tables = {
      aggregations: root.openDB({ name: 'aggregations' }),
      pieces: root.openDB({ name: 'pieces' }),
      chunks: root.openDB({ name: 'chunks', encoding: 'binary' }),
      loose: root.openDB({ name: 'loose' }),
      receipts: root.openDB({ name: 'receipts' }),
    };
  }

  /** Makes all the writes of `change` durable, or none. */
  async write(change: (tables: Tables) => void): Promise<void> {
    try {
      await this.root.batch(() => change(this.tables));
    } catch (error) {
      const { commitError } = error as { commitError?: Promise<never> };
      if (commitError === undefined) throw error;
      const cause: Error = await commitError.catch((cause) => cause);
      throw new SwissaggError(
        'storage_failed',
        `${this.directory} cannot be written (${cause.message}), so nothing was changed. If its disk is full, free some space and try again.`,
        { cause },
      );
    }
  }

  beginReading(): Transaction {
    return this.root.useReadTransaction();
  }

  async close(): Promise<void> {
    await this.root.close();
    await this.unlock();
  }
}

/**
 * An owner is the only reader of an empty database. LMDB knows a live reader by a file lock, which the system
 * lifts when its process dies, so a crash leaves nothing to clean up.
 */
async function lock(database: RootDatabase, directory: string): Promise<() => Promise<void>> {
  const reader = database.useReadTransaction();
  const unlock = (): Promise<void> => {
    reader.done();
    return database.close();
  };
  database.readerCheck();
  if (database.readerList().match(/^ *\d/gm)!.length === 1) return unlock;
  await unlock();
  throw new SwissaggError(
    'storage_failed',
    `Another server is using ${directory}. Stop it, or choose another --data-dir.`,
  );
}

function checkVersion(layout: Database<number, string>, directory: string): void {
  const version = layout.get('version');
  if (version === undefined) layout.putSync('version', LAYOUT_VERSION);
  else if (version !== LAYOUT_VERSION) {
    throw new SwissaggError(
      'storage_failed',
      `${directory} has layout version ${version}, and this release reads ${LAYOUT_VERSION}. Upgrade swissagg.`,
    );
  }
}
