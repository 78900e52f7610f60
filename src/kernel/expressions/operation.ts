import type { ErrorCode } from '../../core/errors.ts';
import { type DataType, typeName } from '../../core/types.ts';
import type { Call, Expression } from '../../sql/plan.ts';
import { type I32, type Value, when } from '../../wasm/index.ts';
import { fail } from '../runtime/host.ts';
import { anyOf, SqlValue, unless, unlessNull } from '../values/value.ts';

export type Evaluate = (expression: Expression) => SqlValue;

/** Emits the code of one function or operator. It decides which arguments to evaluate, and when. */
export type Operation = (call: Call, evaluate: Evaluate) => SqlValue;

export type Operations = Readonly<Record<string, Operation>>;

export interface Problem {
  readonly code: ErrorCode;
  readonly detail: string;
}

/** Says that the row has no result if `condition` holds. The code after it may still run, and must not trap. */
export type Reject = (condition: I32, problem: Problem) => void;

/** What a function knows besides its arguments' values. */
export interface Site extends Call {
  readonly reject: Reject;
}

type Compute = (site: Site, ...args: SqlValue[]) => Value | readonly Value[];

/** Fails the query, unless the result is null anyway. */
export function failUnless(isNull: I32 | undefined): Reject {
  return (condition, { code, detail }) => when(condition, () => unless(isNull, () => fail(code, detail)));
}

/** Null if any argument is. It computes under nulls too, which costs less than a branch. */
export function branchless(compute: Compute): Operation {
  return (call, evaluate) => {
    const args = valuesOf(call, evaluate);
    const isNull = anyOf(args.map((each) => each.isNull));
    return new SqlValue(
      call.type,
      [compute({ ...call, reject: failUnless(isNull) }, ...args)].flat(),
      isNull,
    );
  };
}

/** Null if any argument is, in which case it computes nothing. */
export function guarded(compute: Compute): Operation {
  return (call, evaluate) => {
    const args = valuesOf(call, evaluate);
    const site = { ...call, reject: failUnless(undefined) };
    const isNull = anyOf(args.map((each) => each.isNull));
    return unlessNull(call.type, isNull, () => new SqlValue(call.type, [compute(site, ...args)].flat()));
  };
}

/** Intervals are left out: an operation reads those from the plan. */
function valuesOf({ args }: Call, evaluate: Evaluate): SqlValue[] {
  return args.filter(({ type }) => type.kind !== 'interval').map(evaluate);
}

export function overflow(what: string, type: DataType): Problem {
  const remedy = type.kind === 'integer' ? ' Cast to decimal(38,0) or double first.' : '';
  const wider = type.kind === 'decimal' ? ' Cast to a wider decimal or to double first.' : remedy;
  return { code: 'overflow', detail: `The result of ${what} does not fit ${typeName(type)}.${wider}` };
}
