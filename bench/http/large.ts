import { readFile } from 'node:fs/promises';
import { withFile } from '../data/cache.ts';
import { bestOf } from '../engines/contender.ts';
import { geometricMean } from '../report/results.ts';
import { runSections } from '../report/sections.ts';
import { showRatio, showTime } from '../report/tables.ts';
import { CORE, workloadNamed } from '../workloads/index.ts';
import { usedColumnsOf } from '../workloads/workload.ts';
import { checkAnswer, post, withServers } from './servers.ts';

/** Polars holds several copies of each body, and is slow on many groups. */
const POLARS_RUNS = 2;

await runSections(
  'npm run bench:http -- [options]: one large request at a time, holding only the columns used.',
  [
    {
      name: 'http',
      titles: [
        'Workload (ms)',
        'Body (MB)',
        'Rows out',
        'swissagg',
        'Drain only',
        'Polars',
        'Over drain',
        'Speed-up',
      ],
      rows: ({ rows, threads, runs }) =>
        withServers(threads, async function* (routesOf) {
          const speedups: number[] = [];
          for (const workload of [...CORE, 'base/q2', 'flights/routes'].map(workloadNamed)) {
            const body = await withFile(usedColumnsOf(workload), rows, (file) => readFile(file));
            const routes = routesOf(workload);
            const groups = await checkAnswer(routes, body);

            const ours = await bestOf(runs, () => post(routes.swissagg, body));
            const drain = await bestOf(runs, () => post(routes.drain, body));
            let polars = Infinity;
            for (const url of routes.polars)
              polars = Math.min(polars, await bestOf(POLARS_RUNS, () => post(url, body)));

            speedups.push(polars / ours);
            yield [
              workload.name,
              (body.length / 1e6).toFixed(0),
              groups.toLocaleString('en-US'),
              ...[ours, drain, polars].map(showTime),
              ...[ours / drain, polars / ours].map(showRatio),
            ];
          }
          yield ['geometric mean', '', '', '', '', '', '', showRatio(geometricMean(speedups))];
        }),
    },
  ],
);
