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
const EXCERPT_BYTES = 2 ** 18;
const FILE_MAGIC = 'ARROW1';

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

/** The schema is at the start of a stream and at the end of a file, so that part is tried first. */
export async function fetchColumns(file: File, signal: AbortSignal): Promise<ColumnSummary[]> {
  const ask = (input: Blob): Promise<ColumnSummary[]> =>
    send(
      { method: 'POST', path: 'v1/schema', input, signal },
      async (response) => (await response.json()).columns,
    );
  if (file.size <= EXCERPT_BYTES) return ask(file);
  const hasFooter = (await file.slice(0, FILE_MAGIC.length).text()) === FILE_MAGIC;
  const excerpt = hasFooter
    ? new Blob([FILE_MAGIC, file.slice(-EXCERPT_BYTES)])
    : file.slice(0, EXCERPT_BYTES);
  return ask(excerpt).catch((error) => {
    if (error.code === 'invalid_arrow') return ask(file);
    throw error;
  });
}

export function fetchAggregations(): Promise<NamedAggregation[]> {
  const call: Call = { method: 'GET', path: 'v1/aggregations' };
  return send(call, async (response) => (await response.json()).aggregations);
}

export async function fetchAnswer(question: Question, signal: AbortSignal): Promise<Answer> {
  if ('file' in question) await assertUnchanged(question.file);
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

/** A browser refuses to upload a file that has changed, and would blame the network. */
async function assertUnchanged(file: File): Promise<void> {
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch (cause) {
    throw new Error(`${file.name} has changed or moved since it was opened. Open it again.`, { cause });
  }
}

function send<Value>(call: Call, read: (response: Response) => Promise<Value>): Promise<Value> {
  return new Transport({ url: SERVICE_URL, token: token(), retries: 0 }).send(call, read);
}
