import { MAX_DEPTH, tooDeep } from '../limits.ts';
import { errorAt, unsupported } from '../place.ts';
import { parseCall } from './calls.ts';
import type { Cursor } from './cursor.ts';
import { parseExpression } from './expressions.ts';
import { INTERVAL_UNITS } from './keywords.ts';
import type { Token } from './lexer.ts';
import { type Branch, type Node, operator } from './tree.ts';
import { parseType } from './types.ts';

/** What operators work on: a literal, name, call, CASE or parenthesis, with any casts and fields after it. */
export function parseOperand(cursor: Cursor): Node {
  let node = parsePrimary(cursor);
  for (;;) {
    const at = cursor.peek();
    if (cursor.accept('::'))
      node = { kind: 'cast', at, operand: node, type: parseType(cursor), orNull: false };
    else if (cursor.accept('.')) node = parseMember(cursor, node);
    else if (cursor.accept('[')) node = parseSubscript(cursor, node, at);
    else return node;
  }
}

/** Call it just inside a parenthesis. */
export function refuseSubquery(cursor: Cursor): void {
  const opensQuery = cursor.sees('select') || cursor.sees('with') || cursor.sees('from');
  // `sum(from)` is a name that lacks its quotes.
  if (opensQuery && cursor.peek(1).key !== ')') throw unsupported(cursor.peek(), 'A subquery');
}

function parsePrimary(cursor: Cursor): Node {
  const at = cursor.peek();
  if (at.kind === 'number' || at.kind === 'string') return { kind: at.kind, at, text: cursor.next().text };
  if (at.kind === 'ordinal') return { kind: 'path', at, path: [Number(cursor.next().text) - 1] };
  if (cursor.accept('null')) return { kind: 'constant', at, value: null };
  if (cursor.accept('true') || cursor.accept('false'))
    return { kind: 'constant', at, value: at.key === 'true' };
  if (cursor.accept('case')) return parseCase(cursor, at);
  if (cursor.sees('(')) return cursor.parenthesized(() => parseInner(cursor));
  if (cursor.sees('cast', '(') || cursor.sees('try_cast', '(')) return parseCast(cursor);
  if (cursor.sees('all', '(')) throw unsupported(at, 'A comparison with ALL');
  if (cursor.sees('[') || cursor.sees('{')) throw unsupported(at, 'A list or struct literal');
  if (!cursor.seesName()) throw cursor.expected('an expression');

  const following = cursor.peek(1);
  if (at.key === 'interval' && (following.key === '(' || ['number', 'string'].includes(following.kind))) {
    return parseInterval(cursor);
  }
  if (following.key === '(') return parseCall(cursor, []);
  const namesZone =
    (following.key === 'with' || following.key === 'without') && cursor.peek(2).key === 'time';
  if (at.kind === 'word' && (following.kind === 'string' || namesZone)) return parseTypedLiteral(cursor);
  return { kind: 'name', at, parts: [cursor.next().text] };
}

function parseInner(cursor: Cursor): Node {
  refuseSubquery(cursor);
  const node = parseExpression(cursor);
  if (cursor.sees(',')) throw unsupported(cursor.peek(), 'A row value such as (a, b)');
  return node;
}

/** `user.country`, or `name.upper()` for `upper(name)`. */
function parseMember(cursor: Cursor, owner: Node): Node {
  const at = cursor.peek();
  if (at.kind === 'word' && cursor.peek(1).key === '(') return parseCall(cursor, [owner]);
  return fieldOf(owner, cursor.label(), at);
}

function parseSubscript(cursor: Cursor, owner: Node, at: Token): Node {
  if (cursor.peek().kind !== 'string') throw unsupported(at, 'Indexing or slicing');
  const field = cursor.next().text;
  cursor.expect(']');
  return fieldOf(owner, field, at);
}

function fieldOf(owner: Node, field: string, at: Token): Node {
  if (owner.kind !== 'name') throw unsupported(at, 'A field of anything but a named struct column');
  if (owner.parts.length === MAX_DEPTH) throw tooDeep(at);
  return { ...owner, parts: [...owner.parts, field] };
}

function parseCase(cursor: Cursor, at: Token): Node {
  const subject = cursor.sees('when') ? undefined : parseExpression(cursor);
  const branches: Branch[] = [];
  do {
    cursor.expect('when');
    const test = parseExpression(cursor);
    cursor.expect('then');
    branches.push({
      when: subject ? operator(test.at, '=', subject, test) : test,
      result: parseExpression(cursor),
    });
  } while (cursor.sees('when'));
  const otherwise = cursor.accept('else') ? parseExpression(cursor) : undefined;
  cursor.expect('end');
  return { kind: 'case', at, branches, otherwise };
}

function parseCast(cursor: Cursor): Node {
  const at = cursor.next();
  return cursor.parenthesized(() => {
    const operand = parseExpression(cursor);
    cursor.expect('as');
    return { kind: 'cast', at, operand, type: parseType(cursor), orNull: at.key === 'try_cast' };
  });
}

/** `DATE '2024-01-31'` */
function parseTypedLiteral(cursor: Cursor): Node {
  const at = cursor.peek();
  const type = parseType(cursor);
  if (cursor.peek().kind !== 'string') throw cursor.expected('a string');
  return { kind: 'cast', at, operand: { kind: 'string', at, text: cursor.next().text }, type, orNull: false };
}

/** `INTERVAL '1 day 2 hours'`, or an amount and a unit: `INTERVAL 15 MINUTE`, `'15' MINUTE`, `(n) MINUTE`. */
function parseInterval(cursor: Cursor): Node {
  const at = cursor.next();
  const amount = parsePrimary(cursor);
  if (!INTERVAL_UNITS.has(cursor.peek().key)) {
    if (amount.kind !== 'string') throw cursor.expected('a unit such as MINUTE');
    return { kind: 'interval', at, text: amount.text };
  }

  const unit = cursor.next().key;
  if (amount.kind !== 'number' && amount.kind !== 'string') {
    return operator(at, '*', amount, { kind: 'interval', at, text: `1 ${unit}` });
  }
  // DuckDB drops the fraction of any other unit, which nobody who writes one wants.
  const pattern = /^(milli)?second/.test(unit) ? /^[+-]?\d+(\.\d+)?$/ : /^[+-]?\d+$/;
  if (!pattern.test(amount.text.trim())) {
    const remedy = "write a fraction inside the quotes, as in INTERVAL '1.5 hours'";
    throw errorAt(
      amount.at,
      'syntax_error',
      `The amount before ${unit.toUpperCase()} must be a whole number: ${remedy}`,
    );
  }
  return { kind: 'interval', at, text: `${amount.text} ${unit}` };
}
