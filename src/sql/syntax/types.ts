import type { DataType } from '../../core/types.ts';
import { locate, unsupported } from '../place.ts';
import { namedType } from '../typing/index.ts';
import type { Cursor } from './cursor.ts';

/** A type's name, such as `int`, `decimal(18, 2)` or `timestamp(3) with time zone`. */
export function parseType(cursor: Cursor): DataType {
  const at = cursor.peek();
  if (!cursor.seesName()) throw cursor.expected('a type');
  let name = cursor.next().text.toLowerCase();
  if (name === 'double' && cursor.accept('precision')) name = 'double precision';
  if (name === 'character' && cursor.accept('varying')) name = 'varchar';

  const parameters = cursor.sees('(')
    ? cursor.parenthesized(() => cursor.list(() => parseCount(cursor)))
    : [];
  if (name === 'timestamp' || name === 'time') {
    if (cursor.accept('with', 'time', 'zone')) name += ' with time zone';
    else cursor.accept('without', 'time', 'zone');
  }
  if (cursor.sees('[')) throw unsupported(at, 'A list type');
  return locate(at, () => namedType(name, parameters));
}

/** A whole number. One too large to be exact is larger than anything that it could count. */
export function parseCount(cursor: Cursor): number {
  const { kind, text } = cursor.peek();
  if (kind !== 'number' || !/^\d+$/.test(text)) throw cursor.expected('a whole number');
  cursor.next();
  return Math.min(Number(text), Number.MAX_SAFE_INTEGER);
}
