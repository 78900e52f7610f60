import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import Fastify from 'fastify';
import { lazyQuery, loadPolars, type PolarsEngine } from '../engines/polars.ts';
import { workloadNamed } from '../workloads/index.ts';

// What swissagg is measured against: the same Fastify, logging as it does, around nothing and around Polars.

const polars = loadPolars(Number(process.env.SWISSAGG_THREADS));
const app = Fastify({ logger: true });
app.addContentTypeParser('*', (_request, body, done) => done(null, body));

app.get('/healthz', async () => 'ok');

app.post<{ Body: Readable }>('/drain', async ({ body }) => {
  await finished(body.resume());
  return 'ok';
});

app.post<{ Body: Readable; Querystring: { workload: string; engine: PolarsEngine | 'async' } }>(
  '/polars',
  async ({ body, query: { workload, engine } }) => {
    const input = polars.readIPCStream(Buffer.concat(await body.toArray()));
    const query = lazyQuery(polars, input, workloadNamed(workload));
    const result = engine === 'async' ? await query.collect() : query.collectSync({ engine });
    return result.writeIPCStream();
  },
);

await app.listen({ host: process.env.SWISSAGG_HOST, port: Number(process.env.SWISSAGG_PORT) });
