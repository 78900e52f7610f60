import { CHUNK_BYTES, ChunkBuffer } from '../arrow/write/chunks.ts';
import type { Field } from '../core/schema.ts';
import type { ResultBatch } from '../core/vectors.ts';
import { type CellWriter, cellWriter } from './cells.ts';
import { type Dialect, JSON_DIALECT, writeString } from './dialects.ts';
import { writeAscii } from './numbers.ts';

/** The fixed text around a format's values. */
interface Layout {
  readonly dialect: Dialect;
  readonly head: Uint8Array;
  /** What comes before each column's value. */
  readonly labels: readonly Uint8Array[];
  readonly rowEnd: string;
  readonly betweenRows: string;
  readonly tail: string;
}

export function jsonLayout(fields: readonly Field[]): Layout {
  return { ...ndjsonLayout(fields), head: Buffer.from('['), rowEnd: '}', betweenRows: ',\n', tail: ']\n' };
}

export function ndjsonLayout(fields: readonly Field[]): Layout {
  const labels = uniqueNames(fields).map((name, i) =>
    Buffer.from(`${i === 0 ? '{' : ','}${JSON.stringify(name)}:`),
  );
  return { dialect: JSON_DIALECT, head: Buffer.of(), labels, rowEnd: '}\n', betweenRows: '', tail: '' };
}

export function csvLayout(fields: readonly Field[], dialect: Dialect): Layout {
  const labels = fields.map((_, i) => Buffer.from(i === 0 ? '' : ','));
  const header = new ChunkBuffer();
  fields.forEach(({ name }, i) => {
    header.append(labels[i]!);
    writeString(header, name, dialect);
  });
  writeAscii(header, '\n');
  return { dialect, head: header.take(), labels, rowEnd: '\n', betweenRows: '', tail: '' };
}

export function* writeText(
  fields: readonly Field[],
  batches: Iterable<ResultBatch>,
  layout: Layout,
): Generator<Uint8Array, void> {
  const out = new ChunkBuffer();
  out.append(layout.head);
  let rowsBefore = 0;
  for (const { rows, columns } of batches) {
    const cells = fields.map(({ type }, i) => cellWriter(type, columns[i]!, layout.dialect));
    for (let row = 0; row < rows; row++) {
      if (rowsBefore + row > 0) writeAscii(out, layout.betweenRows);
      writeRow(out, cells, row, layout);
      if (out.length >= CHUNK_BYTES) yield out.take();
    }
    rowsBefore += rows;
  }
  writeAscii(out, layout.tail);
  if (out.length > 0) yield out.take();
}

function writeRow(out: ChunkBuffer, cells: readonly CellWriter[], row: number, layout: Layout): void {
  for (let column = 0; column < cells.length; column++) {
    const label = layout.labels[column]!;
    const bytes = out.reserve(label.length);
    const at = out.length;
    for (let i = 0; i < label.length; i++) bytes[at + i] = label[i]!;
    out.length = at + label.length;
    cells[column]!(out, row);
  }
  writeAscii(out, layout.rowEnd);
}

/** Most JSON readers keep only one of two equal keys, so repeats become `name_1`, `name_2` and so on. */
function uniqueNames(fields: readonly Field[]): string[] {
  const given = new Set(fields.map(({ name }) => name));
  const lastSuffix = new Map<string, number>();
  return fields.map(({ name }) => {
    let suffix = lastSuffix.get(name);
    if (suffix === undefined) {
      lastSuffix.set(name, 0);
      return name;
    }
    do suffix++;
    while (given.has(`${name}_${suffix}`));
    lastSuffix.set(name, suffix);
    return `${name}_${suffix}`;
  });
}
