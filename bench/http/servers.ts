import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { type IncomingMessage, request } from 'node:http';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { POLARS_ENGINES } from '../engines/polars.ts';
import { agree, fingerprint } from '../fingerprint.ts';
import type { Workload } from '../workloads/workload.ts';

const HOST = '127.0.0.1';
export const HEADERS = { 'content-type': 'application/vnd.apache.arrow.stream' };

/** Where one workload can be sent. */
export interface Routes {
  readonly swissagg: string;
  readonly drain: string;
  /** Each way of running Polars, of which the fastest counts. */
  readonly polars: readonly string[];
}

/** Runs both servers, each in its own process on the loopback address, for as long as `use` yields. */
export async function* withServers<Row>(
  threads: number,
  use: (routesOf: (workload: Workload) => Routes) => AsyncIterable<Row>,
): AsyncIterable<Row> {
  const stop = new AbortController();
  const directory = await mkdtemp(join(tmpdir(), 'swissagg-bench-'));
  const settings = { SWISSAGG_THREADS: String(threads), SWISSAGG_DATA_DIR: directory };
  try {
    const ours = await start(['dist/bundle/cli.js', 'serve'], settings, stop.signal);
    const peer = await start(['build/bench/http/peer-server.js'], settings, stop.signal);
    yield* use(({ name, sql }) => ({
      swissagg: `${ours}/v1/aggregate?${new URLSearchParams({ sql })}`,
      drain: `${peer}/drain`,
      polars: [...POLARS_ENGINES, 'async'].map(
        (engine) => `${peer}/polars?${new URLSearchParams({ workload: name, engine })}`,
      ),
    }));
  } finally {
    stop.abort();
    await rm(directory, { recursive: true });
  }
}

async function start(
  args: readonly string[],
  settings: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<string> {
  const port = await freePort();
  const env = { ...process.env, ...settings, SWISSAGG_HOST: HOST, SWISSAGG_PORT: String(port) };
  const server = spawn(process.execPath, args, { env, stdio: ['ignore', 'ignore', 'inherit'] });
  signal.addEventListener('abort', () => server.kill());

  const origin = `http://${HOST}:${port}`;
  for (let attempt = 0; attempt < 200 && server.exitCode === null; attempt++) {
    if (await fetch(`${origin}/healthz`).catch(() => undefined)) return origin;
    await sleep(50);
  }
  throw new Error(`${args[0]} did not start.`);
}

async function freePort(): Promise<number> {
  const listener = createServer().listen(0, HOST);
  await once(listener, 'listening');
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), 'close');
  return port;
}

/** The response's chunks. `fetch` would copy the body before sending it. */
export async function post(url: string, body: Uint8Array): Promise<Buffer[]> {
  const sent = request(url, { method: 'POST', headers: HEADERS, agent: false }).end(body);
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  const chunks = await response.toArray();
  if (response.statusCode !== 200) throw new Error(`${url} gave ${response.statusCode}: ${chunks.join('')}`);
  return chunks;
}

/** Checks our answer against Polars', which also warms both up. Gives its number of rows. */
export async function checkAnswer({ swissagg, polars }: Routes, body: Uint8Array): Promise<number> {
  const ours = await fingerprint(Buffer.concat(await post(swissagg, body)));
  const theirs = await fingerprint(Buffer.concat(await post(polars[0]!, body)), ours.exact);
  if (!agree(ours, theirs)) throw new Error(`The answer of ${swissagg} does not match Polars'.`);
  return ours.rows;
}
