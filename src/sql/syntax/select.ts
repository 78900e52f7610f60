import { unsupported } from '../place.ts';
import { Cursor } from './cursor.ts';
import { parseDirection, parseExpression, parseSort } from './expressions.ts';
import { parseGroupBy } from './grouping.ts';
import { REFUSED_CLAUSES } from './keywords.ts';
import type { Item, Select, Star } from './tree.ts';
import { parseCount } from './types.ts';

export function parseSelect(text: string): Select {
  const cursor = new Cursor({ text });
  const at = cursor.peek();
  if (cursor.sees('with')) throw unsupported(at, 'A common table expression (WITH)');

  const leadingTable = parseFrom(cursor);
  refuseClause(cursor);
  cursor.expect('select');
  if (cursor.sees('distinct', 'on'))
    throw unsupported(cursor.peek(), 'DISTINCT ON', 'use GROUP BY with first()');
  const distinct = cursor.accept('distinct');
  if (!distinct) cursor.accept('all');

  const select: Select = {
    at,
    distinct,
    items: cursor.list(() => parseStar(cursor) ?? parseItem(cursor)),
    table: leadingTable ?? parseFrom(cursor),
    where: cursor.accept('where') ? parseExpression(cursor) : undefined,
    groupBy: acceptBy(cursor, 'group') ? parseGroupBy(cursor) : undefined,
    having: cursor.accept('having') ? parseExpression(cursor) : undefined,
    orderBy: acceptBy(cursor, 'order') ? parseOrderBy(cursor) : [],
    ...parseRange(cursor),
  };

  refuseClause(cursor);
  if (cursor.sees('with'))
    throw unsupported(cursor.peek(), 'WITH after a clause', 'write GROUP BY ROLLUP (…)');
  if (cursor.sees(';')) {
    while (cursor.accept(';'));
    if (cursor.peek().kind !== 'end') throw unsupported(cursor.peek(), 'More than one statement');
  }
  cursor.expectEnd('the next clause or the end of the query');
  return select;
}

function refuseClause(cursor: Cursor): void {
  const refused = REFUSED_CLAUSES.get(cursor.peek().key);
  if (refused) throw unsupported(cursor.peek(), refused);
}

function acceptBy(cursor: Cursor, word: string): boolean {
  if (!cursor.accept(word)) return false;
  cursor.expect('by');
  return true;
}

function parseItem(cursor: Cursor): Item {
  const prefix = cursor.seesName() && cursor.peek(1).key === ':' ? cursor.next().text : undefined;
  if (prefix !== undefined) cursor.expect(':');
  const first = cursor.peek();
  const node = parseExpression(cursor);
  return { kind: 'item', node, text: cursor.textFrom(first), alias: prefix ?? parseAlias(cursor) };
}

function parseAlias(cursor: Cursor): string | undefined {
  if (cursor.accept('as')) return parseNameOrString(cursor);
  return cursor.seesName() && !REFUSED_CLAUSES.has(cursor.peek().key) ? cursor.next().text : undefined;
}

function parseNameOrString(cursor: Cursor): string {
  return cursor.peek().kind === 'string' ? cursor.next().text : cursor.label();
}

/** `*`, `input.*` or `user.*`, then perhaps `EXCLUDE (a, b)`. */
function parseStar(cursor: Cursor): Star | undefined {
  const at = cursor.peek();
  let ahead = 0;
  while (['word', 'quoted'].includes(cursor.peek(ahead).kind) && cursor.peek(ahead + 1).key === '.')
    ahead += 2;
  if (cursor.peek(ahead).key !== '*') return undefined;

  const qualifier: string[] = [];
  while (!cursor.accept('*')) {
    qualifier.push(cursor.label());
    cursor.expect('.');
  }
  let exclude: string[] = [];
  if (cursor.accept('exclude')) {
    exclude = cursor.sees('(')
      ? cursor.parenthesized(() => cursor.list(() => cursor.label()))
      : [cursor.label()];
  }
  if (cursor.sees('replace') || cursor.sees('rename'))
    throw unsupported(cursor.peek(), 'REPLACE or RENAME after *');
  return { kind: 'star', at, qualifier, exclude };
}

/** Whatever FROM names, it means the input. Returns the name that may qualify columns. */
function parseFrom(cursor: Cursor): string | undefined {
  if (!cursor.accept('from')) return undefined;
  const at = cursor.peek();
  if (cursor.sees('(')) throw unsupported(at, 'A subquery');
  if (!cursor.seesName() && at.kind !== 'string') throw cursor.expected('a table name');
  let name = parseNameOrString(cursor);
  while (cursor.accept('.')) name = cursor.label();
  if (cursor.sees('('))
    throw unsupported(at, 'A table function', 'the table is the input, so write FROM input');

  const alias = parseAlias(cursor);
  if (cursor.sees('(')) throw unsupported(cursor.peek(), 'Renaming columns in FROM');
  if (cursor.sees(',')) throw unsupported(cursor.peek(), 'A JOIN of several tables');
  return alias ?? name;
}

function parseOrderBy(cursor: Cursor): Select['orderBy'] {
  return cursor.accept('all') ? parseDirection(cursor) : cursor.list(() => parseSort(cursor));
}

/** LIMIT or FETCH, and OFFSET, in either order. */
function parseRange(cursor: Cursor): Pick<Select, 'limit' | 'offset'> {
  const leadingOffset = parseOffset(cursor);
  const limit = cursor.accept('fetch') ? parseFetch(cursor) : parseLimit(cursor);
  return { limit, offset: leadingOffset ?? parseOffset(cursor) };
}

function parseLimit(cursor: Cursor): number | undefined {
  if (!cursor.accept('limit') || cursor.accept('all') || cursor.accept('null')) return undefined;
  const limit = parseCount(cursor);
  if (cursor.sees('%') || cursor.sees('percent')) throw unsupported(cursor.peek(), 'LIMIT as a percentage');
  return limit;
}

function parseFetch(cursor: Cursor): number {
  if (!cursor.accept('next')) cursor.expect('first');
  const limit = cursor.peek().kind === 'number' ? parseCount(cursor) : 1;
  if (!cursor.accept('row')) cursor.expect('rows');
  if (cursor.sees('with', 'ties')) throw unsupported(cursor.peek(), 'WITH TIES');
  cursor.expect('only');
  return limit;
}

function parseOffset(cursor: Cursor): number | undefined {
  if (!cursor.accept('offset')) return undefined;
  const offset = parseCount(cursor);
  if (!cursor.accept('row')) cursor.accept('rows');
  return offset;
}
