import { describe, expect, test } from 'vitest';
import { encodeTable } from '../support/encode.ts';
import { randomColumn } from '../support/generate.ts';
import { Random } from '../support/random.ts';
import { column, LAYOUTS, showValue, type Table, TYPES } from '../support/table.ts';
import { inChunks, readBack } from './read-back.ts';

function expectValues(actual, table: Table) {
  for (const [name, { values }] of Object.entries(table)) {
    expect(showValue(actual.columns[name]) === showValue(values), name).toBe(true);
  }
}

describe.each(LAYOUTS)('every type in the %s layout', (layout) => {
  const random = new Random(7);
  const table = Object.fromEntries(
    Object.entries(TYPES).map(([name, type]) => [
      name,
      randomColumn(random, type, 150, {
        nulls: random.pick([0, 0.02, 0.4]),
        range: 'full',
        edges: 0.2,
        layout,
      }),
    ]),
  );

  test.each([[[150]], [[3, 0, 1, 13, 8, 70]]])('comes back from batches of %j rows', async (batchRows) => {
    const bytes = encodeTable(table, { batchRows, garbage: true });
    expectValues(await readBack(bytes), table);
    expectValues(await readBack(inChunks(bytes, 61)), table);
    expectValues(await readBack(inChunks(bytes, 4099), { budget: 1024 }), table);
  });
});

describe.each(LAYOUTS)('a large batch in the %s layout', (layout) => {
  const random = new Random(11);
  const rows = 64_000;
  const text = (row) => (random.chance(0.1) ? null : `é${row >> 1}`.padEnd(row % 8 < 2 ? 9 : 150, '.'));
  const table = {
    text: column(
      TYPES.string,
      Array.from({ length: rows }, (_, row) => text(row)),
      layout,
    ),
    number: randomColumn(random, TYPES.decimal256, rows, { nulls: 0.1, layout }),
    flag: randomColumn(random, TYPES.boolean, rows, { nulls: 0.1, layout }),
  };
  const bytes = encodeTable(table, { garbage: true });

  test('is cut into slices', async () => {
    const actual = await readBack(bytes);
    expectValues(actual, table);
    if (layout !== 'dictionary') expect(actual.batchRows.length).toBeGreaterThan(2);
    expect(actual.batchRows.slice(0, -1).filter((count) => count % 64 !== 0)).toEqual([]);
  });

  test('is gathered as it arrives', async () => {
    expectValues(await readBack(inChunks(bytes, 65_521)), table);
  });

  test.skipIf(layout === 'dictionary')(
    'goes through a temporary file when it is past its share',
    async () => {
      const actual = await readBack(inChunks(bytes, 65_521), { budget: 2 ** 20 });
      expectValues(actual, table);
      expect(actual.peakBytes).toBeLessThan(bytes.length);
    },
  );
});
