import type { Column, Expression } from './plan.ts';

/** Whether every column that the expression reads passes the test. */
export function everyColumn(expression: Expression, test: (column: Column) => boolean): boolean {
  if (expression.kind === 'column') return test(expression);
  return childrenOf(expression).every((child) => everyColumn(child, test));
}

export function renumberColumns(root: Expression, renumber: (index: number) => number): Expression {
  const visit = (expression: Expression): Expression => {
    switch (expression.kind) {
      case 'literal':
        return expression;
      case 'column':
        return { ...expression, index: renumber(expression.index) };
      case 'call':
        return { ...expression, args: expression.args.map(visit) };
      case 'cast':
        return { ...expression, operand: visit(expression.operand) };
      case 'case':
        return {
          ...expression,
          branches: expression.branches.map(({ when, result }) => ({
            when: visit(when),
            result: visit(result),
          })),
          otherwise: visit(expression.otherwise),
        };
    }
  };
  return visit(root);
}

export function childrenOf(expression: Expression): readonly Expression[] {
  switch (expression.kind) {
    case 'literal':
    case 'column':
      return [];
    case 'call':
      return expression.args;
    case 'cast':
      return [expression.operand];
    case 'case':
      return [...expression.branches.flatMap(({ when, result }) => [when, result]), expression.otherwise];
  }
}
