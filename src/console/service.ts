import { type Call, Transport } from '../client/transport.ts';
import type { ColumnSummary } from '../core/schema.ts';
import { type Rows, readRows } from './result/rows.ts';

export interface NamedAggregation {
  readonly name: string;
  readonly sql: string;
  readonly rows: number;
  readonly groups: number;
  readonly bytes: number;
}

/** What gives rows: a query on a file, or a named aggregation. */
export type Question = { readonly file: File; readonly sql: string } | { readonly aggregation: string };

export interface Answer extends Rows {
  /** The Server-Timing header. */
  readonly serverTiming: string;
  readonly roundTrip: number;
}

/** The page may be served under a path prefix. */
export const SERVICE_URL = new URL('.', document.baseURI);

const TOKEN_KEY = 'swissagg-token';
const HEAD_BYTES = 2 ** 20;
const FILE_MAGIC = 'ARROW1\0\0';

/** It lasts until the tab is closed. */
export function setToken(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
}

export function token(): string | undefined {
  return sessionStorage.getItem(TOKEN_KEY) || undefined;
}

export async function fetchSample(): Promise<File> {
  const bytes = await send({ method: 'GET', path: 'console/sample.arrow' }, (response) => response.blob());
  return new File([bytes], 'sample.arrow');
}

/** Nearly every file has its schema in front, as a stream has. Only the others are uploaded whole. */
export async function fetchColumns(file: File, signal: AbortSignal): Promise<ColumnSummary[]> {
  const ask = (input: Blob): Promise<ColumnSummary[]> =>
    send(
      { method: 'POST', path: 'v1/schema', input, signal },
      async (response) => (await response.json()).columns,
    );
  if (file.size <= HEAD_BYTES) return ask(file);
  const hasMagic = (await file.slice(0, FILE_MAGIC.length).text()) === FILE_MAGIC;
  return ask(file.slice(hasMagic ? FILE_MAGIC.length : 0, HEAD_BYTES)).catch((error) => {
    if (hasMagic || error.code === 'invalid_arrow') return ask(file);
    throw error;
  });
}

export function fetchAggregations(): Promise<NamedAggregation[]> {
  const call: Call = { method: 'GET', path: 'v1/aggregations' };
  return send(call, async (response) => (await response.json()).aggregations);
}

export function fetchAnswer(question: Question, signal: AbortSignal): Promise<Answer> {
  const path = pathOf(question);
  const call: Call =
    'file' in question
      ? { method: 'POST', path, parameters: { sql: question.sql, format: 'ndjson' }, input: question.file }
      : { method: 'GET', path, parameters: { format: 'ndjson' } };
  const start = performance.now();
  return send({ ...call, signal }, async ({ body, headers }) => ({
    ...(await readRows(body!)),
    serverTiming: headers.get('server-timing') ?? '',
    roundTrip: performance.now() - start,
  }));
}

export function pathOf(question: Question): string {
  return 'file' in question
    ? 'v1/aggregate'
    : `v1/aggregations/${encodeURIComponent(question.aggregation)}/result`;
}

function send<Value>(call: Call, read: (response: Response) => Promise<Value>): Promise<Value> {
  return new Transport({ url: SERVICE_URL, token: token(), retries: 0 }).send(call, read);
}
