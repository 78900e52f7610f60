import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { openConsole, tableOf } from './support/browser.ts';
import { CHECKOUT, freshCopy, run, scratchFolder, serve, shell } from './support/processes.ts';
import { COUNTS, SAMPLE, sortedRows } from './support/sample.ts';

/** Enough rows to start the threads. It never closes the engine, and must exit all the same. */
const PROGRAM = `
import { createEngine, type Engine, SwissaggError } from 'swissagg';
import { createClient, type Row } from 'swissagg/client';
import { readFileSync } from 'node:fs';
import { Table, tableFromIPC } from 'apache-arrow';

const sample = readFileSync('sample.arrow');
const engine: Engine = await createEngine({ threads: 2 });
const many = new Table(Array(500).fill(tableFromIPC(sample).batches).flat());
const local: Table = await engine.aggregateToTable(many, { by: 'origin', agg: 'count(*) // 500 AS n' });

const client = createClient({ url: process.argv[2]! });
const remote: Row[] = await client.aggregateToRows(sample, 'SELECT origin, count(*) AS n GROUP BY ALL');

// @ts-expect-error The option has three values, and this is none of them.
const refusal: unknown = await engine.aggregate(sample, { by: 'origin' }, { probe: 'fast' }).catch((error) => error);

const lines = (rows: Row[]): string[] => rows.map(({ origin, n }) => origin + ',' + n).sort();
console.log(JSON.stringify([lines(local.toArray()), lines(remote), refusal instanceof SwissaggError]));
`;

const TSCONFIG = {
  compilerOptions: {
    strict: true,
    skipLibCheck: false,
    module: 'nodenext',
    target: 'es2022',
    types: ['node'],
  },
  files: ['program.ts'],
};

const SOURCES = {
  async 'npm pack'(copy: string) {
    symlinkSync(join(CHECKOUT, 'node_modules'), join(copy, 'node_modules'));
    await shell('npm pack', { cwd: copy });
    return join(copy, readdirSync(copy).find((name) => name.endsWith('.tgz'))!);
  },
  async 'a git URL'(copy: string) {
    await shell('git init -q && git add -A && git -c user.name=test -c user.email= commit -qm copy', {
      cwd: copy,
    });
    return `git+${pathToFileURL(copy)}`;
  },
};

describe.each(Object.keys(SOURCES) as (keyof typeof SOURCES)[])('installed from %s', (source) => {
  const cwd = scratchFolder();
  const binary = join(cwd, 'node_modules/.bin/swissagg');
  let service: Awaited<ReturnType<typeof serve>>;

  beforeAll(async () => {
    writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
    writeFileSync(join(cwd, 'sample.arrow'), SAMPLE);
    await run(['npm', 'install', await SOURCES[source](await freshCopy())], { cwd });
    service = await serve([binary, 'serve'], { cwd });
  });

  test('the binary answers', async () => {
    const query = ['query', 'sample.arrow', '--by', 'origin', '--agg', 'count(*)', '--format', 'csv'];
    expect(sortedRows(await run([binary, ...query], { cwd }))).toEqual(COUNTS);
  });

  test('a strict TypeScript program uses the library and the client, and exits', async () => {
    writeFileSync(join(cwd, 'program.ts'), PROGRAM);
    writeFileSync(join(cwd, 'tsconfig.json'), JSON.stringify(TSCONFIG));
    await run([join(CHECKOUT, 'node_modules/.bin/tsc')], { cwd });
    const printed = await run([process.execPath, 'program.js', service.url], { cwd, timeout: 60_000 });
    expect(JSON.parse(printed)).toEqual([COUNTS, COUNTS, true]);
  });

  test('internals cannot be imported', async () => {
    const script = "import('swissagg/dist/src/engine/engine.js').catch((error) => console.log(error.code))";
    expect(await run([process.execPath, '-e', script], { cwd })).toBe('ERR_PACKAGE_PATH_NOT_EXPORTED\n');
  });

  test('the console answers', async () => {
    const page = await openConsole(service.url);
    await page.getByRole('button', { name: 'Sample' }).click();
    const rows = (await tableOf(page)).slice(1);
    expect(rows.map((row) => row.slice(0, 2).join()).sort()).toEqual(COUNTS);
  });

  test('the service exits cleanly on SIGTERM', async () => {
    expect(await service.stop()).toBe(0);
  });
});
