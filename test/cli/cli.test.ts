import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { tableFromIPC, tableToIPC } from 'apache-arrow';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { MANIFEST } from '../../src/core/manifest.ts';
import { SAMPLE, SMALL, startService, wideBody } from '../server/service.ts';
import { MAIN } from '../support/command.ts';
import { column, encodeTable, TYPES } from '../support/index.ts';

const SUMS = ['--by', 'k', '--agg', 'sum(v)', '--order', 'k'];

const folder = mkdtempSync(join(tmpdir(), 'swissagg-'));
afterAll(() => rmSync(folder, { recursive: true }));

const dictionaryFile = tableToIPC(
  tableFromIPC(encodeTable({ k: column(TYPES.string, ['a'], 'dictionary'), v: column(TYPES.int32, [10]) })),
  'file',
);
const FILES = {
  'sample.arrow': SAMPLE,
  'small.arrows': SMALL,
  'dictionary.arrow': dictionaryFile,
  'old.csv': 'old',
};
for (const [name, bytes] of Object.entries(FILES)) writeFileSync(join(folder, name), bytes);

function start(args: string[], env = {}) {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd: folder, env });
  onTestFinished(() => void child.kill('SIGKILL'));
  child.stdin.on('error', () => {});
  return child;
}

/** Without `input`, standard input stays open, and the command must end all the same. */
async function run(args: string[], input?: Uint8Array, env = {}) {
  const child = start(args, env);
  if (input) child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  return { stdout, stderr, code };
}

test('query reads a file, standard input, or several inputs in either format', async () => {
  expect(await run(['query', 'small.arrows', ...SUMS])).toEqual({
    code: 0,
    stderr: '',
    stdout: 'k,sum(v)\nZürich,2\na,4\n',
  });
  expect((await run(['query', '--sql', 'SELECT count(*) AS n', '--format', 'json'], SAMPLE)).stdout).toBe(
    '[{"n":2000}]\n',
  );
  expect((await run(['query', 'dictionary.arrow', 'dictionary.arrow', ...SUMS])).stdout).toBe(
    'k,sum(v)\na,20\n',
  );
  expect((await run(['query', 'small.arrows', '-', ...SUMS], SMALL)).stdout).toBe(
    'k,sum(v)\nZürich,4\na,8\n',
  );
});

test('--output takes its format from its name, and a failure leaves the old file', async () => {
  expect((await run(['query', 'small.arrows', '--by', 'missing', '-o', 'old.csv'])).code).toBe(1);
  expect(readFileSync(join(folder, 'old.csv'), 'utf8')).toBe('old');
  expect(readdirSync(folder).sort()).toEqual(Object.keys(FILES).sort());

  expect((await run(['query', 'small.arrows', ...SUMS, '-o', 'new.arrow'])).code).toBe(0);
  const written = readFileSync(join(folder, 'new.arrow'));
  expect([written.toString('latin1', 0, 6), tableFromIPC(written).numRows]).toEqual(['ARROW1', 2]);
});

test('--url gives the same table as a local run', async () => {
  const { url } = await startService({ token: 'sesame' });
  const args = [
    'query',
    'sample.arrow',
    '--by',
    'origin',
    '--agg',
    'max(delay)',
    '--order',
    'origin',
    '--format',
    'table',
  ];
  const local = await run(args);
  expect(local.stdout).toMatch(/^origin {2}max\(delay\)\n─{6} {2}─{10}\nATL {12}\d{3}\n/);
  expect(await run([...args, '--url', url], undefined, { SWISSAGG_TOKEN: 'sesame' })).toEqual(local);
  expect(await run([...args, '--url', url])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('token'),
  });
});

test('a reader that leaves early is no error', async () => {
  const child = start(['query', '--by', 'k']);
  child.stdin.end(wideBody());
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [0, null]]);
});

test('schema lists the columns, without waiting for the end of a stream', async () => {
  expect((await run(['schema', 'sample.arrow'])).stdout).toContain('departure    timestamp(ms, UTC)\n');
  const child = start(['schema', '--format', 'json']);
  child.stdin.write(SMALL);
  expect(JSON.parse(await text(child.stdout))).toEqual([
    { name: 'k', type: 'string' },
    { name: 'v', type: 'int32' },
  ]);
});

test.each([
  [['--version'], 0, MANIFEST.version],
  [['--help'], 0, 'serve'],
  [['query', '--help'], 0, '--max-groups N'],
  [['qeury'], 2, "no command 'qeury'"],
  [['query', '--bye', 'k'], 2, 'no flag --bye.'],
  [['help'], 0, 'serve'],
  [['help', 'merge'], 0, '--emit'],
  [['query', 'small.arrows'], 2, 'no query'],
  [['query', ...SUMS, '--where', 'v>1', '--where', 'v<3'], 2, 'only once'],
  [['query', ...SUMS, '--format', 'xml'], 2, '--format must be'],
  [['query', 'small.arrows', ...SUMS, '-o', './small.arrows'], 2, 'also an input'],
  [['query', 'none\x1b.arrow', ...SUMS], 1, 'no file none\\u001b.arrow'],
  [['query', 'small.arrows', 'old.csv', ...SUMS], 1, 'old.csv: '],
  [['serve', '--memory', 'lots'], 2, '--memory'],
])('%j exits with %i', async (args, code, message) => {
  const result = await run(args);
  expect(result.code).toBe(code);
  expect(code === 0 ? result.stdout : result.stderr).toContain(message);
});

test('serve answers, logs, and exits with 0 on SIGTERM', async () => {
  const child = start(['serve'], { SWISSAGG_PORT: '0' });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const nextLine = async () => JSON.parse((await lines.next()).value);
  const [url] = (await nextLine()).msg.match(/http:\S+/);
  const response = await fetch(`${url}/v1/aggregate?agg=count(*)&format=csv`, {
    method: 'POST',
    body: SAMPLE,
  });
  expect(await response.text()).toBe('count(*)\n2000\n');
  expect(await nextLine()).toMatchObject({
    status: 200,
    rows: 2000,
    id: response.headers.get('x-request-id'),
  });
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('partial and merge carry states between this process and a service', async () => {
  const remote = ['--url', (await startService()).url];
  await run(['partial', 'small.arrows', ...SUMS, '-o', 'a.state']);
  await run(['partial', 'dictionary.arrow', ...SUMS, '--buckets', '4', ...remote, '-o', 'b.state']);
  await run(['merge', 'a.state', 'b.state', '--emit', 'state', ...remote, '-o', 'c.state']);
  expect((await run(['merge', 'c.state', 'a.state'])).stdout).toBe('k,sum(v)\nZürich,4\na,18\n');
  expect(await run(['merge', 'small.arrows'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not a state'),
  });
  for (const name of ['a', 'b', 'c']) rmSync(join(folder, `${name}.state`));
});
