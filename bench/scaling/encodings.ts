import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withFile } from '../data/cache.ts';
import { bestOf } from '../engines/contender.ts';
import { loadPolars } from '../engines/polars.ts';
import { agree } from '../fingerprint.ts';
import { type Measurement, measureOne } from '../measure.ts';
import type { Section } from '../report/sections.ts';
import { showRatio, showTime } from '../report/tables.ts';
import { workloadNamed } from '../workloads/index.ts';
import { usedColumnsOf } from '../workloads/workload.ts';

const STRING_KEYS = { 'base/q1': 'id1', 'base/q3': 'id3', 'urls/1m': 'url' };

/** The allowance is our time on plain strings, and for a compressed body also Polars' time to read it. */
export const encodings: Section = {
  name: 'encodings',
  titles: ['Encoding (ms)', 'swissagg', 'Allowance', 'Margin'],
  async *rows(options) {
    const polars = loadPolars(options.threads);
    const directory = await mkdtemp(join(tmpdir(), 'encodings-'));
    try {
      for (const [name, key] of Object.entries(STRING_KEYS)) {
        const dataset = usedColumnsOf(workloadNamed(name));
        const measure = (file: string): Promise<Measurement> =>
          measureOne(name, { ...options, engine: 'swissagg', file });
        const [plain, frame] = await withFile(
          dataset,
          options.rows,
          async (file) => [await measure(file), polars.readIPCStream(file)] as const,
        );
        const row = (encoding: string, { milliseconds, fingerprint }: Measurement, reading = 0): string[] => {
          if (!agree(plain.fingerprint, fingerprint))
            throw new Error(`${name} has another answer as ${encoding}.`);
          const allowance = plain.milliseconds + reading;
          return [
            `${name} ${encoding}`,
            showTime(milliseconds),
            showTime(allowance),
            showRatio(allowance / milliseconds),
          ];
        };

        yield row('dictionary', await withFile({ ...dataset, dictionaries: [key] }, options.rows, measure));
        yield row('views', await withFile({ ...dataset, views: true }, options.rows, measure));
        for (const compression of ['lz4', 'zstd']) {
          const file = join(directory, 'input.ipc');
          const bytes = frame.writeIPCStream({ compression });
          await writeFile(file, bytes);
          const reading = await bestOf(options.runs, () => polars.readIPCStream(bytes));
          yield row(compression, await measure(file), reading);
        }
      }
    } finally {
      await rm(directory, { recursive: true });
    }
  },
};
