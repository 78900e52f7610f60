import { readFile } from 'node:fs/promises';
import { createEngine } from 'swissagg';
import { withFile } from '../data/cache.ts';
import type { Section } from '../report/sections.ts';
import { showRatio, showTime } from '../report/tables.ts';
import { workloadNamed } from '../workloads/index.ts';

const HEAVY = ['base/q3', 'base/q6', 'base/q10', 'sparse/1m', 'urls/1m'];

type Timings = Readonly<Record<string, number>>;

/** Each phase on one thread and on all, with the serial share that Amdahl's law infers from the two. */
export const moreThreads: Section = {
  name: 'threads',
  titles: ['Workload and phase (ms)', 'One thread', 'All threads', 'Speed-up', 'Serial'],
  async *rows({ rows, threads, runs }) {
    for (const { name, dataset, sql } of HEAVY.map(workloadNamed)) {
      const input = await withFile(dataset, rows, (file) => readFile(file));
      const one = await bestTimings(input, sql, 1, runs);
      const all = await bestTimings(input, sql, threads, runs);
      for (const [phase, alone] of Object.entries(one)) {
        const together = all[phase];
        if (!together || alone < one.total! / 100) continue;
        const serial = Math.min(1, Math.max(0, ((threads * together) / alone - 1) / (threads - 1)));
        const share = threads > 1 ? `${Math.round(serial * 100)}%` : '';
        yield [`${name} ${phase}`, showTime(alone), showTime(together), showRatio(alone / together), share];
      }
    }
  },
};

async function bestTimings(input: Uint8Array, sql: string, threads: number, runs: number): Promise<Timings> {
  const engine = await createEngine({ threads });
  let best: Timings = { total: Infinity };
  for (let run = 0; run <= runs; run++) {
    const start = performance.now();
    const result = await engine.run(input, sql);
    const total = performance.now() - start;
    result.release();
    if (total < best.total!) best = { ...result.statistics.timings, total };
  }
  await engine.close();
  return best;
}
