import { createReadStream, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import * as arrow from 'apache-arrow';
import { expect, test } from 'vitest';
import { FIXTURES, fixturePath } from './fixtures.ts';
import { inChunks, readBack } from './read-back.ts';

const rows = JSON.parse(readFileSync(fixturePath('rows.json'), 'utf8'));
const tenTimes = (values) => Array(10).fill(values).flat();
const expected = {
  city: tenTimes(rows.city),
  count: tenTimes(rows.count.map((count) => (count === null ? null : BigInt(count)))),
  price: tenTimes(rows.price),
  open: tenTimes(rows.open),
};

test.each(FIXTURES)('%s is read however it comes', async (name) => {
  const path = fixturePath(name);
  const bytes = readFileSync(path);
  const unaligned = Buffer.concat([Buffer.alloc(3), bytes]).subarray(3);
  for (const input of [
    unaligned,
    new Uint8Array(bytes).buffer,
    { path },
    createReadStream(path),
    inChunks(bytes, 1),
  ]) {
    expect((await readBack(input)).columns).toMatchObject(expected);
  }
  const { columns } = await readBack(inChunks(bytes, 100), { only: ['price'], budget: 3000 });
  expect(columns).toEqual({ price: expected.price });
});

test.each([
  ['imported', arrow],
  ['required', createRequire(import.meta.url)('apache-arrow')],
])('a Table of the %s library is read', async (_, { tableFromIPC }) => {
  const table = tableFromIPC(readFileSync(fixturePath('arrow-js.arrows')));
  expect((await readBack(table)).columns).toEqual(expected);
});

test('a Table of some other copy of the library is refused, not misread', async () => {
  const { tableFromArrays } = createRequire(import.meta.url)('apache-arrow/Arrow.es2015.min');
  await expect(readBack(tableFromArrays({ k: [1] }))).rejects.toThrow('tableToIPC');
});

test("fields take their struct's nulls, and run ends may hold a dictionary", async () => {
  const { columns } = await readBack({ path: fixturePath('pyarrow-nested.arrows') });
  const masked = expected.city.map((city, row) => (row % 5 === 0 ? null : city));
  expect(columns).toEqual({ 'place.city': masked, 'place.runs': masked, coded: expected.city, ...expected });
});
