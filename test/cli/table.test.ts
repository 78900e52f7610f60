import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { csvToTable } from '../../src/cli/table.ts';

function tableOf(csv: string, chunkBytes: number) {
  const bytes = Buffer.from(csv);
  const starts = Array.from({ length: Math.ceil(bytes.length / chunkBytes) }, (_, i) => i * chunkBytes);
  return text(csvToTable(starts.map((start) => bytes.subarray(start, start + chunkBytes))));
}

test.each([1, 1000])(
  'columns line up and control characters are spelled out, in chunks of %i',
  async (chunkBytes) => {
    const csv = 'name,n\n東京,1\n"a\n""b""",-2.5\n\x1b[2J\u202e,\n"",10\n';
    expect((await tableOf(csv, chunkBytes)).split('\n')).toEqual([
      'name                n',
      '───────────────  ────',
      '東京                1',
      'a\\n"b"           -2.5',
      '\\u001b[2J\\u202e  NULL',
      '                   10',
      '',
    ]);
  },
);

test('every row of a long result is shown', async () => {
  const numbers = Array.from({ length: 3000 }, (_, i) => i);
  const lines = (await tableOf(`n\n${numbers.join('\n')}\n`, 500)).split('\n');
  expect(lines.slice(2, -1).map(Number)).toEqual(numbers);
});
