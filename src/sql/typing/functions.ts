import { SwissaggError } from '../../core/errors.ts';
import { typeName } from '../../core/types.ts';
import type { Expression } from '../plan.ts';
import { ARITHMETIC } from './arithmetic.ts';
import { LOGIC } from './logic.ts';
import { mismatch } from './rule.ts';
import { STRINGS } from './strings.ts';
import { TEMPORAL } from './temporal.ts';

const RULES = new Map(Object.entries({ ...LOGIC, ...ARITHMETIC, ...STRINGS, ...TEMPORAL }));

const ALIASES = new Map(
  Object.entries({
    '**': 'pow',
    power: 'pow',
    mod: '%',
    ceiling: 'ceil',
    ifnull: 'coalesce',
    len: 'length',
    char_length: 'length',
    character_length: 'length',
    lcase: 'lower',
    ucase: 'upper',
    substring: 'substr',
    prefix: 'starts_with',
    suffix: 'ends_with',
    instr: 'strpos',
    datepart: 'date_part',
    datetrunc: 'date_trunc',
    datediff: 'date_diff',
  }),
);

/** Operators that are planned under a word, which a query cannot call. */
const WORD_OPERATORS = 'and or not negate is_null is_distinct_from in between like ilike'.split(' ');

/** The names that a query can call, aliases included. */
export const SCALAR_FUNCTIONS: readonly string[] = [...RULES.keys(), ...ALIASES.keys()]
  .filter((name) => /^[a-z]/.test(name) && !WORD_OPERATORS.includes(name))
  .sort();

/** Types a call of a function or an operator, and casts its arguments. */
export function typeCall(name: string, args: readonly Expression[]): Expression {
  const mainName = ALIASES.get(name) ?? name;
  const rule = RULES.get(mainName);
  if (rule === undefined) throw new SwissaggError('unknown_function', `There is no function named ${name}.`);
  const [fewest, most] = rule.arity;
  const typed = args.length >= fewest && args.length <= most ? rule.type(mainName, ...args) : undefined;
  if (typed !== undefined) return typed;
  const given = args.map(({ type }) => typeName(type)).join(', ');
  throw mismatch(
    `${name === 'negate' ? 'A minus sign' : name} takes ${rule.takes}, but was given (${given}).`,
  );
}
