import { type Cell, type F64, f64, type I32, type I64, increment, when } from '../../wasm/index.ts';
import type { SqlValue } from '../values/value.ts';
import { floatField, type StateField } from './fields.ts';
import { asFloat, isFiniteFloat } from './numbers.ts';
import { type Implementation, implementation, reducer } from './reducer.ts';

/** Keyed by a variable (`x`), or by a product of variables in alphabetical order (`xxy`). */
type Named = Readonly<Record<string, F64>>;
type Cells = Readonly<Record<string, Cell<F64>>>;

export interface MomentFamily {
  readonly name: string;
  /** A letter for each argument. */
  readonly variables: readonly string[];
  /** The products of two or more variables that are summed. With each come all that divide it. */
  readonly products: readonly string[];
}

export interface Moments {
  readonly count: F64;
  readonly means: Named;
  /** Sums of products of deviations from the means. All are NaN if any input was not finite. */
  readonly sums: Named;
  readonly inputIsFinite: I32;
}

/** The shift moves to the mean this often, which bounds what an outlier in the first row can cancel. */
const RECENTRING_ROWS = 256;

function movesShift(count: I64): I32 {
  return count.and(RECENTRING_ROWS - 1).isZero();
}

/**
 * Sums powers of `x - shift`, with a shift that stays near the mean: the first value, and later the mean so
 * far. That is as stable as Welford's method without its division in every row, and constant input gives
 * exact zeros. The fields are `shift_x` for each variable, and `sum_x`, `sum_xx` and so on.
 */
export function fromMoments(family: MomentFamily, finalize: (moments: Moments) => SqlValue): Implementation {
  const { name, variables } = family;
  const terms = [...variables, ...family.products];
  const fieldNames = [...variables.map((v) => `shift_${v}`), ...terms.map((term) => `sum_${term}`)];
  const eachVariable = (compute: (variable: string, position: number) => F64): Named =>
    named(variables, compute);

  const read = (state: Cells, count: F64): ShiftedSums => ({
    shifts: eachVariable((v) => state[`shift_${v}`]!.get()),
    sums: { ...named(terms, (term) => state[`sum_${term}`]!.get()), '': count },
  });

  const valuesOf = (args: readonly SqlValue[]): Named => eachVariable((_, i) => asFloat(args[i]!));

  const addRow = (state: Cells, values: Named): void => {
    const deviations = eachVariable((v) => values[v]!.sub(state[`shift_${v}`]!.get()));
    for (const term of terms) {
      const product = [...term].map((v) => deviations[v]!).reduce((a, b) => a.mul(b));
      increment(state[`sum_${term}`]!, product);
    }
  };

  /** Stores the total of the parts, about their common mean. */
  const recentre = (state: Cells, parts: readonly ShiftedSums[]): void => {
    const count = total(parts, ({ sums }) => sums['']!);
    const means = eachVariable((v) => {
      const origin = parts[0]!.shifts[v]!;
      const offset = total(parts, ({ shifts, sums }) => sums[v]!.add(shifts[v]!.sub(origin).mul(sums['']!)));
      return origin.add(offset.div(count));
    });
    const moves = parts.map(({ shifts, sums }) => ({
      sums,
      by: eachVariable((v) => means[v]!.sub(shifts[v]!)),
    }));
    for (const v of variables) state[`shift_${v}`]!.set(means[v]!);
    for (const term of terms)
      state[`sum_${term}`]!.set(total(moves, ({ sums, by }) => moved(sums, by, term)));
  };

  return implementation({
    reducer: reducer<Record<string, StateField<Cell<F64>>>>({
      name,
      fields: Object.fromEntries(fieldNames.map((field) => [field, floatField()])),
      update(state, { args, count }) {
        const values = valuesOf(args);
        when(movesShift(count), () =>
          when(
            count.isZero(),
            () => {
              for (const v of variables) state[`shift_${v}`]!.set(values[v]!);
            },
            () => recentre(state, [read(state, count.toF64())]),
          ),
        );
        addRow(state, values);
      },
      shortcut: {
        expect: (_, { count }, decline) => decline(movesShift(count)),
        update: (state, { args }) => addRow(state, valuesOf(args)),
      },
      combine: (state, other, counts) =>
        when(
          counts.own.isZero(),
          () => {
            for (const field of fieldNames) state[field]!.set(other[field]!.get());
          },
          () => recentre(state, [read(state, counts.own.toF64()), read(other, counts.other.toF64())]),
        ),
    }),
    finalize(state, rows) {
      const count = rows.toF64();
      const { shifts, sums } = read(state, count);
      const offsets = eachVariable((v) => sums[v]!.div(count));
      const inputIsFinite = variables.map((v) => isFiniteFloat(sums[v]!)).reduce((a, b) => a.and(b));
      return finalize({
        count,
        means: eachVariable((v) => shifts[v]!.add(offsets[v]!)),
        sums: named(family.products, (term) => inputIsFinite.select(moved(sums, offsets, term), f64(NaN))),
        inputIsFinite,
      });
    },
  });
}

/** The empty product is the number of rows. */
interface ShiftedSums {
  readonly shifts: Named;
  readonly sums: Named;
}

/** The sum of `term` once the shifts have moved `by` so much, from multiplying out (x - dx)(y - dy)… */
function moved(sums: Named, by: Named, term: string, kept = ''): F64 {
  if (term === '') return sums[kept]!;
  const [variable, rest] = [term[0]!, term.slice(1)];
  return moved(sums, by, rest, kept + variable).sub(by[variable]!.mul(moved(sums, by, rest, kept)));
}

function named(names: readonly string[], compute: (name: string, position: number) => F64): Named {
  return Object.fromEntries(names.map((name, i) => [name, compute(name, i)]));
}

function total<T>(items: readonly T[], amount: (item: T) => F64): F64 {
  return items.map(amount).reduce((a, b) => a.add(b));
}
