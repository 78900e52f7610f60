import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import polars from 'nodejs-polars';
import { afterAll, expect, test } from 'vitest';
import { bytesOf, everyType } from '../formats/results.ts';
import { encodeTable } from '../support/encode.ts';
import type { Table, Value } from '../support/table.ts';

const ROWS = 250;
const VARIANTS = (['arrow', 'arrow-file'] as const).flatMap((format) =>
  ([undefined, 'lz4', 'zstd'] as const).map((compression) => ({ format, compression })),
);

const all = everyType(ROWS);
const without = (table: Table, ...names: string[]) =>
  Object.fromEntries(Object.entries(table).filter(([name]) => !names.includes(name)));
const itemCount = (name: string) =>
  all[name]!.values.flatMap((list) => (list as Value[] | null) ?? []).length;

const folder = mkdtempSync(join(tmpdir(), 'swissagg-'));
afterAll(() => rmSync(folder, { recursive: true }));

function save(name: string, bytes: Uint8Array) {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

test.each(VARIANTS)(
  'pyarrow validates and reads $format with $compression',
  async ({ format, compression }) => {
    const reference = save('reference.arrow', encodeTable(without(all, 'strings', 'integers')));
    const result = save(`result.${format}`, await bytesOf(all, format, { compression }));
    const script = join(import.meta.dirname, 'compare.py');
    const printed = execFileSync(process.env.PYTHON ?? 'python3', [script, reference, result], {
      encoding: 'utf8',
    });
    expect(printed.trim()).toBe(`${ROWS} ${itemCount('strings')} ${itemCount('integers')}`);
  },
);

test.each(VARIANTS)('Polars reads $format with $compression', async ({ format, compression }) => {
  // Polars has no 256-bit decimals.
  const table = without(all, 'decimal256');
  const bytes = await bytesOf(table, format, { compression });
  const frame = format === 'arrow' ? polars.readIPCStream(bytes) : polars.readIPC(bytes);
  const reference = polars.readIPCStream(Buffer.from(encodeTable(without(table, 'strings', 'integers'))));
  expect(frame.drop('strings', 'integers').frameEqual(reference, true)).toBe(true);
  expect(JSON.parse(String(frame.select('strings').writeJSON({ format: 'json' })))).toEqual(
    all.strings!.values.map((strings) => ({ strings })),
  );
});
