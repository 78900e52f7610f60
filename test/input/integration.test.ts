import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sortRows } from '../support/compare.ts';
import { rowsOf } from '../support/engine.ts';
import { showValue } from '../support/table.ts';
import { expectedColumns, GOLD_CASES, goldPath } from './gold.ts';
import { inChunks, readBack } from './read-back.ts';

describe.skipIf(GOLD_CASES.length === 0)("the Arrow project's integration files", () => {
  const cases = (endian: boolean) =>
    GOLD_CASES.filter((name) => name.includes('bigendian') === endian).flatMap((name) => [
      [name, 'stream'],
      [name, 'arrow_file'],
    ]);

  test.each(cases(false))('%s.%s holds the values of its JSON', async (name, extension) => {
    const path = goldPath(name, extension);
    const { columns, rows } = expectedColumns(name);
    const expected = columns.map(({ values }) => showValue(values));
    for (const input of [{ path }, inChunks(readFileSync(path), 509)]) {
      const actual = await readBack(input);
      expect(actual.values.map(showValue)).toEqual(expected);
      expect(actual.batchRows.reduce((a, b) => a + b, 0)).toBe(rows);
    }
  });

  test.each(cases(false))('%s.%s is grouped by each column as its JSON implies', async (name, extension) => {
    const bytes = readFileSync(goldPath(name, extension));
    const { columns, rows } = expectedColumns(name);
    expect(await rowsOf(bytes, 'SELECT count(*)', { tiny: false })).toEqual([[BigInt(rows)]]);
    // The decimal cases differ only in precision, and a kernel for each takes too long for every run.
    const stride = name.includes('decimal') && !process.env.ARROW_INTEGRATION_FULL ? 9 : 1;
    for (const { reference, values } of columns.filter((_, i) => i % stride === 0)) {
      if (reference.endsWith('""')) continue; // SQL cannot name a field that has no name.
      const counts = new Map();
      for (const value of values)
        counts.set(showValue(value), [value, (counts.get(showValue(value))?.[1] ?? 0n) + 1n]);
      const actual = await rowsOf(bytes, `SELECT ${reference}, count(*) GROUP BY 1`, { tiny: false });
      expect(actual, reference).toEqual(sortRows([...counts.values()]));
    }
  });

  test.each(cases(true))('%s.%s is refused as big-endian', async (name, extension) => {
    await expect(readBack({ path: goldPath(name, extension) })).rejects.toMatchObject({
      code: 'unsupported_arrow',
      message: expect.stringContaining('big-endian'),
    });
  });
});
