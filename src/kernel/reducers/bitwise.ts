import { SqlValue } from '../values/value.ts';
import { integerField } from './fields.ts';
import { type AggregateFunction, implementation, reducer } from './reducer.ts';

/** Folds integers bit by bit. A boolean is one bit. */
export function bitwise(operation: 'and' | 'or' | 'xor'): AggregateFunction {
  const folded = reducer({
    name: `bit_${operation}`,
    fields: { bits: integerField({ initial: operation === 'and' ? -1 : 0 }) },
    update({ bits }, { args }) {
      const value = args[0]!;
      bits.set(bits.get()[operation](value.type.kind === 'boolean' ? value.boolean.toI64U() : value.integer));
    },
    combine: ({ bits }, other) => bits.set(bits.get()[operation](other.bits.get())),
  });
  return ({ type }) =>
    implementation({
      reducer: folded,
      ignoresRepeats: operation !== 'xor',
      finalize: ({ bits }) => new SqlValue(type, [type.kind === 'boolean' ? bits.get().ne(0) : bits.get()]),
    });
}
