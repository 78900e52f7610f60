import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { withFile } from '../data/cache.ts';
import { runSections } from '../report/sections.ts';
import { showRatio, showTime } from '../report/tables.ts';
import { workloadNamed } from '../workloads/index.ts';
import { usedColumnsOf } from '../workloads/workload.ts';
import { checkAnswer, HEADERS, withServers } from './servers.ts';

const BODY_ROWS = [1000, 65_536];
const CONNECTIONS = 32;

interface Load {
  readonly requests: { readonly average: number };
  readonly latency: { readonly p50: number; readonly p99: number };
  readonly errors: number;
  readonly non2xx: number;
}

const autocannon: (options: object) => Promise<Load> = createRequire(import.meta.url)('autocannon');

await runSections(
  `npm run bench:load -- [options]: small requests on ${CONNECTIONS} connections. A run is a second.`,
  [
    {
      name: 'load',
      titles: ['Body and server', 'Requests/s', 'p50 (ms)', 'p99 (ms)', 'Ours to it'],
      rows: ({ threads, runs }) =>
        withServers(threads, async function* (routesOf) {
          const workload = workloadNamed('base/q1');
          const routes = routesOf(workload);
          for (const rows of BODY_ROWS) {
            const body = await withFile(usedColumnsOf(workload), rows, (file) => readFile(file));
            await checkAnswer(routes, body);
            const loads = {
              swissagg: await bestLoad([routes.swissagg], body, runs),
              'drain only': await bestLoad([routes.drain], body, runs),
              Polars: await bestLoad(routes.polars, body, runs),
            };
            for (const [server, { requests, latency }] of Object.entries(loads)) {
              yield [
                `${rows.toLocaleString('en-US')} rows, ${server}`,
                requests.average.toFixed(0),
                ...[latency.p50, latency.p99].map(showTime),
                showRatio(loads.swissagg.requests.average / requests.average),
              ];
            }
          }
        }),
    },
  ],
);

/** The load on whichever route serves the most, each after a second of warming up. */
async function bestLoad(urls: readonly string[], body: Uint8Array, seconds: number): Promise<Load> {
  const loads: Load[] = [];
  for (const url of urls) {
    const options = { url, body, method: 'POST', headers: HEADERS, connections: CONNECTIONS };
    await autocannon({ ...options, duration: 1 });
    const load = await autocannon({ ...options, duration: seconds });
    if (load.errors + load.non2xx > 0)
      throw new Error(`${load.errors + load.non2xx} requests to ${url} failed.`);
    loads.push(load);
  }
  return loads.reduce((best, load) => (load.requests.average > best.requests.average ? load : best));
}
