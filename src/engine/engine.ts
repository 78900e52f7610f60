import type { Table } from 'apache-arrow';
import { toChunks, writeIpc } from '../arrow/write/index.ts';
import { SwissaggError } from '../core/errors.ts';
import { parseQueryOptions, type Query, type QueryOptions } from '../core/query.ts';
import type { InputField } from '../core/schema.ts';
import { Arena } from '../memory/arena.ts';
import type { Engine, EngineOptions, Input, Result, Usage } from './api.ts';
import { execute } from './execute.ts';
import { openSource } from './input/index.ts';
import type { Source } from './input/source.ts';
import { Pool } from './pool.ts';
import { QueryCache } from './prepared.ts';
import { Session } from './session.ts';
import { settingsOf } from './settings.ts';

/** Threads start with the first input that is large enough to need them, and never keep the process alive. */
export async function createEngine(options: EngineOptions = {}): Promise<Engine> {
  return new LocalEngine(options);
}

class LocalEngine implements Engine {
  private readonly pool: Pool;
  private readonly queries: QueryCache;
  private closed = false;

  constructor(options: EngineOptions) {
    const settings = settingsOf(options);
    this.pool = new Pool(Arena.create(settings.floor), settings);
    this.queries = new QueryCache(settings.checked);
  }

  async aggregate(input: Input, query: Query, options?: QueryOptions): Promise<Uint8Array> {
    const result = await this.run(input, query, options);
    try {
      return concatenate([...writeIpc(result.fields, result.batches())]);
    } finally {
      result.release();
    }
  }

  async aggregateToTable(input: Input, query: Query, options?: QueryOptions): Promise<Table> {
    const { tableFromIPC } = await import('apache-arrow');
    return tableFromIPC(await this.aggregate(input, query, options));
  }

  async *aggregateToStream(input: Input, query: Query, options?: QueryOptions): AsyncIterable<Uint8Array> {
    const result = await this.run(input, query, options);
    try {
      yield* toChunks(writeIpc(result.fields, result.batches()));
    } finally {
      result.release();
    }
  }

  async run(input: Input, query: Query, options?: QueryOptions): Promise<Result> {
    const parsed = parseQueryOptions(options);
    const session = this.openSession(parsed.signal);
    try {
      return await reading(session, input, (source) =>
        execute(session, source, this.queries.prepare(query, source), parsed),
      );
    } catch (error) {
      session.close();
      throw error;
    }
  }

  async schema(input: Input): Promise<readonly InputField[]> {
    const session = this.openSession();
    try {
      return await reading(session, input, async ({ fields }) => fields);
    } finally {
      session.close();
    }
  }

  usage(): Usage {
    const { arena, settings, openSessions, queuedTasks } = this.pool;
    return {
      threads: settings.threads,
      openQueries: openSessions,
      queuedTasks,
      heldBytes: arena.heldBytes(),
      budgetBytes: settings.memory,
      spilledBytes: 0,
      kernelHits: this.queries.hits,
      kernelMisses: this.queries.misses,
    };
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.pool.close();
  }

  private openSession(signal?: AbortSignal): Session {
    if (this.closed) throw new SwissaggError('unavailable', 'The engine has been closed.');
    return new Session(this.pool, signal);
  }
}

async function reading<T>(session: Session, input: Input, read: (source: Source) => Promise<T>): Promise<T> {
  const source = await openSource(session, input);
  try {
    return await read(source);
  } finally {
    await source.close();
  }
}

/** Into memory of its own. Out of shared memory, only `fill` copies at full speed. */
function concatenate(pieces: readonly Uint8Array[]): Uint8Array {
  const whole = Buffer.allocUnsafeSlow(pieces.reduce((bytes, { length }) => bytes + length, 0));
  let end = 0;
  for (const piece of pieces) {
    if (piece.length > 0) whole.fill(piece, end, end + piece.length);
    end += piece.length;
  }
  return new Uint8Array(whole.buffer, 0, end);
}
