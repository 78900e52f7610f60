import type { Table } from 'apache-arrow';
import {
  type Appended,
  checkKey,
  checkName,
  type Definition,
  type Description,
} from '../core/aggregations.ts';
import type { OutputOptions } from '../core/output.ts';
import type { QueryOptions } from '../core/query.ts';
import type { PartialOptions } from '../core/states.ts';
import type { ClientInput } from './input.ts';
import { collectRows, type Row, readRows } from './rows.ts';
import type { Call, Transport } from './transport.ts';

export interface AppendOptions extends QueryOptions {
  /** Appends with one key count once. By default each call has a key of its own, which makes its retries safe. */
  readonly idempotencyKey?: string;
}

export type LookupOptions = Pick<QueryOptions, 'prefetch' | 'signal'>;

/** A named aggregation at a service, which need not exist yet. */
export class NamedAggregation implements AsyncIterable<Row> {
  readonly #transport: Transport;
  readonly #path: string;

  /** @internal */
  constructor(transport: Transport, name: string) {
    this.#transport = transport;
    this.#path = `v1/aggregations/${checkName(name)}`;
  }

  /** It is no error if it exists with the same definition. */
  create(definition: Definition, signal?: AbortSignal): Promise<Description> {
    const input = new TextEncoder().encode(JSON.stringify(definition));
    return this.#transport.json(this.#call('PUT', '', { signal }, input));
  }

  describe(signal?: AbortSignal): Promise<Description> {
    return this.#transport.json(this.#call('GET', '', { signal }));
  }

  async delete(signal?: AbortSignal): Promise<void> {
    await this.#transport.bytes(this.#call('DELETE', '', { signal }));
  }

  /** All or nothing, and durable once it has resolved. */
  append(input: ClientInput, options?: AppendOptions): Promise<Appended> {
    return this.#add('/batches', input, options);
  }

  /** Takes in states of the same query, like an append. */
  merge(states: ClientInput, options?: AppendOptions): Promise<Appended> {
    return this.#add('/state', states, options);
  }

  /** The rows so far, as an Arrow IPC stream or in the `format` asked for. */
  result(options?: QueryOptions & OutputOptions): Promise<Uint8Array> {
    return this.#transport.bytes(this.#call('GET', '/result', options));
  }

  resultToStream(options?: QueryOptions & OutputOptions): AsyncIterable<Uint8Array> {
    return this.#transport.stream(this.#call('GET', '/result', options));
  }

  async resultToTable(options?: QueryOptions): Promise<Table> {
    const { tableFromIPC } = await import('apache-arrow');
    return tableFromIPC(await this.result(options));
  }

  resultToRows(options?: QueryOptions): Promise<Row[]> {
    return collectRows(readRows(this.resultToStream({ ...options, format: 'ndjson' })));
  }

  async *[Symbol.asyncIterator](): AsyncIterator<Row> {
    for await (const rows of readRows(this.resultToStream({ format: 'ndjson' }))) yield* rows;
  }

  state(options?: PartialOptions): Promise<Uint8Array> {
    return this.#transport.bytes(this.#call('GET', '/state', options));
  }

  stateToStream(options?: PartialOptions): AsyncIterable<Uint8Array> {
    return this.#transport.stream(this.#call('GET', '/state', options));
  }

  /** One row for each row of key columns, in order, with a Boolean `found`. */
  lookup(keys: ClientInput, options?: LookupOptions & OutputOptions): Promise<Uint8Array> {
    return this.#transport.bytes(this.#call('POST', '/lookup', options, keys));
  }

  async lookupToRows(keys: ClientInput, options?: LookupOptions): Promise<Row[]> {
    return collectRows(readRows([await this.lookup(keys, { ...options, format: 'ndjson' })]));
  }

  async #add(
    path: string,
    input: ClientInput,
    { idempotencyKey = crypto.randomUUID(), ...options }: AppendOptions = {},
  ): Promise<Appended> {
    const headers = { 'idempotency-key': checkKey(idempotencyKey) };
    return this.#transport.json({ ...this.#call('POST', path, options, input), headers });
  }

  #call(
    method: Call['method'],
    path: string,
    { signal, ...parameters }: QueryOptions = {},
    input?: ClientInput,
  ): Call {
    return { method, path: this.#path + path, parameters, input, signal };
  }
}
