import type { Table } from 'apache-arrow';
import { toChunks } from '../arrow/write/index.ts';
import { parseQueryOptions, type Query, type QueryOptions } from '../core/query.ts';
import type { InputField } from '../core/schema.ts';
import type {
  Engine,
  EngineOptions,
  GroupIndex,
  Input,
  MergeOptions,
  PartialOptions,
  Result,
  Usage,
} from './api.ts';
import { Execution, type Internals } from './execution.ts';
import { reading } from './input/index.ts';
import type { Source } from './input/source.ts';
import { ResidentIndex } from './lookup/group-index.ts';
import { engineClosed } from './pool.ts';
import { Pools } from './pools.ts';
import { QueryCache } from './query-cache.ts';
import { bytesOf } from './result.ts';
import { Session } from './session.ts';
import { type Settings, settingsOf } from './settings.ts';
import { StateReader } from './states/reader.ts';
import { type Target, targetOf } from './target.ts';

export async function createEngine(options: EngineOptions = {}): Promise<Engine> {
  return new LocalEngine(settingsOf(options));
}

class LocalEngine implements Engine {
  private readonly settings: Settings;
  private readonly pools: Pools;
  private readonly queries: QueryCache;
  private closed = false;
  readonly internals: Internals;

  constructor(settings: Settings) {
    this.settings = settings;
    this.pools = new Pools(settings);
    this.queries = new QueryCache(settings.checked);
    this.internals = { queries: this.queries, limits: settings.limits, execute: this.execute.bind(this) };
  }

  async aggregate(input: Input, query: Query, options?: QueryOptions): Promise<Uint8Array> {
    return bytesOf(await this.run(input, query, options));
  }

  async aggregateToTable(input: Input, query: Query, options?: QueryOptions): Promise<Table> {
    const { tableFromIPC } = await import('apache-arrow');
    return tableFromIPC(await this.aggregate(input, query, options));
  }

  async *aggregateToStream(input: Input, query: Query, options?: QueryOptions): AsyncIterable<Uint8Array> {
    const result = await this.run(input, query, options);
    try {
      yield* toChunks(result.streams()[0]!.pieces());
    } finally {
      result.release();
    }
  }

  run(input: Input, query: Query, options?: QueryOptions): Promise<Result> {
    return this.aggregateInto({ emit: 'rows' }, input, query, options);
  }

  async partial(input: Input, query: Query, options?: PartialOptions): Promise<Uint8Array> {
    return bytesOf(await this.runPartial(input, query, options));
  }

  async runPartial(
    input: Input,
    query: Query,
    { buckets, ...options }: PartialOptions = {},
  ): Promise<Result> {
    return this.aggregateInto(targetOf('state', buckets), input, query, options);
  }

  async merge(states: Input, options?: MergeOptions): Promise<Uint8Array> {
    return bytesOf(await this.runMerge(states, options));
  }

  async runMerge(states: Input, { emit = 'rows', buckets, ...options }: MergeOptions = {}): Promise<Result> {
    return this.execute(states, options, targetOf(emit, buckets), (execution, source) =>
      execution.merge(new StateReader(source, this.queries)),
    );
  }

  openIndex(): GroupIndex {
    return new ResidentIndex(this.openSession(), this.queries);
  }

  async schema(input: Input): Promise<readonly InputField[]> {
    const session = this.openSession();
    try {
      return await reading(session, input, async ({ fields }) => fields);
    } finally {
      session.close();
    }
  }

  async startThreads(): Promise<void> {
    if (!this.closed) await this.pools.choose().threads.prepare();
  }

  usage(): Usage {
    const { pools, settings, queries } = this;
    return {
      threads: settings.threads,
      openQueries: pools.total((pool) => pool.openSessions),
      queuedTasks: pools.total((pool) => pool.threads.queuedTasks),
      heldBytes: pools.total((pool) => pool.arena.heldBytes()),
      budgetBytes: settings.memory,
      spilledBytes: pools.spilledBytes,
      kernelHits: queries.requests - queries.misses,
      kernelMisses: queries.misses,
    };
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.pools.close();
  }

  private async aggregateInto(
    target: Target,
    input: Input,
    query: Query,
    options?: QueryOptions,
  ): Promise<Result> {
    // The schema of an upload can come as late as its last bytes.
    if (!(input instanceof Uint8Array)) this.queries.checkSyntax(query);
    return this.execute(input, options, target, (execution, source) => execution.aggregate(source, query));
  }

  private async execute(
    input: Input,
    options: QueryOptions | undefined,
    target: Target,
    run: (execution: Execution, source: Source) => Promise<Result>,
  ): Promise<Result> {
    const parsed = parseQueryOptions(options);
    const session = this.openSession(
      parsed.signal,
      (input as { byteLength?: number })?.byteLength ?? Infinity,
    );
    try {
      const execution = new Execution(session, this.queries, parsed, target);
      return await reading(session, input, (source) => run(execution, source));
    } catch (error) {
      session.close();
      throw error;
    }
  }

  private openSession(signal?: AbortSignal, inputBytes?: number): Session {
    if (this.closed) throw engineClosed();
    return new Session(this.pools.choose(), signal, inputBytes);
  }
}
