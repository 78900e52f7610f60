import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { compare, isInstalled } from './compare.ts';
import { type EngineName, PEERS } from './engines/contender.ts';
import { choices, readOptions } from './options.ts';
import { drawChart } from './report/chart.ts';
import { publish } from './report/publish.ts';
import type { Results } from './report/results.ts';
import { LINES_HEAD, showFaults, showLine, showSetting, showSummary } from './report/tables.ts';
import { CORE, WORKLOADS } from './workloads/index.ts';
import { FAMILIES, type Workload } from './workloads/workload.ts';

const options = readOptions(
  `npm run bench -- [options]: times the library beside its peers, and checks every answer against DuckDB's.

  --core           only eight workloads, one for each way of finding a group
  --family LIST    of ${FAMILIES.join(', ')} (default: all but functions)
  --huge           also db-benchmark at ten times the rows, where each engine holds over 6 GB of input
  --peers LIST     of ${PEERS.join(', ')} (default: those installed; DuckDB always runs)
  --out FILE       where the results go as JSON (default build/results.json, or build/tuning.json)
  --against FILE   for tuning: times only swissagg, and takes the peers' times from earlier results
  --publish FILE   times nothing, and redraws docs/performance.md and its chart from earlier results`,
  {
    core: { type: 'boolean' },
    family: { type: 'string', default: 'db-benchmark,keys,analytics' },
    huge: { type: 'boolean' },
    peers: { type: 'string' },
    out: { type: 'string' },
    against: { type: 'string' },
    publish: { type: 'string' },
  },
);

if (options.publish) publishResults(load(options.publish));
else await run();

async function run(): Promise<void> {
  const workloads = chosenWorkloads();
  const earlier = options.against ? load(options.against) : undefined;
  if (earlier && (earlier.rows !== options.rows || earlier.threads !== options.threads)) {
    throw new Error(
      `${options.against} was measured with --rows ${earlier.rows} --threads ${earlier.threads}.`,
    );
  }
  const untimed = earlier && workloads.find(({ name }) => !earlier.lines.some((line) => line.name === name));
  if (untimed)
    throw new Error(`${options.against} lacks ${untimed.name}. Narrow the run, or time the peers again.`);

  const engines: EngineName[] = [...(earlier ? [] : chosenPeers()), 'swissagg'];
  console.log(LINES_HEAD);
  const results = { ...(await compare(workloads, engines, options, earlier)), peersFrom: options.against };
  console.log(['', showSummary(results), showSetting(results), showFaults(results)].join('\n\n').trimEnd());

  const out = options.out ?? (earlier ? 'build/tuning.json' : 'build/results.json');
  mkdirSync(dirname(out), { recursive: true });
  writeFileSync(out, JSON.stringify(results, null, 1));
  if (results.lines.some(({ cells }) => cells.swissagg?.fault)) process.exitCode = 1;
}

function chosenWorkloads(): Workload[] {
  const families = choices('family', options.family, FAMILIES);
  const workloads = WORKLOADS.filter(
    ({ name, family, dataset }) =>
      families.includes(family) &&
      options.match.test(name) &&
      (!options.core || CORE.includes(name)) &&
      (options.huge || (dataset.scale ?? 1) <= 1),
  );
  if (workloads.length === 0) throw new Error('No workload fits the options. See --help.');
  return workloads;
}

function chosenPeers(): EngineName[] {
  if (options.peers) return [...new Set(['duckdb' as const, ...choices('peers', options.peers, PEERS)])];
  const missing = PEERS.filter((peer) => !isInstalled(peer));
  if (missing.length > 0) console.log(`Not installed, so left out: ${missing.join(', ')}. See --help.\n`);
  return PEERS.filter((peer) => !missing.includes(peer));
}

function load(file: string): Results {
  return JSON.parse(readFileSync(file, 'utf8'));
}

function publishResults(results: Results): void {
  if (results.peersFrom)
    throw new Error('These results are from tuning. Publish a run that timed the peers too.');
  const table = [LINES_HEAD, ...results.lines.map(showLine)].join('\n');
  const markdown = [showSetting(results), showSummary(results), table, showFaults(results)].join('\n\n');
  if (results.lines.every(({ family }) => family === 'functions')) publish('functions', markdown);
  else {
    publish('workloads', markdown);
    writeFileSync('docs/performance.svg', drawChart(results));
  }
}
