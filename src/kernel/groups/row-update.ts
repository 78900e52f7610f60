import { type Cell, type I32, type I64, i64, type Jump, onEntry, V128, when } from '../../wasm/index.ts';
import { initialValue } from '../reducers/fields.ts';
import type { Fields, Reducer, State } from '../reducers/reducer.ts';
import { SqlValue, unless } from '../values/value.ts';

export interface Member {
  readonly reducer: Reducer;
  readonly state: State<Fields>;
  readonly args: readonly SqlValue[];
  /** For a plain sum that lies right after the count: both of them. */
  readonly withCount?: Cell<V128>;
}

/** What one row does to a count, and to the accumulators that share it. */
export class RowUpdate {
  private readonly count: Cell<I64>;
  private readonly members: readonly Member[];
  private readonly row: I64;
  private readonly isSkipped: I32 | undefined;

  constructor(count: Cell<I64>, members: readonly Member[], row: I64, isSkipped: I32 | undefined) {
    this.count = count;
    this.members = members;
    this.row = row;
    this.isSkipped = isSkipped;
  }

  expectShortcuts(decline: Jump): void {
    const { row, isSkipped } = this;
    if (!this.members.some(({ reducer }) => reducer.shortcut)) return;
    const count = this.count.get();
    // In this order, because whether a row is skipped is much harder to predict.
    const unlessSkipped: Jump = (condition) => when(condition!, () => decline(isSkipped!.not()));
    for (const { reducer, state, args } of this.members) {
      reducer.shortcut?.expect(state, { args, row, count }, isSkipped ? unlessSkipped : decline);
    }
  }

  run(takesShortcuts: boolean): void {
    const { isSkipped } = this;
    const members = this.members.filter(({ reducer }) => wayOf(reducer, takesShortcuts).update);
    if (isSkipped && members.every(({ reducer }) => reducer.neutral !== undefined)) {
      const neutralized = members.map((member) => ({
        ...member,
        args: member.args.map((arg) => replaced(isSkipped, arg, member.reducer.neutral)),
      }));
      this.update(neutralized, isSkipped.not(), takesShortcuts);
    } else unless(isSkipped, () => this.update(members, undefined, takesShortcuts));
  }

  private update(members: readonly Member[], isCounted: I32 | undefined, takesShortcuts: boolean): void {
    const paired = members.find(({ withCount }) => withCount);
    const count = paired ? countAndAdd(paired, isCounted) : this.count.get();
    if (!paired) this.count.set(count.add(isCounted?.toI64U() ?? 1));
    for (const { reducer, state, args } of members.filter((member) => member !== paired)) {
      wayOf(reducer, takesShortcuts).update!(state, { args, row: this.row, count });
    }
  }
}

function wayOf(reducer: Reducer, takesShortcuts: boolean): Partial<Pick<Reducer, 'update'>> {
  return (takesShortcuts && reducer.shortcut) || reducer;
}

function replaced(condition: I32, { type, parts }: SqlValue, initial: Reducer['neutral']): SqlValue {
  const neutral = initialValue({ type, initial });
  return new SqlValue(
    type,
    parts.map((part, i) => condition.select(neutral.parts[i]!, part)),
  );
}

/** A count and the sum beside it take one load and one store between them. Returns the count before. */
function countAndAdd({ withCount, args }: Member, isCounted: I32 | undefined): I64 {
  const before = withCount!.get();
  const step = isCounted
    ? V128.splat('i64x2', isCounted.toI64U())
    : onEntry(countAndAdd, () => V128.splat('i64x2', i64(1)));
  withCount!.set(before.lanewise('i64x2', 'add', step.withI64Lane(1, args[0]!.integer)));
  return before.i64Lane(0);
}
