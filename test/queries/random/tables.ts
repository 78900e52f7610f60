import {
  type Column,
  type ColumnShape,
  encodeTable,
  LAYOUTS,
  type Random,
  randomColumn,
  type Table,
} from '../../support/index.ts';
import { COLUMN_TYPES, SORTS, type Sort, type Sql } from './sorts.ts';

export interface Sample {
  readonly table: Table;
  readonly bytes: Uint8Array;
  /** The zone of its zoned timestamps, and of DuckDB's session. */
  readonly zone: string;
  /** How a query names the columns of each sort. */
  readonly columns: Readonly<Record<Sort, readonly Sql[]>>;
}

const ZONES = ['UTC', 'America/New_York', 'Europe/Berlin', 'Asia/Kolkata', 'Australia/Sydney'];
const FIELDS = [[], [], [], [], ['f'], ['f', 'g']];

/** A table with every type, each column in a layout and with a spread of its own. */
export function randomSample(random: Random): Sample {
  const rows = random.pick(random.chance(0.1) ? [0, 1, 7, 3000] : [40, 150, 150, 400, 400, 1000]);
  const wildness = random.pick([0, 0, 0.1, 0.3, 1]);
  const zone = random.pick(ZONES);
  const table: Record<string, Column> = {};
  const columnsOf = (sort: Sort): Sql[] =>
    [...COLUMN_TYPES[sort], random.pick(COLUMN_TYPES[sort])].map((type, position) => {
      const name = `${sort}_${position}`;
      const fields = random.pick(FIELDS);
      const zoned = sort === 'zoned' ? { ...type, zone, unit: random.pick(['s', 'ms', 'us']) } : type;
      table[name] = { ...randomColumn(random, zoned, rows, randomShape(random, wildness)), fields };
      return { ours: [name, ...fields].join('.'), theirs: name };
    });
  const columns = Object.fromEntries(SORTS.map((sort) => [sort, columnsOf(sort)])) as Sample['columns'];
  const batchRows = random.pick([Infinity, 1 + (rows >> 2), [1, 0, 63, 64, 65, 500]]);
  return { table, zone, columns, bytes: encodeTable(table, { batchRows, garbage: true }) };
}

function randomShape(random: Random, wildness: number): ColumnShape {
  const isWild = random.chance(wildness);
  return {
    layout: random.pick(['plain', ...LAYOUTS]),
    nulls: random.pick([0, 0, 0, 0, 0.02, 0.02, 0.2, 0.2, 0.2, 0.5, 0.9, 1]),
    cardinality: random.pick([1, 3, 3, 12, 12, 100, undefined, undefined]),
    range: random.pick(isWild ? ['small', 'moderate', 'full'] : ['small', 'moderate']),
    edges: isWild ? random.pick([0.02, 0.3, 1]) : 0,
  };
}
