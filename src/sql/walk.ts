import type { Column, Expression } from './plan.ts';

/** Whether every column that the expression reads passes the test. */
export function everyColumn(expression: Expression, test: (column: Column) => boolean): boolean {
  if (expression.kind === 'column') return test(expression);
  return childrenOf(expression).every((child) => everyColumn(child, test));
}

export function renumberColumns(root: Expression, renumber: (index: number) => number): Expression {
  return replaceColumns(root, (column) => ({ ...column, index: renumber(column.index) }));
}

export function replaceColumns(root: Expression, replace: (column: Column) => Expression): Expression {
  return root.kind === 'column'
    ? replace(root)
    : mapChildren(root, (child) => replaceColumns(child, replace));
}

/** An expression and all that it is made of. */
export function subexpressions(root: Expression): Expression[] {
  const parts: Expression[] = [];
  const visit = (part: Expression): void => {
    parts.push(part);
    childrenOf(part).forEach(visit);
  };
  visit(root);
  return parts;
}

export function mapChildren(expression: Expression, map: (child: Expression) => Expression): Expression {
  switch (expression.kind) {
    case 'column':
    case 'literal':
      return expression;
    case 'call':
      return { ...expression, args: expression.args.map((child) => map(child)) };
    case 'cast':
      return { ...expression, operand: map(expression.operand) };
    case 'case': {
      const branches = expression.branches.map(({ when, result }) => ({
        when: map(when),
        result: map(result),
      }));
      return { ...expression, branches, otherwise: map(expression.otherwise) };
    }
  }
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

/** Text that is the same for equal parts of plans, and for no others. */
export function signatureOf(part: unknown): string {
  return JSON.stringify(part, (_, value) => {
    if (Object.is(value, -0)) return '-0';
    return typeof value === 'bigint' || typeof value === 'number' ? String(value) : value;
  });
}
