import { withFile } from '../data/cache.ts';
import type { EngineName } from '../engines/contender.ts';
import { type Measurement, measureOne } from '../measure.ts';
import type { CommonOptions } from '../options.ts';
import type { Section } from '../report/sections.ts';
import { showRatio, showTime } from '../report/tables.ts';
import { CORE, workloadNamed } from '../workloads/index.ts';

/** Their groups do not depend on the number of rows. */
const FIXED_GROUPS = ['base/q1', 'base/q2', 'sparse/1k', 'sparse/100k'];

export const moreRows: Section = {
  name: 'rows',
  titles: ['Ten times the rows', 'Tenth (ms)', 'All (ms)', 'Time', 'Tenth (MiB)', 'All (MiB)'],
  async *rows(options) {
    for (const name of FIXED_GROUPS) {
      const tenth = await withMemory('swissagg', name, { ...options, rows: Math.ceil(options.rows / 10) });
      const all = await withMemory('swissagg', name, options);
      const times = [tenth, all].map(({ milliseconds }) => showTime(milliseconds));
      yield [
        name,
        ...times,
        showRatio(all.milliseconds / tenth.milliseconds),
        showPeak(tenth),
        showPeak(all),
      ];
    }
  },
};

export const memory: Section = {
  name: 'memory',
  titles: ['Peak above the loaded data (MiB)', 'swissagg', 'DuckDB'],
  async *rows(options) {
    const once = { ...options, runs: 1 };
    for (const name of CORE) {
      yield [
        name,
        showPeak(await withMemory('swissagg', name, once)),
        showPeak(await withMemory('duckdb', name, once)),
      ];
    }
  },
};

function withMemory(engine: EngineName, name: string, options: CommonOptions): Promise<Measurement> {
  return withFile(workloadNamed(name).dataset, options.rows, (file) =>
    measureOne(name, { ...options, engine, file, memory: true }),
  );
}

function showPeak({ peakBytes }: Measurement): string {
  return (peakBytes! / 2 ** 20).toFixed(0);
}
