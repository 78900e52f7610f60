import type { Aggregate } from '../../sql/plan.ts';
import type { I32, I64, Jump } from '../../wasm/index.ts';
import type { SqlValue } from '../values/value.ts';
import type { StateField } from './fields.ts';
import type { Passes } from './passes/passes.ts';

export type Fields = Readonly<Record<string, StateField>>;

export type State<F extends Fields> = { readonly [Name in keyof F]: ReturnType<F[Name]['access']> };

export interface Input {
  readonly args: readonly SqlValue[];
  /** The row's position in the whole input. Only for a reducer that is `ordered`. */
  readonly row: I64;
  /** How many rows the state took before this one. */
  readonly count: I64;
}

/**
 * How a state is kept. Every path is generated from this one definition, whether the state lies in a table,
 * in registers or in a record on its way to another thread.
 *
 * The engine applies FILTER, skips nulls and counts the rows that each state takes. Rows and
 * states arrive in any order.
 */
export interface Reducer<F extends Fields = Fields> {
  /** Aggregates whose reducers have one name, and whose arguments and filters are equal, share a state. */
  readonly name: string;
  readonly fields: F;
  /** Positions of the arguments that may be null. A null in any other skips the row. */
  readonly keepsNulls?: readonly number[];
  /** It needs row numbers. */
  readonly ordered?: boolean;
  /** Its state grows with its rows, so a table saves little on their way to the partitions. */
  readonly keepsValues?: boolean;
  update(state: State<F>, input: Input): void;
  /** An argument that changes nothing. It stands in for a row that is skipped, which spares a branch. */
  readonly neutral?: bigint | number;
  /** Stands in for `update` on most rows. It makes no calls, around which V8 would spill every register. */
  readonly shortcut?: {
    /** Declines a row that needs `update`. It sees skipped rows too, and then `decline` does not jump. */
    expect(state: State<F>, input: Input, decline: Jump): void;
    /** Absent if the other rows change nothing. */
    update?(state: State<F>, input: Input): void;
  };
  /** While its first field is the only one that takes room, `update` only adds the integer argument to it. */
  readonly addsArgument?: boolean;
  /** `other` is read-only and has taken at least one row; `state` may have taken none. */
  combine(state: State<F>, other: State<F>, counts: { readonly own: I64; readonly other: I64 }): void;
  /** For row numbers inside a buffer: adds `rows` to each, in place. */
  rebase?(state: State<F>, rows: I64): void;
  /** Whether a state from outside is safe to combine and finalize. Only buffers can be unsafe. */
  isSound?(state: State<F>, count: I64): I32;
  /** Only for `inPasses`. All rows and states have come; returns whether they must all come again. */
  endPass?(state: State<F>): I32;
}

/** An aggregate function, for one call of it. */
export interface Implementation<F extends Fields = Fields> {
  readonly reducer: Reducer<F>;
  /** Over no rows the result is null and `finalize` is not called, unless this is set. */
  readonly definedOverNoRows?: boolean;
  /** DISTINCT would change nothing. */
  readonly ignoresRepeats?: boolean;
  /** It may reorder a buffer in ways that mean the same, and may return scratch memory. */
  finalize(state: State<F>, count: I64): SqlValue;
  /** The same function in bounded memory. Its `combine` gets the usual state's buffer, as its first field. */
  inPasses?(passes: Passes): Implementation;
}

export type AggregateFunction = (aggregate: Aggregate) => Implementation;

/** Infers the fields, so that the methods see a typed state. */
export function reducer<F extends Fields>(definition: Reducer<F>): Reducer<F> {
  return definition;
}

export function implementation<F extends Fields>(definition: Implementation<F>): Implementation {
  return definition as unknown as Implementation;
}
