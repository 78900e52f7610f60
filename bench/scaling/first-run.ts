import { readFile } from 'node:fs/promises';
import { createEngine } from 'swissagg';
import { withFile } from '../data/cache.ts';
import { timed } from '../engines/contender.ts';
import type { Section } from '../report/sections.ts';
import { showTime } from '../report/tables.ts';
import { workloadNamed } from '../workloads/index.ts';

const SHAPES = [
  ...['base/q1', 'base/q3', 'base/q4', 'base/q6', 'base/q10'],
  ...['mixed/30-aggregates', 'hits/users-by-region', 'hits/like', 'tpch/q1'],
];

/** What it costs to plan and compile. The first row also pays for loading the engine's own code. */
export const firstRun: Section = {
  name: 'first-run',
  titles: ['New query on 1,000 rows (ms)', 'First run', 'Second run'],
  async *rows({ threads }) {
    const workloads = SHAPES.map(workloadNamed);
    const inputs: Uint8Array[] = [];
    for (const { dataset } of workloads) inputs.push(await withFile(dataset, 1000, (file) => readFile(file)));

    const engine = await createEngine({ threads });
    for (const [position, { name, sql }] of workloads.entries()) {
      const run = (): Promise<number> => timed(() => engine.aggregate(inputs[position]!, sql));
      yield [name, showTime(await run()), showTime(await run())];
    }
    await engine.close();
  },
};
