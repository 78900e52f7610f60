import { readFileSync } from 'node:fs';
import { type IncomingHttpHeaders, type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pino } from 'pino';
import { expect, onTestFinished, vi } from 'vitest';
import type { Engine } from '../../src/engine/api.ts';
import { buildApp } from '../../src/server/app.ts';
import { readSettings } from '../../src/server/settings.ts';
import { column, encodeTable, sharedEngine, TYPES } from '../support/index.ts';

export const SAMPLE = readFileSync(new URL('../../sample.arrow', import.meta.url));

export const SMALL = encodeTable({
  k: column(TYPES.string, ['a', 'Zürich', 'a']),
  v: column(TYPES.int32, [1, 2, 3]),
});

const WIDE_ROWS = 20_000;
let wide: Uint8Array | undefined;

/** 20 MB in which every key is distinct, so that the result too is more than sockets buffer. */
export function wideBody() {
  const keys = () => Array.from({ length: WIDE_ROWS }, (_, row) => String(row).padEnd(1000, '.'));
  wide ??= encodeTable({ k: column(TYPES.string, keys()) }, { batchRows: 500 });
  return wide;
}

export interface Sending {
  readonly method?: string;
  readonly headers?: OutgoingHttpHeaders;
}

export interface Answer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly bytes: Buffer;
  readonly text: string;
  /** Of a problem. */
  readonly code?: string;
  readonly detail?: string;
}

/** A listening service on the real engine, closed when the test ends. `wrap` can add faults to the engine. */
export async function startService(
  flags: Record<string, string | boolean> = {},
  wrap?: (engine: Engine) => Engine['run'],
) {
  const engine = await sharedEngine({ tiny: false });
  const log: Record<string, unknown>[] = [];
  const logger = pino({ level: 'trace' }, { write: (line) => void log.push(JSON.parse(line)) });
  const served = wrap ? ({ usage: () => engine.usage(), run: wrap(engine) } as Engine) : engine;
  const app = await buildApp(served, readSettings({ 'shutdown-timeout': '1s', ...flags }, {}), logger);
  await app.listen({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => app.close());
  const { port } = app.server.address() as AddressInfo;

  /** A request whose body the test sends, and whose response it reads when it likes. */
  function open(path: string, { method = 'POST', headers }: Sending = {}) {
    const outgoing = request({ host: '127.0.0.1', port, path, method, headers, agent: false });
    const response = new Promise<IncomingMessage>((resolve, reject) =>
      outgoing.on('response', resolve).on('error', reject),
    );
    response.catch(() => {});
    async function answer(): Promise<Answer> {
      const incoming = await response;
      const bytes = Buffer.concat(await incoming.toArray());
      const problem =
        incoming.headers['content-type'] === 'application/problem+json' ? JSON.parse(String(bytes)) : {};
      return {
        ...problem,
        status: incoming.statusCode,
        headers: incoming.headers,
        bytes,
        text: String(bytes),
      };
    }
    return { outgoing, response, answer };
  }

  function post(path: string, body?: Uint8Array, sending?: Sending) {
    const { outgoing, answer } = open(path, sending);
    outgoing.end(body);
    return answer();
  }

  const get = (path: string, headers?: OutgoingHttpHeaders) =>
    post(path, undefined, { method: 'GET', headers });

  const until = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 20 });
  const untilMetric = (line: string) =>
    until(async () => expect((await get('/metrics')).text).toContain(`\nswissagg_${line}\n`));

  /** Waits until no request holds memory or a turn. */
  async function untilIdle() {
    await until(() => expect(engine.usage()).toMatchObject({ openQueries: 0, heldBytes: 0 }));
    for (const size of ['small', 'large']) await untilMetric(`requests_running{size="${size}"} 0`);
  }

  return {
    app,
    engine,
    log,
    port,
    url: `http://127.0.0.1:${port}`,
    open,
    post,
    get,
    until,
    untilMetric,
    untilIdle,
  };
}
