import { BOOLEAN } from '../../core/types.ts';
import { errorAt, unsupported } from '../place.ts';
import type { Cursor } from './cursor.ts';
import type { Token } from './lexer.ts';
import { parseOperand, refuseSubquery } from './operands.ts';
import { type Direction, type Node, operator, type Sort } from './tree.ts';

/** How tightly operators bind, loosest first. */
const OR = 1;
const AND = 2;
const NOT = 3;
const IS = 4;
const COMPARISON = 5;
const PREDICATE = 6;
const OTHER = 7;
const SUM = 8;
const PRODUCT = 9;
const POWER = 10;
const ZONE = 11;
const SIGN = 12;

/** An operator that follows its first operand. `parse` reads what comes after the operator's own token. */
interface Infix {
  readonly level: number;
  parse(cursor: Cursor, left: Node, at: Token): Node;
}

const PREDICATES: ReadonlyMap<string, Infix> = new Map([
  ['in', { level: PREDICATE, parse: parseIn }],
  ['between', { level: PREDICATE, parse: parseBetween }],
  ['like', { level: PREDICATE, parse: parseLike }],
  ['ilike', { level: PREDICATE, parse: parseLike }],
  ['similar', { level: PREDICATE, parse: parseSimilar }],
  ['glob', refused('GLOB', 'use LIKE')],
]);

const INFIXES: ReadonlyMap<string, Infix> = new Map([
  ['or', { level: OR, parse: chain(OR) }],
  ['and', { level: AND, parse: chain(AND) }],
  ['is', { level: IS, parse: parseIs }],
  ['isnull', { level: IS, parse: (_, left, at) => operator(at, 'is_null', left) }],
  ['notnull', { level: IS, parse: (_, left, at) => operator(at, 'not', operator(at, 'is_null', left)) }],
  ...['=', '<>', '<', '<=', '>', '>='].map((name) => [name, comparison(name)] as const),
  ['==', comparison('=')],
  ['!=', comparison('<>')],
  ...PREDICATES,
  ['not', { level: PREDICATE, parse: parseNegated }],
  ['||', binary('||', OTHER)],
  ['~', binary('regexp_matches', PREDICATE)],
  ...['+', '-'].map((name) => [name, binary(name, SUM)] as const),
  ...['*', '/', '//', '%'].map((name) => [name, binary(name, PRODUCT)] as const),
  ['**', binary('**', POWER)],
  ['^', binary('**', POWER)],
  ['at', { level: ZONE, parse: parseZone }],
  ['collate', refused('COLLATE', 'strings compare as bytes')],
  ...'& | << >> -> ->> := => ~* !~ !~* ~~ ~~* !~~ !~~*'
    .split(' ')
    .map((symbol) => [symbol, refused(`The operator ${symbol}`)] as const),
]);

export function parseExpression(cursor: Cursor): Node {
  return parseAbove(cursor, 0);
}

/** An expression that stops before IN, for `position(a IN b)`. */
export function parseValue(cursor: Cursor): Node {
  return parseAbove(cursor, PREDICATE);
}

export function parseSort(cursor: Cursor): Sort {
  return { node: parseExpression(cursor), ...parseDirection(cursor) };
}

export function parseDirection(cursor: Cursor): Direction {
  const descending = cursor.accept('desc');
  if (!descending) cursor.accept('asc');
  const nullsFirst = cursor.accept('nulls', 'first');
  if (!nullsFirst) cursor.accept('nulls', 'last');
  return { descending, nullsFirst };
}

/** An expression whose operators all bind more tightly than `level`. */
function parseAbove(cursor: Cursor, level: number): Node {
  return cursor.nested(() => {
    let left = parsePrefixed(cursor);
    for (let endsInTest = false; ; ) {
      const infix = INFIXES.get(cursor.peek().key);
      if (!infix || infix.level <= level) return left;
      // Dialects disagree on what `a IS NULL - b + c` means.
      if (endsInTest && infix.level > PREDICATE) {
        throw errorAt(cursor.peek(), 'syntax_error', 'Put the test before this operator in parentheses');
      }
      left = infix.parse(cursor, left, cursor.next());
      endsInTest = infix.level <= PREDICATE;
    }
  });
}

function parsePrefixed(cursor: Cursor): Node {
  const at = cursor.peek();
  if (cursor.accept('not')) return operator(at, 'not', parseAbove(cursor, NOT));
  if (cursor.accept('+')) return parseAbove(cursor, SIGN);
  if (!cursor.accept('-')) return parseOperand(cursor);

  const operand = parseAbove(cursor, SIGN);
  // The sign belongs to the literal, or the least int64 could not be written.
  if (operand.kind !== 'number') return operator(at, 'negate', operand);
  return {
    kind: 'number',
    at,
    text: operand.text.startsWith('-') ? operand.text.slice(1) : `-${operand.text}`,
  };
}

function binary(name: string, level: number): Infix {
  return { level, parse: (cursor, left, at) => operator(at, name, left, parseAbove(cursor, level)) };
}

function comparison(name: string): Infix {
  return {
    level: COMPARISON,
    parse(cursor, left, at): Node {
      const right = parseAbove(cursor, COMPARISON);
      if (INFIXES.get(cursor.peek().key)?.level === COMPARISON) {
        throw errorAt(cursor.peek(), 'syntax_error', 'Comparisons do not chain: join them with AND');
      }
      return operator(at, name, left, right);
    },
  };
}

/** One node for a whole run of AND or OR, however long. */
function chain(level: number): Infix['parse'] {
  return (cursor, left, at) => {
    const args = [left];
    do args.push(parseAbove(cursor, level));
    while (cursor.accept(at.key));
    return { kind: 'operator', at, name: at.key, args };
  };
}

function refused(what: string, remedy?: string): Infix {
  return {
    level: OTHER,
    parse(_cursor, _left, at): never {
      throw unsupported(at, what, remedy);
    },
  };
}

function parseIs(cursor: Cursor, left: Node, at: Token): Node {
  const negated = cursor.accept('not');
  const negateIf = (condition: boolean, test: Node): Node => (condition ? operator(at, 'not', test) : test);

  if (cursor.accept('null') || cursor.accept('unknown'))
    return negateIf(negated, operator(at, 'is_null', left));
  if (cursor.accept('distinct', 'from')) {
    return negateIf(negated, operator(at, 'is_distinct_from', left, parseAbove(cursor, IS)));
  }
  if (!cursor.sees('true') && !cursor.sees('false'))
    throw cursor.expected('NULL, TRUE, FALSE or DISTINCT FROM');
  const truth: Node = { kind: 'constant', at, value: cursor.next().key === 'true' };
  const condition: Node = { kind: 'cast', at, operand: left, type: BOOLEAN, orNull: false };
  return negateIf(!negated, operator(at, 'is_distinct_from', condition, truth));
}

function parseNegated(cursor: Cursor, left: Node, at: Token): Node {
  if (cursor.accept('null')) return operator(at, 'not', operator(at, 'is_null', left));
  const predicate = PREDICATES.get(cursor.peek().key);
  if (!predicate) throw cursor.expected('IN, BETWEEN, LIKE or ILIKE');
  return operator(at, 'not', predicate.parse(cursor, left, cursor.next()));
}

function parseIn(cursor: Cursor, left: Node, at: Token): Node {
  const bracketed = cursor.accept('[');
  if (!bracketed) cursor.expect('(');
  refuseSubquery(cursor);
  const items = cursor.list(() => parseExpression(cursor));
  cursor.expect(bracketed ? ']' : ')');
  return { kind: 'operator', at, name: 'in', args: [left, ...items] };
}

function parseBetween(cursor: Cursor, left: Node, at: Token): Node {
  const low = parseValue(cursor);
  cursor.expect('and');
  return operator(at, 'between', left, low, parseValue(cursor));
}

function parseLike(cursor: Cursor, left: Node, at: Token): Node {
  const pattern = parseValue(cursor);
  const escapes = cursor.accept('escape') ? [parseValue(cursor)] : [];
  return operator(at, at.key, left, pattern, ...escapes);
}

function parseSimilar(cursor: Cursor, left: Node, at: Token): Node {
  cursor.expect('to');
  return operator(at, 'regexp_full_match', left, parseValue(cursor));
}

function parseZone(cursor: Cursor, left: Node, at: Token): Node {
  cursor.expect('time', 'zone');
  return operator(at, 'timezone', parseAbove(cursor, ZONE), left);
}
