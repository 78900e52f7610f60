import type { ErrorCode } from '../../core/errors.ts';
import { BOOLEAN } from '../../core/types.ts';
import type { Case, Expression } from '../../sql/plan.ts';
import { textOf } from '../../sql/typing/literals.ts';
import { block, type I32, i32, variable, when } from '../../wasm/index.ts';
import { failIf } from '../runtime/host.ts';
import { anyOf, SqlValue, SqlVariable } from '../values/value.ts';
import { branchless, type Evaluate, type Operation, type Operations } from './operation.ts';
import { isCheap } from './traits.ts';

/** Chooses without a branch. */
export function selectValue(condition: I32, ifTrue: SqlValue, ifFalse: SqlValue): SqlValue {
  const parts = ifTrue.parts.map((part, i) => condition.select(part, ifFalse.parts[i]!));
  const isNullable = ifTrue.isNull !== undefined || ifFalse.isNull !== undefined;
  const isNull = isNullable ? condition.select(ifTrue.isNull ?? i32(0), ifFalse.isNull ?? i32(0)) : undefined;
  return new SqlValue(ifTrue.type, parts, isNull);
}

/** Whether a Boolean is `truth`, and not null. */
function is(value: SqlValue, truth: boolean): I32 {
  return truth ? value.isTrue() : anyOf([value.boolean, value.isNull])!.not();
}

/** Three-valued OR where true is `decisive`, and AND where false is. */
export function connect(decisive: boolean, a: SqlValue, b: SqlValue): SqlValue {
  const isUnknown = anyOf([a.isNull, b.isNull]);
  if (isUnknown === undefined) return new SqlValue(BOOLEAN, [a.boolean[decisive ? 'or' : 'and'](b.boolean)]);
  const isDecided = is(a, decisive).or(is(b, decisive));
  return new SqlValue(BOOLEAN, [decisive ? isDecided : isDecided.not()], isUnknown.and(isDecided.not()));
}

function connective(decisive: boolean): Operation {
  return ({ args: [first, ...rest] }, evaluate) => {
    const result = new SqlVariable(evaluate(first!));
    block((decided) => {
      for (const operand of rest) {
        if (!isCheap(operand)) decided(is(result.get(), decisive));
        result.set(connect(decisive, result.get(), evaluate(operand)));
      }
    });
    return result.get();
  };
}

/** Where only truth matters, null is as good as false. */
function evaluateCondition(condition: Expression, evaluate: Evaluate): I32 {
  if (condition.kind === 'call' && condition.name === 'outlined') {
    return evaluate({ ...condition, args: [{ ...condition, name: 'is_true' }] }).boolean;
  }
  if (condition.kind !== 'call' || (condition.name !== 'and' && condition.name !== 'or')) {
    return evaluate(condition).isTrue();
  }
  const { name } = condition;
  // Cheap terms cannot fail, so they go first and spare the others their rows.
  const args = condition.args.toSorted((a, b) => Number(isCheap(b)) - Number(isCheap(a)));
  const result = variable(evaluateCondition(args[0]!, evaluate));
  block((decided) => {
    for (const operand of args.slice(1)) {
      if (!isCheap(operand)) decided(name === 'or' ? result.get() : result.get().not());
      result.set(result.get()[name](evaluateCondition(operand, evaluate)));
    }
  });
  return result.get();
}

/** Up to this many cheap branches are all computed, which beats one wrong prediction. */
const SELECTED_BRANCHES = 6;

export function evaluateCase(expression: Case, evaluate: Evaluate): SqlValue {
  const { type, branches, otherwise } = expression;
  if (branches.length <= SELECTED_BRANCHES && isCheap(expression)) {
    return branches.reduceRight(
      (rest, branch) => selectValue(evaluateCondition(branch.when, evaluate), evaluate(branch.result), rest),
      evaluate(otherwise),
    );
  }
  const result = new SqlVariable(SqlValue.zero(type));
  block((done) => {
    for (const [i, branch] of branches.entries()) {
      const isTaken = evaluateCondition(branch.when, evaluate);
      if (i === branches.length - 1 && isCheap(branch.result) && isCheap(otherwise)) {
        result.set(selectValue(isTaken, evaluate(branch.result), evaluate(otherwise)));
        return;
      }
      when(isTaken, () => {
        result.set(evaluate(branch.result));
        done();
      });
    }
    result.set(evaluate(otherwise));
  });
  return result.get();
}

const coalesce: Operation = ({ args: [first, ...rest] }, evaluate) => {
  const result = new SqlVariable(evaluate(first!));
  let isNullable = result.get().isNull !== undefined;
  block((found) => {
    for (const operand of rest) {
      if (!isNullable) return;
      const known = result.get();
      if (!isCheap(operand)) found(known.isNull!.not());
      const next = evaluate(operand);
      result.set(selectValue(known.isNull!, next, known));
      isNullable = next.isNull !== undefined;
    }
  });
  return isNullable ? result.get() : result.get().withNull(undefined);
};

/** Fails the query with a code and a message. No SQL reaches it: it is for plans that the engine rewrites. */
const refuse: Operation = ({ type, args: [code, detail] }) => {
  failIf(i32(1), textOf(code) as ErrorCode, textOf(detail)!);
  return SqlValue.zero(type);
};

export const LOGIC: Operations = {
  and: connective(false),
  or: connective(true),
  not: branchless((_, value) => value.boolean.not()),
  is_null: ({ args }, evaluate) => new SqlValue(BOOLEAN, [evaluate(args[0]!).isNull ?? i32(0)]),
  is_true: ({ args }, evaluate) => new SqlValue(BOOLEAN, [evaluateCondition(args[0]!, evaluate)]),
  coalesce,
  refuse,
};
