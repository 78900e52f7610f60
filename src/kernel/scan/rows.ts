import { INT32 } from '../../core/types.ts';
import type { Expression } from '../../sql/plan.ts';
import { type I32, type I64, i32, onEntry, perModule, uint8, when } from '../../wasm/index.ts';
import type { Blueprint } from '../blueprint.ts';
import { asFilter } from '../expressions/evaluate.ts';
import { frame } from '../frame.ts';
import type { Payload } from '../groups/state.ts';
import { admittedKeys } from '../lookup/rest.ts';
import type { Feed } from '../loop.ts';
import { constantBytes } from '../runtime/constants.ts';
import type { Code } from '../table/direct.ts';
import { anyOf, SqlValue } from '../values/value.ts';
import { ColumnReader } from './columns.ts';
import { evaluator } from './reader.ts';

/** An input row that passed the filter. Each method emits code, so a kernel pays only for what it asks. */
export interface Row {
  keys(): SqlValue[];
  /** The keys, for a direct table. */
  codes(): Code[];
  payload(): Payload;
}

export function inputColumn({ spec }: Blueprint, index: number): ColumnReader {
  return new ColumnReader(() => frame('vectors'), index, spec.layouts[index]!, spec.shape.columns[index]!);
}

/** The rows of the bound batch, by position, as the frame's grouping set sees them. */
export function inputRows(blueprint: Blueprint): Feed<Row> {
  const { filter } = blueprint.spec.plan;
  return (position, visit, offset) => {
    const compute = evaluator((column) => inputColumn(blueprint, column).read(position, offset));
    const take = (): void => visit(rowAt(blueprint, position, offset, compute));
    if (filter === undefined) take();
    else when(compute(asFilter(filter)).isTrue(), take);
    return position.add(1);
  };
}

function rowAt(
  blueprint: Blueprint,
  position: I32,
  offset: number | undefined,
  compute: (expression: Expression) => SqlValue,
): Row {
  const { plan } = blueprint.spec;
  const key = (i: number): SqlValue => keyInSet(blueprint, i, () => compute(plan.keys[i]!));
  const code = (i: number): Code => {
    const column = blueprint.dictionaryOf(i);
    if (column === undefined) {
      const { type, parts, isNull } = key(i);
      const value = type.kind === 'boolean' ? (parts[0] as I32).toI64U() : (parts[0] as I64);
      return { value, isNull, isIndex: false };
    }
    const { index, isNull } = inputColumn(blueprint, column).index(position, offset);
    return { value: index.toI64U(), isNull: anyOf([isNull, isLeftOut(blueprint, i)]), isIndex: true };
  };
  return {
    keys: () =>
      blueprint.admitted
        ? admittedKeys(
            blueprint,
            plan.keys.map((_, i) => key(i)),
          )
        : blueprint.keyColumns.map((_, i) => key(i)),
    codes: () => blueprint.keyColumns.map((_, i) => code(i)),
    payload: () => ({
      kind: 'row',
      inputs: blueprint.accumulators.inputs.map((input, i) => {
        const { parts, isNull } = compute(input);
        return new SqlValue(blueprint.inputType(i), parts, isNull);
      }),
      row: firstRow()
        .add(position.toI64U())
        .add(offset ?? 0),
    }),
  };
}

/** A key column as the frame's grouping set sees it. */
export function keyInSet(blueprint: Blueprint, key: number, read: () => SqlValue): SqlValue {
  if (key === blueprint.spec.plan.keys.length) return currentSet();
  const value = read();
  return value.withNull(anyOf([value.isNull, isLeftOut(blueprint, key)]));
}

/** The keys of the one group of the frame's grouping set, which is empty. */
export function emptyKeys({ keyColumns, spec }: Blueprint): SqlValue[] {
  return keyColumns.map(({ type }, i) => (i === spec.plan.keys.length ? currentSet() : SqlValue.null(type)));
}

/** The key that a direct table's code stands for. */
export function keyOfCode(
  blueprint: Blueprint,
  key: number,
  { value, isNull }: Omit<Code, 'isIndex'>,
): SqlValue {
  const { type, nullable } = blueprint.keyColumns[key]!;
  const column = blueprint.dictionaryOf(key);
  if (column !== undefined) {
    const entry = inputColumn(blueprint, column).entry(isNull!.select(i32(0), value.toI32()), isNull);
    return nullable ? entry : entry.withNull(undefined);
  }
  return new SqlValue(type, [type.kind === 'boolean' ? value.toI32() : value], nullable ? isNull : undefined);
}

/** The number, in the whole input, of the bound batch's first row. */
export function firstRow(): I64 {
  return onEntry(firstRow, () => frame('firstRowHigh').toI64U().shl(32).or(frame('firstRowLow').toI64U()));
}

function currentSet(): SqlValue {
  return new SqlValue(INT32, [onEntry(currentSet, () => frame('set').toI64U())]);
}

function isLeftOut(blueprint: Blueprint, key: number): I32 | undefined {
  if (!blueprint.isLeftOut(key)) return undefined;
  const name = `isLeftOut.${key}`;
  // The set after the last has every key.
  const bySet = perModule(name, () =>
    Uint8Array.from([...blueprint.spec.plan.groupingSets!, [key]], (set) => Number(!set.includes(key))),
  );
  return onEntry(name, () => uint8.element(constantBytes(bySet), frame('set')).get());
}
