import { errorAt, unsupported } from '../place.ts';
import type { Cursor } from './cursor.ts';
import { parseExpression, parseSort, parseValue } from './expressions.ts';
import { refuseSubquery } from './operands.ts';
import type { Node, NodeOf, Sort } from './tree.ts';

type Call = NodeOf<'call'>;

const TRIM_SIDES: ReadonlyMap<string, string> = new Map([
  ['both', 'trim'],
  ['leading', 'ltrim'],
  ['trailing', 'rtrim'],
]);

/** The aggregates that take WITHIN GROUP, each with the name of its ordinary form. */
const ORDERED_SETS: ReadonlyMap<string, string> = new Map([
  ['percentile_cont', 'quantile_cont'],
  ['percentile_disc', 'quantile_disc'],
  ['mode', 'mode'],
]);

/** A function's name, its arguments and its modifiers. `leading` is what stood before a dot. */
export function parseCall(cursor: Cursor, leading: readonly Node[]): Node {
  const at = cursor.next();
  const empty: Call = { kind: 'call', at, name: at.text.toLowerCase(), args: [] };
  let call = cursor.parenthesized(() => parseInside(cursor, empty));
  call = { ...call, args: [...leading, ...call.args] };
  if (cursor.accept('within', 'group')) call = parseWithinGroup(cursor, call);
  if (cursor.sees('filter', '(')) call = { ...call, filter: parseFilter(cursor) };
  if (cursor.sees('over')) throw unsupported(cursor.peek(), 'A window function (OVER)');
  return call;
}

function parseInside(cursor: Cursor, call: Call): Call {
  if (cursor.sees(')')) return call;
  if (cursor.sees('*')) {
    if (call.name === 'columns') throw unsupported(call.at, 'COLUMNS');
    if (call.name !== 'count')
      throw errorAt(cursor.peek(), 'syntax_error', 'Only count takes *: name a column');
    cursor.next();
    return call;
  }
  switch (call.name) {
    case 'extract':
      return parseExtract(cursor, call);
    case 'substring':
      return parseSubstring(cursor, call);
    case 'position':
      return parsePosition(cursor, call);
    case 'trim':
      return parseTrim(cursor, call);
    default:
      return parseArguments(cursor, call);
  }
}

function parseArguments(cursor: Cursor, call: Call): Call {
  refuseSubquery(cursor);
  const distinct = cursor.accept('distinct');
  if (!distinct) cursor.accept('all');
  const args = cursor.list(() => {
    if (call.name.includes('quantile') && cursor.sees('[')) {
      throw unsupported(cursor.peek(), `A list in ${call.name}`, 'call it once for each fraction');
    }
    return parseExpression(cursor);
  });
  const order = cursor.sees('order') ? parseOrderBy(cursor) : undefined;
  if (cursor.sees('ignore', 'nulls') || cursor.sees('respect', 'nulls')) {
    throw unsupported(cursor.peek(), 'IGNORE NULLS or RESPECT NULLS', 'use FILTER (WHERE x IS NOT NULL)');
  }
  return { ...call, args, distinct, order };
}

function parseOrderBy(cursor: Cursor): Sort[] {
  cursor.expect('order', 'by');
  return cursor.list(() => parseSort(cursor));
}

function parseFilter(cursor: Cursor): Node {
  cursor.expect('filter');
  return cursor.parenthesized(() => {
    cursor.accept('where');
    return parseExpression(cursor);
  });
}

/** `percentile_cont(0.5) WITHIN GROUP (ORDER BY x)` is `quantile_cont(x, 0.5)`. */
function parseWithinGroup(cursor: Cursor, call: Call): Call {
  const name = ORDERED_SETS.get(call.name);
  const [sort, ...others] = cursor.parenthesized(() => parseOrderBy(cursor));
  if (!name || sort!.descending || others.length > 0) {
    const only = `it takes one ascending expression, after ${[...ORDERED_SETS.keys()].join(', ')}`;
    throw unsupported(call.at, 'This use of WITHIN GROUP', only);
  }
  return { ...call, name, args: [sort!.node, ...call.args] };
}

/** `extract(year FROM x)` */
function parseExtract(cursor: Cursor, call: Call): Call {
  const at = cursor.peek();
  const part: Node = { kind: 'string', at, text: at.kind === 'string' ? cursor.next().text : cursor.label() };
  cursor.expect('from');
  return { ...call, name: 'date_part', args: [part, parseExpression(cursor)] };
}

/** `substring(x FROM 2 FOR 3)`, with either part or both, or with commas. */
function parseSubstring(cursor: Cursor, call: Call): Call {
  const args = cursor.list(() => parseExpression(cursor));
  if (args.length === 1) {
    if (cursor.accept('from')) args.push(parseExpression(cursor));
    else if (cursor.sees('for')) args.push({ kind: 'number', at: call.at, text: '1' });
    if (cursor.accept('for')) args.push(parseExpression(cursor));
  }
  return { ...call, args };
}

/** `position(needle IN text)` */
function parsePosition(cursor: Cursor, call: Call): Call {
  const needle = parseValue(cursor);
  cursor.expect('in');
  return { ...call, name: 'strpos', args: [parseExpression(cursor), needle] };
}

/** `trim(LEADING 'x' FROM text)`, where the side and the characters are optional, or with commas. */
function parseTrim(cursor: Cursor, call: Call): Call {
  const side = TRIM_SIDES.get(cursor.peek().key);
  if (side) cursor.next();
  const before = cursor.sees('from') ? [] : cursor.list(() => parseExpression(cursor));
  const args = cursor.accept('from') ? [parseExpression(cursor), ...before] : before;
  return { ...call, name: side ?? 'trim', args };
}
