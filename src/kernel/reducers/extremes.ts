import { byteWidth, type DataType, FLOAT64, INT32, INT64 } from '../../core/types.ts';
import { block, type I32, type I64, type Jump, when } from '../../wasm/index.ts';
import { compareInline, ifStartsLower } from '../values/bytes.ts';
import { isLess } from '../values/compare.ts';
import { holdsBytes, SqlValue } from '../values/value.ts';
import { integerField, type ValueCell, valueField } from './fields.ts';
import {
  type AggregateFunction,
  type Implementation,
  implementation,
  reducer,
  type State,
} from './reducer.ts';

export type Extreme = 'min' | 'max';

/** Whether `a` lies strictly further towards the extreme than `b`. */
export function beats(extreme: Extreme, a: SqlValue, b: SqlValue): I32 {
  return extreme === 'min' ? isLess(a, b) : isLess(b, a);
}

export function extremeOf(extreme: Extreme, type: DataType): Implementation {
  const fitsRegister = !holdsBytes(type) && (byteWidth(type) ?? Infinity) <= 8;
  return fitsRegister ? branchFree(extreme, type) : storingRarely(extreme, type);
}

/** Starts from the value that every other beats or equals. */
function branchFree(extreme: Extreme, type: DataType): Implementation {
  const kept = keptAs(type);
  const neutral = rangeOf(kept)[extreme === 'min' ? 1 : 0];
  const offer = (best: ValueCell, value: SqlValue): void => {
    const [offered, current] = [new SqlValue(kept, value.parts), best.get()];
    // There each row would wait for the choice before it, while a branch soon stops being taken.
    if (best.isInRegisters) return void when(beats(extreme, offered, current), () => best.set(offered));
    const winner =
      // The instruction lets NaN win, which is right only for the maximum.
      kept.kind === 'float' && extreme === 'max'
        ? offered.float.max(current.float)
        : beats(extreme, offered, current).select(offered.parts[0]!, current.parts[0]!);
    best.set(new SqlValue(kept, [winner]));
  };
  return implementation({
    reducer: reducer({
      name: extreme,
      fields: { value: valueField(kept, neutral) },
      neutral,
      update: ({ value }, { args }) => offer(value, args[0]!),
      combine: ({ value }, other) => offer(value, other.value.get()),
    }),
    ignoresRepeats: true,
    finalize: ({ value }) => new SqlValue(type, value.get().parts),
  });
}

/** A plain number type, whose ends are valid values and which needs no conversion. */
function keptAs(type: DataType): DataType {
  if (type.kind === 'float') return FLOAT64;
  if (type.kind === 'integer') return type;
  return byteWidth(type) === 4 ? INT32 : INT64;
}

function rangeOf(type: DataType): readonly [least: bigint | number, greatest: bigint | number] {
  if (type.kind !== 'integer') return [-Infinity, NaN];
  const size = 1n << BigInt(type.bits);
  return type.signed ? [-size / 2n, size / 2n - 1n] : [0n, size - 1n];
}

/** Jumps if `value` may replace what a cell holds, as it may on a tie if `tiesMatter`. */
function expectLoser(
  extreme: Extreme,
  value: SqlValue,
  best: ValueCell,
  { count, tiesMatter }: { count: I64; tiesMatter: boolean },
  mayWin: Jump,
): void {
  const [low, high] = extreme === 'min' ? [best.get(), value] : [value, best.get()];
  block((loses) => {
    // A cell that has taken nothing holds no bytes, and so never passes this.
    if (holdsBytes(value.type)) ifStartsLower(low.bytes, high.bytes, loses);
    mayWin(count.isZero());
    if (holdsBytes(value.type)) mayWin(compareInline(low.bytes, high.bytes).ge(tiesMatter ? 0 : 1));
    else mayWin(tiesMatter ? isLess(low, high).not() : isLess(high, low));
  });
}

/** For a cell that has been offered `count` values before this one. */
export function keepBetter(extreme: Extreme, best: ValueCell, count: I64, value: SqlValue): void {
  when(count.isZero().or(beats(extreme, value, best.get())), () => best.set(value));
}

function storingRarely(extreme: Extreme, type: DataType): Implementation {
  return implementation({
    reducer: reducer({
      name: extreme,
      fields: { value: valueField(type) },
      update: ({ value }, { args, count }) => keepBetter(extreme, value, count, args[0]!),
      shortcut: {
        expect: ({ value }, { args, count }, decline) =>
          expectLoser(extreme, args[0]!, value, { count, tiesMatter: false }, decline),
      },
      combine: ({ value }, other, { own }) => keepBetter(extreme, value, own, other.value.get()),
    }),
    ignoresRepeats: true,
    finalize: ({ value }) => value.get(),
  });
}

/** `arg_min` and `arg_max`: the first argument of the earliest row at which the second is extreme. */
export function argumentAt(extreme: Extreme): AggregateFunction {
  return ({ type, args }) => {
    const fields = {
      value: valueField(type),
      key: valueField(args[1]!.type),
      row: integerField({ isRowNumber: true }),
    };
    const leader = reducer({
      name: `arg_${extreme}`,
      fields,
      ordered: true,
      update: (state, { args, row, count }) => offer(state, count, args[0]!, args[1]!, row),
      shortcut: {
        expect: ({ key }, { args, count }, decline) =>
          expectLoser(extreme, args[1]!, key, { count, tiesMatter: true }, decline),
      },
      combine: (state, other, { own }) =>
        offer(state, own, other.value.get(), other.key.get(), other.row.get()),
    });

    function offer(state: State<typeof fields>, count: I64, value: SqlValue, key: SqlValue, row: I64): void {
      const [isEmpty, best] = [count.isZero(), state.key.get()];
      when(isEmpty.or(beats(extreme, best, key).not()), () =>
        when(isEmpty.or(beats(extreme, key, best)).or(row.lt(state.row.get())), () => {
          state.value.set(value);
          state.key.set(key);
          state.row.set(row);
        }),
      );
    }

    return implementation({ reducer: leader, ignoresRepeats: true, finalize: ({ value }) => value.get() });
  };
}
