import { PEERS } from '../engines/contender.ts';
import { byFamily, type Cell, geometricMean, type Line, type Results, speedup } from './results.ts';

const ENGINES = ['swissagg', ...PEERS] as const;
const TITLES = { swissagg: 'swissagg', duckdb: 'DuckDB', polars: 'Polars', acero: 'Acero' };

/** A row of a Markdown table that also lines up in a terminal. */
export function tableRow([first = '', ...rest]: readonly string[]): string {
  return `| ${[first.padEnd(32), ...rest.map((cell) => cell.padStart(11))].join(' | ')} |`;
}

export function tableHead(titles: readonly string[]): string {
  const rules = titles.map((_, position) => (position === 0 ? '-'.repeat(32) : `${'-'.repeat(10)}:`));
  return `${tableRow(titles)}\n${tableRow(rules)}`;
}

export const showTime = (milliseconds: number): string => milliseconds.toFixed(milliseconds < 100 ? 1 : 0);
export const showRatio = (ratio: number | undefined): string => (ratio ? `${ratio.toFixed(2)}x` : '');

export const LINES_HEAD = tableHead([
  'Workload (ms)',
  'Rows out',
  ...ENGINES.map((name) => TITLES[name]),
  'Speed-up',
]);

export function showLine(line: Line): string {
  const rows = line.reference?.rows.toLocaleString('en-US') ?? '';
  return tableRow([
    line.name,
    rows,
    ...ENGINES.map((name) => showCell(line.cells[name])),
    showRatio(speedup(line)),
  ]);
}

function showCell(cell: Cell | undefined): string {
  if (!cell) return '';
  if (cell.milliseconds === undefined) return 'failed';
  return `${showTime(cell.milliseconds)}${cell.fault ? ' (!)' : ''}`;
}

export function showSetting({ machine, rows, threads, versions, peersFrom }: Results): string {
  const engines = ENGINES.flatMap((name) => (versions[name] ? `${TITLES[name]} ${versions[name]}` : []));
  const caveat = peersFrom
    ? ` For tuning only: the peers' times are from ${peersFrom}, not from this run.`
    : '';
  return `${rows.toLocaleString('en-US')} rows, ${threads} threads, ${machine}. ${engines.join(', ')}.${caveat}`;
}

export function showSummary({ lines }: Results): string {
  const families: [string, Line[]][] = byFamily(lines);
  const headline = lines.filter((line) => line.family !== 'functions');
  if (families.length > 1)
    families.push([headline.length < lines.length ? 'all but functions' : 'all', headline]);

  const rows = families.map(([family, members]) => {
    const ratios = members.flatMap((line) => speedup(line) ?? []);
    const under = (limit: number): string => String(ratios.filter((ratio) => ratio < limit).length);
    const spread = ratios.length > 0 ? [geometricMean(ratios), Math.min(...ratios)].map(showRatio) : ['', ''];
    return tableRow([family, `${ratios.length} of ${members.length}`, ...spread, under(2), under(1)]);
  });
  return [tableHead(['Family', 'Answered', 'Geo. mean', 'Worst', 'Under 2x', 'Under 1x']), ...rows].join(
    '\n',
  );
}

export function showFaults({ lines }: Results): string {
  return lines
    .flatMap(({ name, cells }) =>
      ENGINES.flatMap((engine) =>
        cells[engine]?.fault ? `- ${name}, ${TITLES[engine]}: ${cells[engine].fault}` : [],
      ),
    )
    .join('\n');
}
