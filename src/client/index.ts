import type { Table } from 'apache-arrow';
import type { Description } from '../core/aggregations.ts';
import type { OutputOptions } from '../core/output.ts';
import type { Query, QueryOptions } from '../core/query.ts';
import type { ColumnSummary } from '../core/schema.ts';
import type { MergeOptions, PartialOptions } from '../core/states.ts';
import type { ClientInput } from './input.ts';
import { NamedAggregation } from './named.ts';
import { collectRows, type Row, readRows } from './rows.ts';
import { type Call, type ClientOptions, Transport } from './transport.ts';

export type { Appended, Definition, Description, Schema } from '../core/aggregations.ts';
export { type ErrorCode, SwissaggError } from '../core/errors.ts';
export type { Format, OutputOptions } from '../core/output.ts';
export type { Query, QueryOptions, ShortQuery } from '../core/query.ts';
export type { ColumnSummary } from '../core/schema.ts';
export type { MergeOptions, PartialOptions } from '../core/states.ts';
export type { ClientInput } from './input.ts';
export type { AppendOptions, LookupOptions, NamedAggregation } from './named.ts';
export type { Row, Value } from './rows.ts';
export type { ClientOptions } from './transport.ts';

export interface Explanation {
  readonly columns: readonly { readonly name: string; readonly type: string }[];
  /** Rows of input. */
  readonly rows: number;
  readonly groups: number;
  readonly keyModes: readonly string[];
  readonly strategies: readonly string[];
  readonly peakBytes: number;
  readonly spilledBytes: number;
  /** Milliseconds in each phase. */
  readonly timings: Readonly<Record<string, number>>;
  readonly plan: object;
}

export function createClient(options: ClientOptions): Client {
  return new Client(options);
}

export type { Client };

/** A swissagg service. Every failure is a `SwissaggError`, except one thrown by the input itself. */
class Client {
  readonly #transport: Transport;

  constructor(options: ClientOptions) {
    this.#transport = new Transport(options);
  }

  /** The result as an Arrow IPC stream, or in the `format` asked for. */
  aggregate(input: ClientInput, query: Query, options?: QueryOptions & OutputOptions): Promise<Uint8Array> {
    return this.#transport.bytes(queryCall('v1/aggregate', input, query, options));
  }

  /** As `aggregate`, in chunks. */
  aggregateToStream(
    input: ClientInput,
    query: Query,
    options?: QueryOptions & OutputOptions,
  ): AsyncIterable<Uint8Array> {
    return this.#transport.stream(queryCall('v1/aggregate', input, query, options));
  }

  async aggregateToTable(input: ClientInput, query: Query, options?: QueryOptions): Promise<Table> {
    const { tableFromIPC } = await import('apache-arrow');
    return tableFromIPC(await this.aggregate(input, query, options));
  }

  /** The result as plain objects. */
  aggregateToRows(input: ClientInput, query: Query, options?: QueryOptions): Promise<Row[]> {
    return collectRows(this.#rowChunks(input, query, options));
  }

  /** As `aggregateToRows`, without holding them all. */
  async *iterateRows(input: ClientInput, query: Query, options?: QueryOptions): AsyncIterable<Row> {
    for await (const rows of this.#rowChunks(input, query, options)) yield* rows;
  }

  /** A state: what the input has come to, for `merge` to finish here or anywhere else. */
  partial(input: ClientInput, query: Query, options?: PartialOptions): Promise<Uint8Array> {
    return this.#transport.bytes(queryCall('v1/partial', input, query, options));
  }

  /** As `partial`, in chunks. */
  partialToStream(input: ClientInput, query: Query, options?: PartialOptions): AsyncIterable<Uint8Array> {
    return this.#transport.stream(queryCall('v1/partial', input, query, options));
  }

  /** Merges states that come back to back, in that order, into rows or into a state. */
  merge(states: ClientInput, options?: MergeOptions & OutputOptions): Promise<Uint8Array> {
    return this.#transport.bytes(queryCall('v1/merge', states, {}, options));
  }

  /** As `merge`, in chunks. */
  mergeToStream(states: ClientInput, options?: MergeOptions & OutputOptions): AsyncIterable<Uint8Array> {
    return this.#transport.stream(queryCall('v1/merge', states, {}, options));
  }

  /** A handle, which sends nothing by itself. */
  aggregation(name: string): NamedAggregation {
    return new NamedAggregation(this.#transport, name);
  }

  async listAggregations(signal?: AbortSignal): Promise<Description[]> {
    const call: Call = { method: 'GET', path: 'v1/aggregations', signal };
    return (await this.#transport.json<{ aggregations: Description[] }>(call)).aggregations;
  }

  /** Runs the query and tells how it ran. */
  explain(input: ClientInput, query: Query, options?: QueryOptions): Promise<Explanation> {
    return this.#transport.json(queryCall('v1/explain', input, query, options));
  }

  /** The input's columns, as queries see them. */
  schema(input: ClientInput, signal?: AbortSignal): Promise<ColumnSummary[]> {
    const call: Call = { method: 'POST', path: 'v1/schema', input, signal };
    return this.#transport.send(call, async (response) => (await response.json()).columns);
  }

  /** Whether the process answers. */
  isHealthy(signal?: AbortSignal): Promise<boolean> {
    return this.#probe('healthz', signal);
  }

  /** Whether it admits requests. */
  isReady(signal?: AbortSignal): Promise<boolean> {
    return this.#probe('readyz', signal);
  }

  /** In Prometheus' text format. */
  metrics(signal?: AbortSignal): Promise<string> {
    return this.#transport.send({ method: 'GET', path: 'metrics', signal }, (response) => response.text());
  }

  openapi(signal?: AbortSignal): Promise<object> {
    return this.#transport.json({ method: 'GET', path: 'openapi.json', signal });
  }

  #rowChunks(input: ClientInput, query: Query, options?: QueryOptions): AsyncIterable<Row[]> {
    return readRows(this.aggregateToStream(input, query, { ...options, format: 'ndjson' }));
  }

  #probe(path: string, signal?: AbortSignal): Promise<boolean> {
    const answer = this.#transport.send({ method: 'GET', path, signal, retries: 0 }, (response) =>
      response.text(),
    );
    return answer.then(
      () => true,
      () => false,
    );
  }
}

function queryCall(
  path: string,
  input: ClientInput,
  query: Query,
  { signal, ...options }: QueryOptions = {},
): Call {
  const parameters = { ...(typeof query === 'string' ? { sql: query } : query), ...options };
  return { method: 'POST', path, parameters, input, signal };
}
