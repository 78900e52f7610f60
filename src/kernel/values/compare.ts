import { type I32, i32 } from '../../wasm/index.ts';
import { bytesEqual, compareBytes } from './bytes.ts';
import { holdsBytes, type SqlValue } from './value.ts';

/** Whether `a` sorts before `b`. They have one type, and nulls are the caller's business. NaN is greatest. */
export function isLess(a: SqlValue, b: SqlValue): I32 {
  const { type } = a;
  if (type.kind === 'null') return i32(0);
  if (type.kind === 'boolean') return a.boolean.lt(b.boolean);
  if (type.kind === 'float') return a.float.ge(b.float).or(a.float.isNaN()).not();
  if (holdsBytes(type)) return compareBytes(a.bytes, b.bytes).lt(0);
  const [left, right] = [a.words, b.words];
  const signedWord = type.kind === 'integer' && !type.signed ? -1 : left.length - 1;
  return left
    .map((word, i) => (i === signedWord ? word.lt(right[i]!) : word.ltU(right[i]!)))
    .reduce((lower, less, i) => left[i]!.eq(right[i]!).select(lower, less));
}

/** Whether `a` and `b` are one key: NaN equals NaN. Nulls are the caller's business. */
export function isEqual(a: SqlValue, b: SqlValue): I32 {
  const { type } = a;
  if (type.kind === 'null') return i32(1);
  if (type.kind === 'boolean') return a.boolean.eq(b.boolean);
  if (type.kind === 'float') return a.float.eq(b.float).or(a.float.isNaN().and(b.float.isNaN()));
  if (holdsBytes(type)) return bytesEqual(a.bytes, b.bytes);
  return a.words.map((word, i) => word.eq(b.words[i]!)).reduce((all, equal) => all.and(equal));
}
