import type { Field } from '../../core/schema.ts';
import { BINARY, type DataType, INT32 } from '../../core/types.ts';
import type { Plan } from '../../sql/plan.ts';
import { type I32, type I64, i32, when } from '../../wasm/index.ts';
import type { Accumulators } from '../groups/accumulators.ts';
import { fixedState, type GroupPayload, StateLayout } from '../groups/state.ts';
import { failIf } from '../runtime/host.ts';
import { SqlValue } from '../values/value.ts';

/** The columns of an exported state. They depend on the plan alone, never on the data. */
export class StateColumns {
  private readonly accumulators: Accumulators;
  private readonly layout: StateLayout;

  constructor(accumulators: Accumulators) {
    this.accumulators = accumulators;
    this.layout = new StateLayout(
      accumulators,
      accumulators.inputs.map(() => true),
      true,
    );
  }

  fieldsFor({ keys, groupingSets, outputs, columns }: Plan): Field[] {
    const nameOf = (key: number): string => {
      const output = outputs.find(
        ({ expression }) => expression.kind === 'column' && expression.index === key,
      );
      const expression = keys[key]!;
      return output?.name ?? (expression.kind === 'column' ? columns[expression.index]!.name : `#key.${key}`);
    };
    return [
      ...keys.map(({ type }, key) => ({ name: nameOf(key), type })),
      ...(groupingSets ? [{ name: '#set', type: INT32 }] : []),
      ...this.layout.slots.map(({ name, type }) => ({ name: `#${name}`, type: storedType(type) })),
    ];
  }

  /** The values of the columns after the keys. */
  export(payload: GroupPayload): SqlValue[] {
    return this.layout.fromPayload(payload).map(({ type, parts }) => new SqlValue(storedType(type), parts));
  }

  /** `base` is the number of rows that came before this state's. */
  import(values: readonly SqlValue[], base: I64): GroupPayload {
    return this.layout.toPayload(
      this.layout.slots.map(({ type, isRowNumber }, i) => {
        const value = values[i]!;
        return new SqlValue(type, isRowNumber ? [value.integer.add(base)] : value.parts);
      }),
    );
  }

  /** Refuses what would be unsafe to combine, then moves the row numbers inside buffers, in place. */
  admit(values: readonly SqlValue[], base: I64, rows: I64): void {
    for (const [i, { type }] of this.layout.slots.entries()) {
      if (type.kind !== 'fixedBinary') continue;
      const { length } = values[i]!.bytes;
      refuseUnless(length.isZero().or(length.eq(type.bytes)));
    }
    const payload = this.import(values, base);
    refuseUnless(payload.rows.leU(rows));
    for (const [i, { count, fields }] of payload.accumulators.entries()) {
      const { reducer } = this.accumulators.all[i]!;
      const state = fixedState(reducer.fields, fields);
      refuseUnless(count.leU(payload.rows));
      when(count.ne(0), () => {
        refuseUnless(reducer.isSound?.(state, count) ?? i32(1));
        reducer.rebase?.(state, base);
      });
    }
  }
}

/** A field that was never set is empty, which a fixed-size column cannot say. */
function storedType(type: DataType): DataType {
  return type.kind === 'fixedBinary' ? BINARY : type;
}

export function refuseUnless(condition: I32): void {
  failIf(
    condition.not(),
    'invalid_state',
    'The state holds values that no aggregation gives. Export it again.',
  );
}
