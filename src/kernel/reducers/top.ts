import type { DataType } from '../../core/types.ts';
import {
  forRange,
  type I32,
  type I64,
  i32,
  increment,
  loop,
  onEntry,
  variable,
  when,
} from '../../wasm/index.ts';
import { constantInteger } from '../runtime/constants.ts';
import { storeSlot } from '../values/slots.ts';
import type { Bytes, SqlValue } from '../values/value.ts';
import { beats, type Extreme } from './extremes.ts';
import { bufferField, integerField, type StateBuffer, valueField } from './fields.ts';
import { buildList } from './lists.ts';
import { type Ranks, ranksOf } from './ranks.ts';
import { RecordLayout } from './records.ts';
import { type Implementation, implementation, reducer, type State } from './reducer.ts';
import { borrowCopy } from './scratch.ts';
import { type Range, Slots } from './selection.ts';

/**
 * `max(x, n)` and `min(x, n)`. The state holds candidates, as records of one rank each, and once there are
 * `n` of them also the threshold that a value must beat, which turns most rows away with one comparison.
 */
export function topList(extreme: Extreme, type: DataType, n: number): Implementation {
  const top = new Top(extreme, ranksOf(type), n);
  const { layout, ranks } = top;
  const fields = { values: bufferField(), threshold: valueField(ranks.type), candidates: integerField() };

  const offer = (state: State<typeof fields>, rank: SqlValue, taken: I64): void =>
    when(taken.lt(top.limit()).or(beats(extreme, rank, state.threshold.get())), () => {
      const { values, threshold, candidates } = state;
      if (layout.isFixed) {
        threshold.set(top.addToHeap(values, rank));
        candidates.set(layout.countIn(values.get()).toI64U());
        return;
      }
      // Strings cannot be swapped in place, so they pile up and are pruned together.
      layout.append(values, { values: [rank] });
      increment(candidates);
      when(
        candidates
          .get()
          .eq(top.limit())
          .or(candidates.get().ge(top.limit().mul(2))),
        () => {
          top.prune(values, (worst) => threshold.set(worst));
          candidates.set(top.limit());
        },
      );
    });

  return implementation({
    reducer: reducer({
      name: `${extreme}_${n}`,
      fields,
      update: (state, { args, count }) => offer(state, ranks.of(args[0]!), count),
      combine: (state, other) =>
        layout.forEach(other.values.get(), (record) =>
          offer(state, layout.values(record)[0]!, state.candidates.get()),
        ),
      isSound: ({ values }, count) => layout.isSound(values.get(), count),
    }),
    finalize: ({ values }) => top.toList(values.get(), type),
  });
}

class Top {
  readonly ranks: Ranks;
  readonly layout: RecordLayout;
  private readonly slots: Slots;
  private readonly extreme: Extreme;
  private readonly n: number;

  constructor(extreme: Extreme, ranks: Ranks, n: number) {
    this.extreme = extreme;
    this.ranks = ranks;
    this.n = n;
    this.layout = new RecordLayout({ types: [ranks.type] });
    this.slots = new Slots(ranks.type);
  }

  limit(): I64 {
    return onEntry(this, () => constantInteger(this.n));
  }

  /** The buffer is a binary heap with the worst value at its root, which is returned. */
  addToHeap(heap: StateBuffer, rank: SqlValue): SqlValue {
    when(
      heap.length.get().ltU(this.limit().toI32().mul(this.slots.bytes)),
      () => {
        heap.extend(this.slots.bytes);
        this.siftUp(heap.get(), rank);
      },
      () => this.siftDown(heap.get(), rank),
    );
    return this.slots.at(heap.get().address);
  }

  /** Keeps only the best values, and shows the worst of them to `note`. */
  prune(buffer: StateBuffer, note: (worst: SqlValue) => void): void {
    borrowCopy(buffer.get(), (copy) =>
      this.layout.asSlots(copy, (all) => {
        const { best, worst } = this.selectBest(all);
        note(this.slots.at(worst));
        buffer.length.set(0);
        forRange(...best, this.slots.bytes, (slot) =>
          this.layout.append(buffer, { values: [this.slots.at(slot)] }),
        );
      }),
    );
  }

  toList(records: Bytes, item: DataType): SqlValue {
    const { layout, slots } = this;
    return buildList(item, layout.countIn(records).min(this.limit().toI32()), (push) => {
      const pushSorted = (candidates: Bytes): void =>
        layout.asSlots(candidates, (all) => {
          const [start, end] = this.selectBest(all).best;
          slots.sort([start, end]);
          forRange(start, end, slots.bytes, (slot) => {
            const mirrored = end.sub(slot.sub(start)).sub(slots.bytes);
            push(this.ranks.valueAt(slots.at(this.extreme === 'min' ? slot : mirrored)));
          });
        });
      // Sorting in place would undo the heap.
      if (layout.isFixed) borrowCopy(records, pushSorted);
      else pushSorted(records);
    });
  }

  private selectBest([start, end]: Range): { best: Range; worst: I32 } {
    const bytes = end.sub(start).min(this.limit().toI32().mul(this.slots.bytes));
    const best: Range = this.extreme === 'min' ? [start, start.add(bytes)] : [end.sub(bytes), end];
    const worst = this.extreme === 'min' ? best[1].sub(this.slots.bytes) : best[0];
    this.slots.select([start, end], worst);
    return { best, worst };
  }

  /** Fills the heap's last place. */
  private siftUp({ address, length }: Bytes, rank: SqlValue): void {
    const { bytes } = this.slots;
    const hole = variable(length.sub(bytes));
    loop((done) => {
      done(hole.get().isZero());
      const parent = hole.get().sub(bytes).shrU(1).and(-bytes);
      const above = this.slots.at(address.add(parent));
      done(beats(this.extreme, above, rank).not());
      storeSlot(above, address.add(hole.get()));
      hole.set(parent);
    });
    storeSlot(rank, address.add(hole.get()));
  }

  /** Replaces the heap's root. */
  private siftDown({ address, length }: Bytes, rank: SqlValue): void {
    const { bytes } = this.slots;
    const at = (offset: I32): SqlValue => this.slots.at(address.add(offset));
    const hole = variable(i32(0));
    loop((done) => {
      const left = hole.get().shl(1).add(bytes);
      done(left.geU(length));
      const right = left.add(bytes).ltU(length).select(left.add(bytes), left);
      const worse = beats(this.extreme, at(left), at(right)).select(right, left);
      const below = at(worse);
      done(beats(this.extreme, rank, below).not());
      storeSlot(below, address.add(hole.get()));
      hole.set(worse);
    });
    storeSlot(rank, address.add(hole.get()));
  }
}
