import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Value } from '../support/table.ts';

// The Arrow project's gold files (apache/arrow-testing, data/arrow-ipc-stream/integration), and their JSON.

const DIRECTORY = process.env.ARROW_INTEGRATION_DIR ?? '';
const JSON_SUFFIX = '.json.gz';

export const GOLD_CASES: string[] = DIRECTORY
  ? readdirSync(DIRECTORY, { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith(JSON_SUFFIX))
      .map((file) => file.slice(0, -JSON_SUFFIX.length))
  : [];

export function goldPath(name: string, extension: string): string {
  return join(DIRECTORY, `${name}.${extension}`);
}

const isUnreadable = ({ type, dictionary }) =>
  /list|map|union|interval/.test(type.name) || (dictionary && type.name === 'struct');

function references(field, own: string): string[] {
  if (isUnreadable(field)) return [];
  if (field.type.name !== 'struct') return [own];
  return field.children.flatMap((child) => references(child, `${own}."${child.name}"`));
}

/** The columns that queries can read, with structs flattened. `reference` names one in SQL. */
export function expectedColumns(name: string) {
  const json = JSON.parse(
    gunzipSync(readFileSync(goldPath(name, 'json.gz')))
      .toString()
      .replace(/(?<=[\s[])-?\d{16,}(?=[\s,\]])/g, '"$&"'),
  );

  /** One list of values for each readable leaf. */
  const leaves = (field, data): Value[][] => {
    const { type, children, dictionary } = field;
    const withNulls = (values) => values.map((value, row) => (data.VALIDITY?.[row] === 0 ? null : value));
    if (isUnreadable(field)) return [];
    if (dictionary) {
      const entries = json.dictionaries.find(({ id }) => id === dictionary.id).data.columns[0];
      const [values] = leaves({ type }, entries);
      return [withNulls(data.DATA.map((index) => values![Number(index)]))];
    }
    if (type.name === 'struct')
      return children.flatMap((child, i) => leaves(child, data.children[i])).map(withNulls);
    if (type.name === 'runendencoded') {
      const [[ends], [values]] = children.map((child, i) => leaves(child, data.children[i]));
      return [Array.from({ length: data.count }, (_, row) => values[ends.findIndex((end) => end > row)])];
    }
    return [withNulls(Array.from({ length: data.count }, (_, row) => goldValue(type, data, row)))];
  };

  const columns = json.schema.fields.flatMap((field, position) => {
    const batches = json.batches.map((batch) => leaves(field, batch.columns[position]));
    return references(field, field.type.name === 'struct' ? `"${field.name}"` : `$${position + 1}`).map(
      (reference, leaf) => ({
        reference,
        values: batches.flatMap((batch) => batch[leaf]),
      }),
    );
  });
  return { columns, rows: json.batches.reduce((total, { count }) => total + count, 0) };
}

function goldValue(type, data, row: number): Value {
  const hex = (text: string) => new Uint8Array(Buffer.from(text, 'hex'));
  if (type.name === 'null') return null;
  if (type.name.endsWith('view')) {
    const { INLINED, BUFFER_INDEX, OFFSET, SIZE } = data.VIEWS[row];
    if (INLINED !== undefined) return type.name === 'utf8view' ? INLINED : hex(INLINED);
    const bytes = hex(data.VARIADIC_DATA_BUFFERS[BUFFER_INDEX]).slice(OFFSET, OFFSET + SIZE);
    return type.name === 'utf8view' ? Buffer.from(bytes).toString() : bytes;
  }
  const value = data.DATA[row];
  if (type.name.endsWith('utf8')) return value;
  if (type.name.endsWith('binary')) return hex(value);
  if (type.name === 'bool') return Boolean(value);
  if (type.name === 'floatingpoint') return type.precision === 'SINGLE' ? Math.fround(value) : value;
  return BigInt(value);
}
