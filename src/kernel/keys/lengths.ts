import { byteWidth } from '../../core/types.ts';
import type { Call, Expression } from '../../sql/plan.ts';
import { integerOf } from '../../sql/typing/literals.ts';
import { type Shape, UNPACKED } from '../shape.ts';

const LONGEST_CHARACTER = 4;

/** The most bytes in a call's result, from the most in each of its arguments. */
type Bound = (longest: readonly number[], call: Call) => number;

const partOfFirst: Bound = ([text]) => text!;
const oneOfThem: Bound = (longest) => longest.reduce((a, b) => Math.max(a, b));
const allOfThem: Bound = (longest) => longest.reduce((a, b) => a + b);

/** The last argument counts the characters. */
const someCharacters: Bound = ([text], { args }) => {
  const count = integerOf(args.at(-1)) ?? -1n;
  return count < 0n ? text! : Math.min(text!, LONGEST_CHARACTER * Number(count));
};

const BOUNDS: Readonly<Record<string, Bound>> = {
  '||': allOfThem,
  concat: allOfThem,
  coalesce: oneOfThem,
  greatest: oneOfThem,
  least: oneOfThem,
  substr: someCharacters,
  left: someCharacters,
  right: someCharacters,
  nullif: partOfFirst,
  trim: partOfFirst,
  ltrim: partOfFirst,
  rtrim: partOfFirst,
  split_part: partOfFirst,
  regexp_extract: partOfFirst,
};

/** No value of the expression has more bytes, unless this is `UNPACKED` or more, which promises nothing. */
export function longestOf(expression: Expression, shape: Shape): number {
  const width = byteWidth(expression.type);
  if (width !== undefined) return width;
  const longestOfEach = (expressions: readonly Expression[]): number[] =>
    expressions.map((each) => longestOf(each, shape));
  switch (expression.kind) {
    case 'column':
      return shape.columns[expression.index]!.longest;
    case 'literal': {
      const { value } = expression;
      return typeof value === 'string' || value instanceof Uint8Array ? Buffer.byteLength(value) : 0;
    }
    case 'case':
      return Math.max(
        ...longestOfEach([...expression.branches.map(({ result }) => result), expression.otherwise]),
      );
    case 'call':
      return BOUNDS[expression.name]?.(longestOfEach(expression.args), expression) ?? UNPACKED;
    case 'cast':
      return UNPACKED;
  }
}
