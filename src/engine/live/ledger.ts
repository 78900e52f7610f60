import type { Size } from '../../core/aggregations.ts';
import { SwissaggError } from '../../core/errors.ts';
import type { Query, QueryOptions } from '../../core/query.ts';
import type { Engine, Input, Result, Statistics } from '../api.ts';
import type { BoundQuery } from '../bound-query.ts';
import type { Execution } from '../execution.ts';
import type { Source } from '../input/source.ts';
import { isState } from '../states/header.ts';
import { StateReader } from '../states/reader.ts';
import type { Target } from '../target.ts';
import { Compactor } from './compactor.ts';
import { bindToFirstInput, bindToFirstState, emptyInput, untypedFields } from './definition.ts';
import { FollowingIndex } from './following-index.ts';
import { Journal } from './journal.ts';
import { readPieces, type StoredStates, stagePieces, total } from './pieces.ts';
import type { Change, Piece, Shelf } from './shelf.ts';
import { BucketTree } from './tree.ts';
import { Turns } from './turns.ts';

/** What a shelf holds when its ledger opens. */
export interface Contents {
  readonly query: Query;
  /** The input's types, once they are fixed. */
  readonly input: string | undefined;
  readonly pieces: readonly Piece[];
}

export interface LedgerOptions extends QueryOptions {
  /** Input with a key that has been seen counts once. */
  readonly key?: string;
  /** Strings may stand for numbers and times. */
  readonly parsesText?: boolean;
  /** The types to fix if there are none yet, instead of the input's own. */
  readonly types?: BoundQuery;
}

export interface Added {
  readonly statistics: Statistics;
  /** Its key had been seen, so nothing has changed. */
  readonly repeated: boolean;
}

/** Aggregates a source into a state, and tells which query that is of. */
type Intake = (execution: Execution, source: Source) => [BoundQuery, Promise<Result>];

/**
 * An aggregation that grows. Each append is aggregated by itself and shelved as a state, so it costs the same
 * however much came before. Reading merges whatever is on the shelf at that moment.
 */
export class Ledger {
  /** Undefined until the input's types are known. */
  bound: BoundQuery | undefined;
  private readonly query: Query;
  private readonly engine: Engine;
  private readonly shelf: Shelf;
  private readonly tree: BucketTree;
  private readonly journal: Journal;
  private readonly compactor: Compactor;
  private readonly closing = new AbortController();
  private readonly firstAppends = new Turns();
  private index: FollowingIndex | undefined;
  private groups: Promise<number> | undefined;

  /** `onError` hears of failures in the background. */
  constructor(
    engine: Engine,
    shelf: Shelf,
    { query, input, pieces }: Contents,
    onError: (error: unknown) => void,
  ) {
    const { signal } = this.closing;
    this.engine = engine;
    this.shelf = shelf;
    this.query = query;
    this.tree = new BucketTree(pieces, engine.internals.limits.bucketBytes);
    this.journal = new Journal(shelf, pieces, signal, (change) => this.apply(change));
    this.compactor = new Compactor({
      engine,
      shelf,
      tree: this.tree,
      journal: this.journal,
      signal,
      onError,
    });
    this.fixTypes(input);
  }

  get typed(): BoundQuery {
    if (this.bound === undefined) throw untyped();
    return this.bound;
  }

  /** Of its stored states. */
  get bytes(): number {
    return total(this.tree.pieces, 'bytes');
  }

  append(input: Input, { key, types, parsesText = false, ...options }: LedgerOptions = {}): Promise<Added> {
    return this.take(input, key, options, (execution, source) => {
      if (isState(source.metadata)) throw stateAsRows();
      const bound = this.bound ?? types ?? bindToFirstInput(this.query, source.fields);
      return [bound, execution.append(source, bound, { wantsFingerprint: key !== undefined, parsesText })];
    });
  }

  merge(states: Input, { key, ...options }: LedgerOptions = {}): Promise<Added> {
    return this.take(states, key, options, (execution, source) => {
      const reader = new StateReader(source, this.engine.internals.queries);
      const bound = this.bound ?? bindToFirstState(this.query, reader.query);
      return [bound, execution.merge(reader, bound)];
    });
  }

  /** The rows so far, or their state. */
  async read(target: Target, options?: QueryOptions): Promise<Result> {
    this.closing.signal.throwIfAborted();
    const { engine, query } = this;
    if (this.bound === undefined && target.emit === 'rows') {
      return engine.run(emptyInput(untypedFields(query)), query, options).catch((error: SwissaggError) => {
        throw ['unknown_column', 'type_mismatch', 'syntax_error'].includes(error.code) ? untyped() : error;
      });
    }
    const { execute, queries } = engine.internals;
    const { input, places, close } = this.states();
    return execute(input, options, target, (execution, source) =>
      execution.merge(new StateReader(source, queries, places), this.bound),
    ).finally(close);
  }

  async lookup(keys: Input, { parsesText = false, ...options }: LedgerOptions = {}): Promise<Result> {
    if (!this.index?.isOpen) this.index = new FollowingIndex(this.engine, this.states());
    return this.index.lookup(keys, options, parsesText);
  }

  /** All three are of one moment. Groups may have to be counted, which reads every key. */
  async measure(): Promise<Size> {
    this.closing.signal.throwIfAborted();
    const [{ rows }, { bytes }] = [this.journal.extent, this];
    this.groups ??= this.countGroups().catch((error) => {
      this.groups = undefined;
      throw error;
    });
    return { rows, groups: await this.groups, bytes };
  }

  /** Waits for compaction to have nothing left to do. */
  settle(): Promise<void> {
    return this.compactor.settle();
  }

  /** Work that has not been committed fails with `reason`. */
  async close(reason: SwissaggError): Promise<void> {
    this.closing.abort(reason);
    void this.index?.close();
    await this.compactor.settle();
    await this.journal.settle();
  }

  private async take(
    input: Input,
    key: string | undefined,
    options: QueryOptions,
    intake: Intake,
  ): Promise<Added> {
    // An input cannot be read twice, so those that may fix the types take turns to try.
    const first =
      this.bound === undefined &&
      (await this.firstAppends.take(
        async () => this.bound === undefined && this.add(input, key, options, intake),
      ));
    return first || this.add(input, key, options, intake);
  }

  private async add(
    input: Input,
    key: string | undefined,
    options: QueryOptions,
    intake: Intake,
  ): Promise<Added> {
    await this.compactor.catchUp();
    this.closing.signal.throwIfAborted();
    let [fingerprint, types] = ['', ''];
    const state = await this.engine.internals.execute(
      input,
      options,
      { emit: 'state' },
      async (execution, source) => {
        const [bound, running] = intake(execution, source);
        const result = await running;
        [fingerprint, types] = [execution.fingerprint, bound.origin.input];
        return result;
      },
    );
    const [piece] = await stagePieces(this.shelf, state, { bucket: 0, buckets: 1, firstRow: 0 });
    if (options.signal?.aborted) {
      this.shelf.discard([piece!.id]);
      throw new SwissaggError('cancelled', 'The append was cancelled.', { cause: options.signal.reason });
    }
    const entry = { piece: piece!, key, fingerprint, input: this.bound ? undefined : types };
    return { statistics: state.statistics, repeated: await this.journal.append(entry) };
  }

  private apply(change: Change): void {
    this.tree.apply(change);
    if (change.removed === undefined) {
      this.fixTypes(change.input);
      this.groups = undefined;
      if (this.index?.isOpen) this.index.follow(readPieces(this.shelf, change.added));
    }
    this.compactor.wake();
  }

  private fixTypes(input: string | undefined): void {
    if (input === undefined) return;
    this.bound = this.engine.internals.queries.restore({ query: JSON.stringify(this.query), input });
  }

  /** All states so far. Before the first append, that is the state of no rows. */
  private states(): StoredStates {
    this.closing.signal.throwIfAborted();
    const { engine, query, typed } = this;
    const { pieces } = this.tree;
    if (pieces.length > 0) return readPieces(this.shelf, pieces);
    async function* input(): AsyncIterable<Uint8Array> {
      yield await engine.partial(emptyInput(typed.inputFields), query);
    }
    return { input: input(), close: () => {} };
  }

  private async countGroups(): Promise<number> {
    const { pieces } = this.tree;
    if (pieces.length <= 1) return total(pieces, 'groups');
    const { input, close } = this.states();
    const result = await this.engine.internals
      .execute(input, {}, { emit: 'rows' }, (execution, source) => execution.count(source, this.typed))
      .finally(close);
    result.release();
    return result.statistics.groups;
  }
}

function stateAsRows(): SwissaggError {
  return new SwissaggError(
    'type_mismatch',
    'The input is a state, and appending it would count each of its groups as one row. Merge it instead: over HTTP, post it to …/state.',
  );
}

function untyped(): SwissaggError {
  return new SwissaggError(
    'conflict',
    'The aggregation has no types yet. Append to it first, or create it with a schema.',
  );
}
