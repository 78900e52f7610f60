import type { Tuning } from '../core/query.ts';
import { BOOLEAN, type DataType, INT32, INT64, NULL } from '../core/types.ts';
import type { ColumnLayout } from '../core/vectors.ts';
import type { Expression, Plan } from '../sql/plan.ts';
import { exported, i32, i64 } from '../wasm/index.ts';
import { evaluate } from './expressions/evaluate.ts';
import { Accumulators } from './groups/accumulators.ts';
import { type Payload, StateLayout } from './groups/state.ts';
import { type KeyColumn, KeyLayout } from './keys/layout.ts';
import { longestOf } from './keys/lengths.ts';
import { RecordLayout } from './partitions/records.ts';
import type { Passes } from './reducers/passes/passes.ts';
import { generateProgram } from './runtime/program.ts';
import { type Shape, UNPACKED } from './shape.ts';
import { StateColumns } from './states/columns.ts';
import { PROBERS } from './table/control.ts';
import { canBeDirect, DirectLayout } from './table/direct.ts';
import { TableLayout } from './table/table.ts';
import { SqlValue } from './values/value.ts';

/** All that decides what the kernels of a query look like. It is plain data, so it can cross threads. */
export interface KernelSpec {
  /** Equal for equal specs, and never used for another. */
  readonly id: number;
  readonly plan: Plan;
  readonly layouts: readonly ColumnLayout[];
  /** For states, the plan's columns are those of a state, and its keys are the first of them. */
  readonly reads: 'rows' | 'states';
  readonly writes: 'rows' | 'state' | 'buckets';
  /**
   * A `resident` table has one layout whatever the data. With `rest`, keys that are missing from such a table
   * form one group.
   */
  readonly role?: 'resident' | 'rest';
  /** Values of each input row that are hashed, whatever becomes of the row. */
  readonly fingerprinted?: readonly Expression[];
  /** Reducers that can do so see their values several times, and keep only some. */
  readonly passes?: Passes;
  /** Of the columns that are written. */
  readonly outputTypes: readonly DataType[];
  readonly shape: Shape;
  /** The busiest loops take rows in blocks, at five times the code. */
  readonly unrolls: boolean;
  readonly keyMode: Tuning['key_mode'];
  readonly probe: keyof typeof PROBERS;
  readonly seed: bigint;
  /** Every access to memory is checked against the request's pages. */
  readonly checked: boolean;
}

/** Writes a module with one loop: a feed fused with a sink. Each is generated when it is first needed. */
export type Kernel = (blueprint: Blueprint) => void;

/** The layouts that a spec implies. Kernels are generated from it, and drivers size their memory by it. */
export class Blueprint {
  readonly spec: KernelSpec;
  readonly accumulators: Accumulators;
  /** The plan's keys, then the position of the grouping set or the flag of the rest, if there is one. */
  readonly keyColumns: readonly KeyColumn[];
  readonly keys: KeyLayout;
  readonly state: StateLayout;
  readonly table: TableLayout;
  /** Absent if some key is not a small number or a dictionary's entry. */
  readonly direct: DirectLayout | undefined;
  readonly records: Readonly<Record<Payload['kind'], RecordLayout>>;
  /** The values of rows that wait to be sorted. */
  readonly outputRecords: RecordLayout;
  readonly stateColumns: StateColumns;
  /** With `rest`, the resident table that holds the admitted keys and nothing else. */
  readonly admitted: { readonly keys: KeyLayout; readonly table: TableLayout } | undefined;

  constructor(spec: KernelSpec) {
    const { plan } = spec;
    const isResident = spec.role === 'resident';
    this.spec = spec;
    this.accumulators = new Accumulators(plan.aggregates, spec.passes);
    this.keyColumns = [
      ...plan.keys.map((key, i) => ({
        type: key.type,
        nullable: spec.role !== undefined || this.isNullable(key) || this.isLeftOut(i),
        longest: isResident || spec.keyMode === 'serialized' ? UNPACKED : longestOf(key, spec.shape),
        uniform:
          key.type.kind === 'fixedBinary' ||
          (key.kind === 'column' && spec.shape.columns[key.index]!.uniform),
      })),
      ...(plan.groupingSets ? [{ type: INT32, nullable: false, longest: 0 }] : []),
      ...(spec.role === 'rest' ? [{ type: BOOLEAN, nullable: false, longest: 0 }] : []),
    ];
    const inputs = this.accumulators.inputs.map((input, i) => ({
      type: this.inputType(i),
      nullable: isResident || spec.reads === 'states' || this.isNullable(input),
    }));
    this.keys = new KeyLayout(this.keyColumns, spec.seed);
    this.state = new StateLayout(
      this.accumulators,
      inputs.map(({ nullable }) => nullable),
      spec.shape.manyRows,
    );
    this.table = new TableLayout(this.keys, this.state, PROBERS[spec.probe]);
    const small = plan.keys.every((key, i) => canBeDirect(key.type) || this.dictionaryOf(i) !== undefined);
    this.direct =
      small && spec.keyMode === 'auto' && spec.reads === 'rows' && !spec.role
        ? new DirectLayout(this.state)
        : undefined;
    this.records = {
      row: new RecordLayout(this.keys, [...inputs, ...(this.accumulators.ordered ? [{ type: INT64 }] : [])]),
      group: new RecordLayout(this.keys, this.state.slots),
    };
    const outputs = spec.outputTypes.map((type) => ({ type, nullable: true }));
    this.outputRecords = new RecordLayout(new KeyLayout([], spec.seed), outputs);
    this.stateColumns = new StateColumns(this.accumulators);
    if (spec.role === 'rest') {
      const keys = new KeyLayout(
        plan.keys.map(({ type }) => ({ type, nullable: true, longest: UNPACKED })),
        spec.seed,
      );
      const state = new StateLayout(new Accumulators([]), [], true);
      this.admitted = { keys, table: new TableLayout(keys, state, PROBERS[spec.probe], 'admitted') };
    }
  }

  /** Of an input that is only counted, the null flag is all that is kept. */
  inputType(input: number): DataType {
    return this.accumulators.needsValue(input) ? this.accumulators.inputs[input]!.type : NULL;
  }

  /** The column, if this key is a dictionary-encoded one. */
  dictionaryOf(key: number): number | undefined {
    const expression = this.spec.plan.keys[key];
    if (expression?.kind !== 'column' || expression.type.kind === 'null') return undefined;
    return this.spec.layouts[expression.index]!.indices && expression.index;
  }

  /** Whether some grouping set lacks this key. */
  isLeftOut(key: number): boolean {
    return this.spec.plan.groupingSets?.some((set) => !set.includes(key)) ?? false;
  }

  /** A payload as the fields of its record. */
  flatten(payload: Payload): readonly SqlValue[] {
    if (payload.kind === 'group') return this.state.fromPayload(payload);
    return [...payload.inputs, ...(this.accumulators.ordered ? [new SqlValue(INT64, [payload.row])] : [])];
  }

  unflatten(kind: Payload['kind'], fields: readonly SqlValue[]): Payload {
    if (kind === 'group') return this.state.toPayload(fields);
    const { length } = this.accumulators.inputs;
    return { kind, inputs: fields.slice(0, length), row: fields[length]?.integer ?? i64(0) };
  }

  private isNullable(expression: Expression): boolean {
    const isNullableColumn = (index: number): boolean => {
      const { nullRows, nullEntries } = this.spec.shape.columns[index]!;
      return nullRows || nullEntries || this.spec.layouts[index]!.type.kind === 'null';
    };
    if (expression.kind === 'column') return isNullableColumn(expression.index);
    // Only the generator knows, so it writes the code once for nothing.
    let nullable = false;
    const column = (index: number): SqlValue =>
      SqlValue.zero(this.spec.layouts[index]!.type, isNullableColumn(index) ? i32(0) : undefined);
    generateProgram(() =>
      exported('trial', [], [], () => {
        nullable = evaluate(expression, column).isNull !== undefined;
      }),
    );
    return nullable;
  }
}
