import type { Cursor } from './cursor.ts';
import { parseExpression } from './expressions.ts';
import type { Grouping } from './tree.ts';

/** What follows GROUP BY. */
export function parseGroupBy(cursor: Cursor): 'all' | Grouping {
  if (cursor.accept('all') || cursor.accept('*')) return 'all';
  return { kind: 'product', at: cursor.peek(), parts: cursor.list(() => parseGrouping(cursor)) };
}

function parseGrouping(cursor: Cursor): Grouping {
  const at = cursor.peek();
  const parts = (parse: (cursor: Cursor) => Grouping): Grouping[] =>
    cursor.nested(() => cursor.parenthesized(() => cursor.list(() => parse(cursor))));

  if (cursor.accept('grouping', 'sets')) return { kind: 'sets', at, parts: parts(parseGrouping) };
  for (const kind of ['rollup', 'cube'] as const) {
    if (!cursor.sees(kind, '(')) continue;
    cursor.next();
    return { kind, at, parts: parts(parseKeys) };
  }
  return parseKeys(cursor);
}

/** One key, or any number of them in parentheses. */
function parseKeys(cursor: Cursor): Grouping {
  const at = cursor.peek();
  const parseKey = (): Grouping => ({ kind: 'key', node: parseExpression(cursor) });
  if (cursor.accept('(', ')')) return { kind: 'product', at, parts: [] };
  if (!seesTuple(cursor)) return parseKey();
  return { kind: 'product', at, parts: cursor.parenthesized(() => cursor.list(parseKey)) };
}

/** `(a, b)` is two keys, while `(a + b) * 2` is one. */
function seesTuple(cursor: Cursor): boolean {
  if (!cursor.sees('(')) return false;
  for (let ahead = 1, depth = 1; depth > 0; ahead++) {
    const { kind, key } = cursor.peek(ahead);
    if (kind === 'end') break;
    if (key === ',' && depth === 1) return true;
    if (key === '(' || key === '[') depth++;
    if (key === ')' || key === ']') depth--;
  }
  return false;
}
