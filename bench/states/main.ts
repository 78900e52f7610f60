import { runSections } from '../report/sections.ts';
import { showRatio } from '../report/tables.ts';
import { timeAppends } from './appends.ts';
import { timeLookup, timeRestore } from './reads.ts';

const FEW_GROUPS = 10_000;

const spell = (count: number): string => Intl.NumberFormat('en-US', { notation: 'compact' }).format(count);

function row(work: string, [ours, other]: readonly [number, number], against: string): string[] {
  return [work, ours.toFixed(2), against, other.toFixed(2), showRatio(other / ours)];
}

await runSections('npm run bench:states -- [options]: durable appends, restoring a state, and lookups.', [
  {
    name: 'states',
    titles: ['Work', 'Ours (ms)', 'Against', 'That (ms)', 'Speed-up'],
    async *rows(options) {
      const { rows } = options;
      const tenth = Math.ceil(rows / 10);
      for (const groups of [FEW_GROUPS, rows]) {
        yield row(
          `Append 1K rows to ${spell(groups)} groups`,
          await timeAppends(groups, options),
          'DuckDB upsert',
        );
      }
      yield row(`Restore ${spell(tenth)} groups`, await timeRestore(tenth, options), 'Rebuilding');
      for (const [groups, keys] of [
        [FEW_GROUPS, tenth],
        [tenth, tenth],
        [rows, Math.ceil(rows / 100)],
      ] as const) {
        yield row(
          `Look up ${spell(keys)} keys in ${spell(groups)}`,
          await timeLookup(groups, keys, options),
          'DuckDB join',
        );
      }
    },
  },
]);
