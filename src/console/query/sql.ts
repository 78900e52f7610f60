import type { ColumnSummary } from '../../core/schema.ts';
import { RESERVED } from '../../sql/syntax/keywords.ts';

export interface Key {
  readonly column: ColumnSummary;
  /** What a time is truncated to. */
  readonly unit?: string;
}

export interface Aggregate {
  readonly name: string;
  /** None for a count of rows. */
  readonly column?: ColumnSummary;
}

export interface Picks {
  readonly keys: readonly Key[];
  readonly aggregates: readonly Aggregate[];
  readonly where: string;
  /** By the keys, or by the first aggregate. */
  readonly order: 'keys' | 'DESC' | 'ASC';
  readonly limit: string;
}

export const COUNT_DISTINCT = 'count distinct';

export function toSql({ keys, aggregates, where, order, limit }: Picks): string {
  const items = [...keys.map(keySql), ...aggregates.map(aggregateSql)];
  const sort = order === 'keys' || aggregates.length === 0 ? 'ALL' : `${keys.length + 1} ${order}`;
  const clauses = [
    `SELECT ${items.join(', ') || 'count(*)'}`,
    where.trim() && `WHERE ${where.trim()}`,
    keys.length > 0 && `GROUP BY ALL ORDER BY ${sort}`,
    limit && `LIMIT ${limit}`,
  ];
  return clauses.filter(Boolean).join('\n');
}

function keySql({ column, unit }: Key): string {
  return unit ? `date_trunc('${unit}', ${reference(column)}) AS ${unit}` : reference(column);
}

function aggregateSql({ name, column }: Aggregate): string {
  const argument = column ? reference(column) : '*';
  return name === COUNT_DISTINCT ? `count(DISTINCT ${argument})` : `${name}(${argument})`;
}

function reference({ path }: ColumnSummary): string {
  const isPlain = (name: string): boolean => /^[a-z_]\w*$/i.test(name) && !RESERVED.has(name.toLowerCase());
  return path.map((name) => (isPlain(name) ? name : `"${name.replaceAll('"', '""')}"`)).join('.');
}
