import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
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

  test.each(cases(true))('%s.%s is refused as big-endian', async (name, extension) => {
    await expect(readBack({ path: goldPath(name, extension) })).rejects.toMatchObject({
      code: 'unsupported_arrow',
      message: expect.stringContaining('big-endian'),
    });
  });
});
