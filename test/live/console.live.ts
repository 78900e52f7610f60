import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Table, tableFromArrays, tableToIPC, vectorFromArray } from 'apache-arrow';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { encodeTable } from '../support/encode.ts';
import { column, decimal, TYPES } from '../support/table.ts';
import { openConsole, settled, tableOf } from './support/browser.ts';
import { scratchFolder, serveCheckout, shell } from './support/processes.ts';
import { AIRPORTS, COUNTS, FLIGHTS, SAMPLE, sortedRows } from './support/sample.ts';

const { url } = await serveCheckout();

const keysAndCounts = (table: (string | null)[][]) => table.slice(1).map((row) => row.slice(0, 2).join());

async function openSample(options?: Parameters<typeof openConsole>[1]) {
  const page = await openConsole(url, options);
  await page.getByRole('button', { name: 'Sample' }).click();
  await settled(page);
  return page;
}

async function upload(page: Page, bytes: Uint8Array, name = 'data.arrow') {
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: 'Choose a file' }).click();
  await (await chooser).setFiles({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(bytes) });
  await settled(page);
}

async function type(page: Page, sql: string) {
  await page.getByRole('radio', { name: 'SQL' }).check();
  await page.getByLabel('SQL query').fill(sql);
  await page.keyboard.press('Control+Enter');
  await settled(page);
}

/** Runs the command that the page offers, in a folder that holds only the file. */
async function runCurl(page: Page, name: string, bytes: Uint8Array, env = {}) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, name), bytes);
  return shell(await page.locator('#curl').innerText(), { cwd, env: { ...process.env, ...env } });
}

test('the sample gives columns, a table, a chart, timings and a curl command', async () => {
  const page = await openSample();
  expect(await page.locator('#columns span').allTextContents()).toEqual(Object.keys(FLIGHTS[0].toJSON()));
  const table = await tableOf(page);
  expect(table[0]).toEqual(['origin', 'count(*)', 'avg(delay)']);
  expect(keysAndCounts(table)).toEqual(COUNTS);

  const widths = await page.locator('.bar').evaluateAll((bars) => bars.map((bar) => bar.clientWidth));
  const counts = table.slice(1).map((row) => Number(row[1]));
  for (const [i, count] of counts.entries())
    expect(widths[i]! / widths[0]!).toBeCloseTo(count / counts[0]!, 1);

  expect(await page.locator('#timings').innerText()).toMatch(/partial [\d.]+ m?s/);
  expect(sortedRows(await runCurl(page, 'sample.arrow', SAMPLE))).toEqual(table.slice(1).map(String));
});

test('two keys make a pivot table', async () => {
  const page = await openSample();
  await page.getByRole('button', { name: 'Add key' }).click();
  await page.getByRole('radio', { name: 'Pivot' }).check();
  const count = (from: string, to: string) =>
    String(FLIGHTS.filter(({ origin, destination }) => origin === from && destination === to).length || '');
  expect(await tableOf(page)).toEqual([
    ['origin ↓ destination →', ...AIRPORTS],
    ...AIRPORTS.map((from) => [from, ...AIRPORTS.map((to) => count(from, to))]),
  ]);
});

test('a time key draws a line for each value of the second key', async () => {
  const page = await openSample();
  await page.getByLabel('Key', { exact: true }).selectOption('departure');
  await page.getByRole('button', { name: 'Add key' }).click();
  await settled(page);
  const paths = await page
    .locator('.plot path')
    .evaluateAll((all) => all.map((path) => path.getAttribute('d')!));
  expect(paths.map((path) => path.match(/[ML]/g)!.length)).toEqual(AIRPORTS.map(() => 7));
  expect(await page.locator('.axis span').allTextContents()).toEqual(['2025-01-06', '2025-01-12']);
});

test('the keyboard alone picks a query', async () => {
  const page = await openConsole(url);
  async function tabTo(selector: string) {
    for (let presses = 0; presses < 40; presses++) {
      await page.keyboard.press('Tab');
      if (await page.locator(`${selector}:focus`).count()) return;
    }
    throw new Error(`Tab never reaches ${selector}.`);
  }
  await tabTo('.take-sample');
  await page.keyboard.press('Enter');
  await settled(page);
  await tabTo('.chip.key select');
  await page.keyboard.press('ArrowDown');
  await tabTo('.chip.aggregate button');
  await page.keyboard.press('Enter');
  await tabTo('#where');
  await page.keyboard.type("origin = 'SEA'\n");
  await tabTo('#order');
  await page.keyboard.press('ArrowDown');
  await tabTo('#limit');
  await page.keyboard.type('1\n');

  const means = AIRPORTS.map((to) => {
    const flown = FLIGHTS.filter((f) => f.origin === 'SEA' && f.destination === to && f.delay !== null);
    return { to, mean: flown.reduce((sum, { delay }) => sum + delay, 0) / flown.length || 0 };
  });
  const [worst] = means.sort((a, b) => b.mean - a.mean);
  const [head, ...rows] = await tableOf(page);
  expect(head).toEqual(['destination', 'avg(delay)']);
  expect(rows.map(([to, mean]) => ({ to, mean: Number(mean) }))).toEqual([worst]);
});

test('a dropped file opens, and a file of another format is explained', async () => {
  const page = await openConsole(url);
  async function drop(bytes: Uint8Array) {
    const dataTransfer = await page.evaluateHandle((content) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(content)], 'dropped'));
      return transfer;
    }, Array.from(bytes));
    await page.dispatchEvent('main', 'drop', { dataTransfer });
  }
  await drop(Buffer.from('PAR1'.padEnd(64, '\0')));
  expect(await page.getByRole('alert').innerText()).toContain('Parquet');
  await drop(SAMPLE);
  expect(keysAndCounts(await tableOf(page))).toEqual(COUNTS);
});

test('a file that has changed on disk is explained', async () => {
  const path = join(scratchFolder(), 'data.arrow');
  writeFileSync(path, SAMPLE);
  const page = await openConsole(url);
  await page.locator('#file-field').setInputFiles(path);
  await settled(page);
  utimesSync(path, 1000, 1000);
  await page.getByRole('button', { name: 'Run' }).click();
  expect(await page.getByRole('alert').innerText()).toContain('data.arrow has changed');
});

test('a bad query shows its cause in place of the last result', async () => {
  const page = await openSample();
  await type(page, 'SELECT orgin, count(*) GROUP BY ALL');
  expect(await page.getByRole('alert').innerText()).toContain('origin');
  expect(await page.locator('#result').isVisible()).toBe(false);
  await type(page, 'SELECT origin, count(*) WHERE distance < 0 GROUP BY ALL');
  expect(await page.locator('#summary').innerText()).toMatch(/^0 rows/);
});

test('every digit is shown, and columns keep their order', async () => {
  const page = await openConsole(url);
  await upload(
    page,
    encodeTable({
      id: column(TYPES.uint64, [2n ** 64n - 1n, 2n ** 64n - 2n]),
      price: column(decimal(38, 20), [10n ** 37n + 1n, -100n]),
      ratio: column(TYPES.float64, [Number.NaN, 1e300]),
    }),
  );
  await type(
    page,
    'SELECT id, sum(price) AS "2", max(ratio) AS "1", list(id) AS ids GROUP BY ALL ORDER BY 1',
  );
  expect(await tableOf(page)).toEqual([
    ['id', '2', '1', 'ids'],
    ['18446744073709551614', '-0.00000000000000000100', '1e+300', '[18446744073709551614]'],
    ['18446744073709551615', '100000000000000000.00000000000000000001', 'NaN', '[18446744073709551615]'],
  ]);
});

test('names and values stay text in the page, the query and the command', async () => {
  const fileName = `-it's [1-2] {a,b} $(echo x) \`echo y\` \\ \x1b.arrow`;
  const columnName = `<b>"it's"</b> $HOME, & \u202e`;
  const values = ['","x":[1}\\', '<img src=x>', 'null'];
  const bytes = encodeTable({
    [columnName]: column(TYPES.string, [...values, null]),
    order: column(TYPES.int32, [1, 2, 3, 4]),
  });
  const page = await openConsole(url);
  await upload(page, bytes, fileName);
  expect(await tableOf(page)).toEqual([
    [columnName, 'count(*)', 'avg("order")'],
    ...[...values, 'null'].map((value, i) => [value, '1', `${i + 1}.0`]),
  ]);
  expect(await page.locator('table :is(img, b)').count()).toBe(0);
  expect(await page.locator('table i').count()).toBe(1);
  expect(await page.locator('#curl').innerText()).toMatch(/^[\n -~]+$/);
  expect(await runCurl(page, fileName, bytes)).toContain('\n<img src=x>,1,2.0\nnull,1,3.0\n,1,4.0\n');
});

test("a struct's fields are columns", async () => {
  const page = await openConsole(url);
  const user = vectorFromArray([{ 'home town': 'Bern' }, { 'home town': 'Bern' }]);
  await upload(page, tableToIPC(new Table({ user })));
  expect(await page.locator('#columns span').allTextContents()).toEqual(['user.home town']);
  expect((await tableOf(page))[1]).toEqual(['Bern', '2']);
});

test.each(['file', 'stream'] as const)('a large %s is paged and cut, and uploaded once', async (format) => {
  const page = await openConsole(url);
  const id = Int32Array.from({ length: 500_000 }, (_, row) => row);
  let schemaRequests = 0;
  page.on('request', (request) => (schemaRequests += Number(request.url().includes('/v1/schema'))));
  await upload(page, tableToIPC(tableFromArrays({ id }), format));
  expect(schemaRequests).toBe(1);
  expect(await page.locator('#summary').innerText()).toMatch(/^The first 50,000 rows/);
  expect(await page.locator('#cut').isVisible()).toBe(true);
  await page.getByRole('button', { name: 'Next' }).click();
  const ids = (await tableOf(page)).slice(1).map(([key]) => Number(key));
  expect(ids).toEqual([...id.subarray(100, 200)]);
  expect(await page.locator('*').count()).toBeLessThan(1000);
});

test('it asks for the token, and keeps it out of the command', async () => {
  const token = 'the-right-token';
  const page = await openConsole((await serveCheckout('--token', token)).url);
  async function enter(text: string) {
    await page.getByLabel('needs its token').fill(text);
    await page.keyboard.press('Enter');
    await settled(page);
  }
  await page.getByLabel('needs its token').waitFor();
  await page.getByRole('button', { name: 'Sample' }).click();
  await settled(page);
  await enter('a-wrong-token');
  expect(await page.getByRole('alert').innerText()).toContain('The token is wrong');
  await enter(token);
  expect(keysAndCounts(await tableOf(page))).toEqual(COUNTS);
  expect(await page.content()).not.toContain(token);
  expect(await runCurl(page, 'sample.arrow', SAMPLE, { SWISSAGG_TOKEN: token })).toContain(COUNTS[0]);
});

test('it lists named aggregations and shows their results', async () => {
  const sql = 'SELECT origin, count(*) GROUP BY ALL';
  await fetch(`${url}/v1/aggregations/flights`, { method: 'PUT', body: JSON.stringify({ sql }) });
  await fetch(`${url}/v1/aggregations/flights/batches`, { method: 'POST', body: SAMPLE });
  const page = await openConsole(url);
  await page.getByRole('button', { name: /^flights.*2,000 rows · 8 groups/ }).click();
  expect(keysAndCounts(await tableOf(page)).sort()).toEqual(COUNTS);
  expect(sortedRows(await shell(await page.locator('#curl').innerText()))).toEqual(COUNTS);
});

test('a narrow screen needs no sideways scrolling', async () => {
  const page = await openSample({ viewport: { width: 340, height: 700 }, colorScheme: 'dark' });
  await page.getByRole('button', { name: 'Add key' }).click();
  await page.getByRole('radio', { name: 'Pivot' }).check();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(340);
});

test('the page has a strict policy', async () => {
  const { headers } = await fetch(url);
  expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; .*require-trusted-types-for/);
  expect(headers.get('content-security-policy')).not.toMatch(/unsafe|\*|data:/);
});
