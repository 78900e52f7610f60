import { byteWidth, type DataType } from '../../core/types.ts';
import { type Cell, type F64, type I32, type I64, i64, increment, when } from '../../wasm/index.ts';
import { Int128 } from '../values/int128.ts';
import { partsOf } from '../values/value.ts';
import { integerField, type StateField } from './fields.ts';
import { isUint64 } from './numbers.ts';
import { type Reducer, reducer } from './reducer.ts';

export type DigitFields = Record<string, StateField<Cell<I64>>>;

/**
 * Sums integers of any width exactly. The total is `digit0 + digit1 * 2^64 + …`, and every digit is signed,
 * so that a total that hovers around zero carries no more often than any other: almost never. There is one
 * digit more than the input has words, which no number of rows can overflow.
 */
export function exactSum(type: DataType): Reducer<DigitFields> {
  const onlyForManyRows = byteWidth(type)! <= 4;
  const carries = partsOf(type).map((_, i) => [`digit${i + 1}`, integerField({ onlyForManyRows })]);
  return reducer<DigitFields>({
    name: 'sum',
    fields: { digit0: integerField(), ...Object.fromEntries(carries) },
    addsArgument: true,
    neutral: 0,
    update(state, { args }) {
      const digits = Object.values(state);
      const { words } = args[0]!;
      const low = words[0]!;
      addTo(digits, low);
      if (words.length === 1 && !isUint64(type)) return;
      // What was added is the low word read as signed. For most values that is all there is.
      const whole = isUint64(type) ? [low, i64(0)] : words;
      when(fitsWords(whole, 1).not(), () => {
        for (const [i, word] of whole.slice(1).entries()) {
          addTo(digits.slice(i + 1), word);
          addTo(digits.slice(i + 1), whole[i]!.shrU(63));
        }
      });
    },
    combine(state, other) {
      const digits = Object.values(state);
      for (const [i, digit] of Object.values(other).entries()) addTo(digits.slice(i), digit.get());
    },
  });
}

function addTo([digit, ...higher]: readonly Cell<I64>[], amount: I64): void {
  if (higher.every(({ isFixed }) => isFixed)) return void increment(digit!, amount);
  const before = digit!.get();
  const after = before.add(amount);
  digit!.set(after);
  const wrapped = after.xor(before).and(after.xor(amount)).lt(0);
  when(wrapped, () => addTo(higher, amount.shr(63).or(1)));
}

/** Whether the first `count` words of a number in two's complement are all of it. */
function fitsWords(words: readonly I64[], count: number): I32 {
  const sign = words[count - 1]!.shr(63);
  return words
    .slice(count)
    .reduce((stray, word) => stray.or(word.xor(sign)), i64(0))
    .isZero();
}

/** The total, which means something only if it `fits`. */
export function exactTotal(state: Record<string, Cell<I64>>): { total: Int128; fits: I32 } {
  let borrow = i64(0);
  const words = Object.values(state).map((cell) => {
    const digit = cell.get();
    const word = digit.add(borrow);
    borrow = digit.or(word).shr(63);
    return word;
  });
  return { total: Int128.ofWords(words), fits: fitsWords(words, 2) };
}

export function approximateTotal(state: Record<string, Cell<I64>>): F64 {
  return Object.values(state)
    .map((digit) => digit.get().toF64())
    .reduceRight((higher, digit) => higher.mul(2 ** 64).add(digit));
}
