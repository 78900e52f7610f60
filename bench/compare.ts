import { spawnSync } from 'node:child_process';
import { withFile } from './data/cache.ts';
import { PYTHON } from './engines/acero.ts';
import type { EngineName } from './engines/contender.ts';
import { agree } from './fingerprint.ts';
import { measure } from './measure.ts';
import type { CommonOptions } from './options.ts';
import { type Line, MACHINE, type Results } from './report/results.ts';
import { showLine } from './report/tables.ts';
import type { Workload } from './workloads/workload.ts';

/** Times the engines one after another, dataset by dataset. Cells of other engines come from `earlier`. */
export async function compare(
  workloads: readonly Workload[],
  engines: readonly EngineName[],
  { rows, threads, runs }: CommonOptions,
  earlier?: Results,
): Promise<Results> {
  const results: Results = { machine: MACHINE, rows, threads, versions: { ...earlier?.versions }, lines: [] };

  for (const dataset of new Set(workloads.map((workload) => workload.dataset))) {
    const members = workloads.filter((workload) => workload.dataset === dataset);
    const lines = members.map(({ name, family }): Line => {
      return (
        structuredClone(earlier?.lines.find((line) => line.name === name)) ?? { name, family, cells: {} }
      );
    });

    await withFile(dataset, rows, async (file) => {
      for (const engine of engines) {
        const names = members.filter((workload) => canAnswer(engine, workload)).map(({ name }) => name);
        if (names.length === 0) continue;
        const references = Object.fromEntries(lines.map(({ name, reference }) => [name, reference]));
        const outcomes = await measure({ engine, workloads: names, rows, file, threads, runs, references });

        for (const [position, line] of lines.entries()) {
          const outcome = outcomes.get(line.name);
          if (!outcome) continue;
          if ('error' in outcome) {
            line.cells[engine] = { fault: outcome.error };
            continue;
          }
          if (engine === 'duckdb') line.reference = outcome.fingerprint;
          const right =
            line.reference && agree(line.reference, outcome.fingerprint, members[position]!.approximate);
          const fault = right ? undefined : "The answer does not match DuckDB's.";
          line.cells[engine] = { milliseconds: outcome.milliseconds, fault };
          results.versions[engine] = outcome.version;
        }
      }
    });
    console.log(lines.map(showLine).join('\n'));
    results.lines.push(...lines);
  }
  return results;
}

function canAnswer(engine: EngineName, { polars, acero }: Workload): boolean {
  return engine === 'polars' ? polars !== null : engine !== 'acero' || acero !== undefined;
}

export function isInstalled(engine: EngineName): boolean {
  if (engine === 'acero') return spawnSync(PYTHON, ['-c', 'import pyarrow.acero']).status === 0;
  return engine !== 'polars' || spawnSync(process.execPath, ['-e', 'require("nodejs-polars")']).status === 0;
}
