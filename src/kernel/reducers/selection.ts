import { type DataType, typeName } from '../../core/types.ts';
import {
  type Callable,
  forRange,
  I32,
  type I64,
  loop,
  loopWhile,
  perModule,
  routine,
  variable,
  when,
} from '../../wasm/index.ts';
import { isLess } from '../values/compare.ts';
import { loadSlot, slotBytes, storeSlot } from '../values/slots.ts';
import { type SqlValue, SqlVariable } from '../values/value.ts';
import { secretSeed } from './seed.ts';

/** From this many values on, a pivot is worth choosing from a sample. */
const WORTH_SAMPLING = 512;
/** Up to this many values are sorted by insertion. */
const FEW = 6;

export type Range = readonly [start: I32, end: I32];

/**
 * Selects and sorts in place, in an array of slots. Positions are addresses. Pivots are random, so no input
 * is slow, and partitioning has no branch to mispredict.
 */
export class Slots {
  readonly type: DataType;
  readonly bytes: number;
  private readonly isLess: typeof isLess;

  constructor(type: DataType, order = isLess) {
    this.type = type;
    this.isLess = order;
    this.bytes = slotBytes(type);
  }

  /** Puts at `target` the value that sorting would, with none greater before it and none less behind. */
  select([start, end]: Range, target: I32): void {
    this.specialised('select', [I32, I32, I32], (first, last, wanted) =>
      this.narrowDown(first, last, wanted),
    )(start, end, target);
  }

  sort([start, end]: Range): void {
    this.specialised('sort', [I32, I32], (first, last) => this.quicksort(first, last))(start, end);
  }

  /** The range must not be empty. */
  least([start, end]: Range): SqlValue {
    const least = new SqlVariable(this.at(start));
    forRange(start, end, this.bytes, (address) => {
      const value = this.at(address);
      when(this.isLess(value, least.get()), () => least.set(value));
    });
    return least.get();
  }

  at(address: I32): SqlValue {
    return loadSlot(this.type, address);
  }

  private specialised<const P extends readonly (typeof I32)[]>(
    job: string,
    parameters: P,
    write: Parameters<typeof routine<P, []>>[3],
  ): Callable<P, []> {
    const { type } = this;
    // A zone is the user's text, and changes nothing here.
    const name = `${job} ${typeName(type.kind === 'timestamp' ? { ...type, zone: undefined } : type)}`;
    const routines = perModule(this.isLess, () => new Map<string, Callable<P, []>>());
    if (!routines.has(name)) routines.set(name, routine(name, parameters, [], write));
    return routines.get(name)!;
  }

  private narrowDown(first: I32, last: I32, target: I32): void {
    const [start, end] = [variable(first), variable(last)];
    const random = this.randomPositions(first, last);
    loop((exit) => {
      const range = [start.get(), end.get()] as const;
      const count = this.count(range);
      exit(count.leU(1));
      const pivot = variable(random(range));
      when(count.geU(WORTH_SAMPLING), () => pivot.set(this.pivotNear(range, target, random)));
      const [equal, greater] = this.split(range, pivot.get());
      const isBefore = target.ltU(equal);
      exit(isBefore.not().and(target.ltU(greater)));
      start.set(isBefore.select(range[0], greater));
      end.set(isBefore.select(equal, range[1]));
    });
  }

  /**
   * After Floyd and Rivest: selects in a sample for a value just beyond the target, so that one pass cuts off
   * the longer side and the next nearly all the rest.
   */
  private pivotNear([start, end]: Range, target: I32, random: (range: Range) => I32): I32 {
    const size = this.count([start, end]).toF64().sqrt().mul(2).floor();
    const sampleEnd = start.add(size.toI64().toI32().mul(this.bytes));
    forRange(start, sampleEnd, this.bytes, (address) => this.swap(address, random([address, end])));
    const share = target.sub(start).toF64U().div(end.sub(start).toF64U());
    const margin = size.sqrt().copysign(share.neg().add(0.5));
    const pivot = start.add(share.mul(size).add(margin).toI64().toI32().mul(this.bytes));
    this.select([start, sampleEnd], pivot);
    return pivot;
  }

  private quicksort(first: I32, last: I32): void {
    const [start, end] = [variable(first), variable(last)];
    const random = this.randomPositions(first, last);
    loopWhile(
      () => this.count([start.get(), end.get()]).gtU(FEW),
      () => {
        const [from, to] = [start.get(), end.get()];
        const [equal, greater] = this.split([from, to], random([from, to]));
        // Only the shorter side recurses, which bounds the stack.
        const isLeftShorter = equal.sub(from).ltU(to.sub(greater));
        this.sort([isLeftShorter.select(from, greater), isLeftShorter.select(equal, to)]);
        start.set(isLeftShorter.select(greater, from));
        end.set(isLeftShorter.select(to, equal));
      },
    );
    this.insertionSort([start.get(), end.get()]);
  }

  private insertionSort([start, end]: Range): void {
    forRange(start.add(this.bytes), end, this.bytes, (address) => {
      const value = this.at(address);
      const hole = variable(address);
      loop((exit) => {
        exit(hole.get().eq(start));
        const previous = hole.get().sub(this.bytes);
        const neighbour = this.at(previous);
        exit(this.isLess(value, neighbour).not());
        storeSlot(neighbour, hole.get());
        hole.set(previous);
      });
      storeSlot(value, hole.get());
    });
  }

  /** Partitions around the value at `position`. Returns a range of its equals, never empty, that is in place. */
  private split([start, end]: Range, position: I32): Range {
    const pivot = this.at(position);
    this.swap(start, position);
    const boundary = this.moveToFront([start.add(this.bytes), end], (value) => this.isLess(value, pivot));
    const equal = boundary.sub(this.bytes);
    this.swap(start, equal);
    const greater = variable(boundary);
    // A pivot with nothing below it is the sign of many equal values, which one more pass settles.
    when(equal.eq(start), () =>
      greater.set(this.moveToFront([boundary, end], (value) => this.isLess(pivot, value).not())),
    );
    return [equal, greater.get()];
  }

  /** Returns the end of the values that were moved. */
  private moveToFront([start, end]: Range, belongs: (value: SqlValue) => I32): I32 {
    const boundary = variable(start);
    forRange(start, end, this.bytes, (address) => {
      const front = boundary.get();
      const value = this.swap(address, front);
      boundary.set(front.add(belongs(value).mul(this.bytes)));
    });
    return boundary.get();
  }

  /** Returns the value that was at `a`. */
  private swap(a: I32, b: I32): SqlValue {
    const value = this.at(a);
    storeSlot(this.at(b), a);
    storeSlot(value, b);
    return value;
  }

  private count([start, end]: Range): I32 {
    return end.sub(start).divU(this.bytes);
  }

  /** Knuth's linear congruential generator, of which only the high half is used. */
  private randomPositions(start: I32, end: I32): (range: Range) => I32 {
    const state = variable<I64>(secretSeed().xor(end.sub(start).toI64U()));
    return (range) => {
      state.set(state.get().mul(6364136223846793005n).add(1442695040888963407n));
      const index = state.get().shrU(32).mul(this.count(range).toI64U()).shrU(32);
      return range[0].add(index.toI32().mul(this.bytes));
    };
  }
}
