import {
  block,
  forRange,
  type I32,
  type I64,
  i32,
  i64,
  increment,
  int64,
  type Jump,
  loop,
  V128,
  variable,
} from '../../wasm/index.ts';
import { allocateScratch } from '../runtime/region.ts';
import { lowBytes } from '../values/bytes.ts';
import { floatRank } from '../values/floats.ts';
import { listItem } from '../values/slots.ts';
import { type Bytes, holdsBytes, type SqlValue, zeroUnderNull } from '../values/value.ts';

export interface SortTerm {
  readonly value: SqlValue;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

const SIGN = -(2n ** 63n);
/** A string goes seven bytes to a word. The eighth counts them, or is 8 if more follow. */
const STRING_STEP = 7;
const REVERSED = [7, 6, 5, 4, 3, 2, 1, 0, 8, 9, 10, 11, 12, 13, 14, 15];

/**
 * Words in scratch memory that compare, unsigned and in turn, as the terms do. No key is a proper prefix of
 * another, so sorting needs to know nothing of the query.
 */
export function sortKey(terms: readonly SortTerm[]): Bytes {
  const values = terms.map(({ value }) => zeroUnderNull(value));
  const address = allocateScratch(
    values.reduce((words, value) => words.add(mostWords(value)), i32(0)).mul(8),
  );
  const end = variable(address);
  const append = (word: I64): void => {
    int64.store(end.get(), word);
    increment(end, 8);
  };
  spellTerms(terms, append);
  return { address, length: end.get().sub(address) };
}

/** Jumps unless the terms sort before the key at `other`. It stops at the first word that differs. */
export function expectBefore(terms: readonly SortTerm[], other: I32, otherwise: Jump): void {
  const at = variable(other);
  block((isBefore) => {
    spellTerms(terms, (word) => {
      const theirs = int64.load(at.get());
      otherwise(word.gtU(theirs));
      isBefore(word.ltU(theirs));
      increment(at, 8);
    });
    otherwise();
  });
}

function spellTerms(terms: readonly SortTerm[], append: (word: I64) => void): void {
  for (const { value, descending, nullsFirst } of terms) {
    if (value.isNull !== undefined) append(value.isNull.xor(Number(nullsFirst)).toI64U());
    spell(zeroUnderNull(value), (word) => append(descending ? word.xor(-1) : word));
  }
}

/** Negative, zero or positive. */
export function compareSortKeys(a: Bytes, b: I32): I32 {
  const order = variable(i32(0));
  block((decided) =>
    forRange(0, a.length, 8, (at) => {
      const [left, right] = [int64.load(a.address.add(at)), int64.load(b.add(at))];
      order.set(left.gtU(right).sub(left.ltU(right)));
      decided(order.get());
    }),
  );
  return order.get();
}

function mostWords(value: SqlValue): I32 {
  const { type } = value;
  if (holdsBytes(type)) return value.bytes.length.divU(STRING_STEP).add(2);
  if (type.kind !== 'list') return i32(value.parts.length + 1);
  const words = variable(i32(2));
  eachItem(value, (item) => increment(words, mostWords(item)));
  return words.get();
}

function eachItem(list: SqlValue, visit: (item: SqlValue) => void): void {
  if (list.type.kind !== 'list') return;
  const { item } = list.type;
  forRange(0, list.bytes.length, 1, (i) => visit(zeroUnderNull(listItem(item, list.bytes.address, i).get())));
}

function spell(value: SqlValue, append: (word: I64) => void): void {
  const { type } = value;
  if (type.kind === 'boolean') append(value.boolean.toI64U());
  else if (type.kind === 'float') append(floatRank(value.float).xor(SIGN));
  else if (type.kind === 'integer' && !type.signed) append(value.integer);
  else if (holdsBytes(type)) spellBytes(value.bytes, append);
  else if (type.kind === 'list') {
    eachItem(value, (item) => {
      append(item.isNull!.toI64U().add(1));
      spell(item, append);
    });
    append(i64(0));
  } else for (const [i, word] of value.words.toReversed().entries()) append(i === 0 ? word.xor(SIGN) : word);
}

function spellBytes({ address, length }: Bytes, append: (word: I64) => void): void {
  const at = variable(i32(0));
  loop((done) => {
    const left = length.sub(at.get());
    const bytes = lowBytes(int64.load(address.add(at.get())), left.min(STRING_STEP));
    const vector = V128.splat('i64x2', bytes);
    append(
      vector
        .shuffle(vector, REVERSED)
        .i64Lane(0)
        .or(left.min(STRING_STEP + 1).toI64U()),
    );
    done(left.leU(STRING_STEP));
    increment(at, STRING_STEP);
  });
}
