import { BOOLEAN } from '../../core/types.ts';
import { i32, variable, when } from '../../wasm/index.ts';
import type { Blueprint } from '../blueprint.ts';
import { frame } from '../frame.ts';
import { anyOf, SqlValue } from '../values/value.ts';

/** The keys, or nulls if they were not admitted, and then which. Until the table of keys is full, all are. */
export function admittedKeys({ admitted }: Blueprint, keys: readonly SqlValue[]): SqlValue[] {
  const isRest = variable(i32(0));
  when(frame('admitted'), () => {
    const key = admitted!.keys.pack(keys);
    isRest.set(admitted!.table.find(key, admitted!.keys.hash(key), () => i32(0)).not());
  });
  return [
    ...keys.map((key) => key.withNull(anyOf([key.isNull, isRest.get()]))),
    new SqlValue(BOOLEAN, [isRest.get()]),
  ];
}
