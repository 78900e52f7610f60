import { SwissaggError } from '../../core/errors.ts';
import type { DataType } from '../../core/types.ts';
import type { Call, Expression } from '../plan.ts';

/** How one function or operator is typed. */
export interface Rule {
  /** The fewest and the most arguments. */
  readonly arity: readonly [number, number];
  /** What it takes, in the words of an error message. */
  readonly takes: string;
  /** The typed expression, or undefined if the arguments do not fit. */
  readonly type: (name: string, ...args: Expression[]) => Expression | undefined;
}

export type Rules = Readonly<Record<string, Rule>>;

export function rule(arity: number | Rule['arity'], takes: string, type: Rule['type']): Rule {
  return { arity: typeof arity === 'number' ? [arity, arity] : arity, takes, type };
}

/** One rule under each of the names, which are separated by spaces. */
export function shared(names: string, common: Rule): Rules {
  return Object.fromEntries(names.split(' ').map((name) => [name, common]));
}

export function call(name: string, type: DataType, args: readonly Expression[]): Call {
  return { kind: 'call', type, name, args };
}

export function mismatch(detail: string): SwissaggError {
  return new SwissaggError('type_mismatch', detail);
}

export function invalid(detail: string): SwissaggError {
  return new SwissaggError('invalid_query', detail);
}
