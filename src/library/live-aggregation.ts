import type { Table } from 'apache-arrow';
import { collectRows, type Row, readRows } from '../client/rows.ts';
import type { Schema, Size } from '../core/aggregations.ts';
import { SwissaggError } from '../core/errors.ts';
import { parseQueryOptions, type Query, type QueryOptions } from '../core/query.ts';
import type { PartialOptions } from '../core/states.ts';
import type { Engine, Input, Result } from '../engine/api.ts';
import { bindToFirstInput, declaredInput } from '../engine/live/definition.ts';
import { Ledger } from '../engine/live/ledger.ts';
import { overKeys } from '../engine/lookup/key-plan.ts';
import { bytesOf } from '../engine/result.ts';
import { targetOf } from '../engine/target.ts';
import { MemoryShelf } from './memory-shelf.ts';
import { type PlainRow, PlainRows } from './plain-rows.ts';
import { fromPositional, type PositionalQuery } from './positional.ts';

export interface OpenOptions {
  /** Without it, the first append fixes the types. Arrays hold their values in its order. */
  readonly schema?: Schema;
}

/** An aggregation that grows. An append is all or nothing, and what is read is a copy of one moment. */
export class LiveAggregation implements AsyncIterable<Row> {
  readonly #query: Query;
  readonly #shelf = new MemoryShelf();
  readonly #ledger: Ledger;

  /** @internal */
  constructor(engine: Engine, query: Query | PositionalQuery, { schema }: OpenOptions = {}) {
    this.#query = structuredClone(fromPositional(query));
    const contents = { query: this.#query, input: declaredInput(this.#query, schema), pieces: [] };
    // A compaction that fails loses nothing, and its cause comes to light in the next read.
    this.#ledger = new Ledger(engine, this.#shelf, contents, () => {});
  }

  async append(input: Input, options?: QueryOptions): Promise<void> {
    await this.#ledger.append(input, parseQueryOptions(options));
  }

  /** Plain arrays or objects. Numbers and times may come as strings. */
  async appendRows(rows: Iterable<PlainRow>, options?: QueryOptions): Promise<void> {
    const plain = new PlainRows(rows);
    if (plain.length === 0) return;
    const bound = this.#ledger.bound ?? bindToFirstInput(this.#query, plain.fieldsFor(this.#query));
    const input = Buffer.concat([...plain.encode(bound.plan.columns)]);
    await this.#ledger.append(input, { ...parseQueryOptions(options), parsesText: true, types: bound });
  }

  /** Takes in states of the same query, like an append. */
  async merge(states: Input, options?: QueryOptions): Promise<void> {
    await this.#ledger.merge(states, parseQueryOptions(options));
  }

  /** The rows so far, as an Arrow IPC stream. */
  async result(options?: QueryOptions): Promise<Uint8Array> {
    return bytesOf(await this.#ledger.read({ emit: 'rows' }, options));
  }

  async resultToTable(options?: QueryOptions): Promise<Table> {
    const result = await this.result(options);
    return (await import('apache-arrow')).tableFromIPC(result);
  }

  async resultToRows(options?: QueryOptions): Promise<Row[]> {
    return collectRows(rowChunks(await this.#ledger.read({ emit: 'rows' }, options)));
  }

  /** The rows as they were when the iteration began. */
  async *[Symbol.asyncIterator](): AsyncIterator<Row> {
    for await (const rows of rowChunks(await this.#ledger.read({ emit: 'rows' }))) yield* rows;
  }

  async state({ buckets, ...options }: PartialOptions = {}): Promise<Uint8Array> {
    return bytesOf(await this.#ledger.read(targetOf('state', buckets), options));
  }

  /** An Arrow IPC stream with one row for each row of key columns, in order, and a Boolean `found`. */
  async lookup(keys: Input, options?: QueryOptions): Promise<Uint8Array> {
    return bytesOf(await this.#ledger.lookup(keys, parseQueryOptions(options)));
  }

  /** As `lookup`, for plain keys: arrays in the order of GROUP BY, or objects. */
  async lookupRows(keys: Iterable<PlainRow>, options?: QueryOptions): Promise<Row[]> {
    const plain = new PlainRows(keys);
    if (plain.length === 0) return [];
    const input = Buffer.concat([...plain.encode(overKeys(this.#ledger.typed).columns)]);
    const result = await this.#ledger.lookup(input, { ...parseQueryOptions(options), parsesText: true });
    return collectRows(rowChunks(result));
  }

  size(): Promise<Size> {
    return this.#ledger.measure();
  }

  /** Returns its memory. */
  async close(): Promise<void> {
    await this.#ledger.close(new SwissaggError('unavailable', 'The aggregation has been closed.'));
    this.#shelf.clear();
  }
}

/** Releases the result. */
async function* rowChunks(result: Result): AsyncIterable<Row[]> {
  try {
    const encode = await (await import('../formats/index.ts')).loadEncoder('ndjson');
    yield* readRows(encode(result.fields, result.batches()));
  } finally {
    result.release();
  }
}
