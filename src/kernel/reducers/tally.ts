import {
  forRange,
  I32,
  type I64,
  i32,
  increment,
  leave,
  loop,
  perModule,
  routine,
  uint32,
  V128,
  variable,
  vector128,
  when,
} from '../../wasm/index.ts';
import { isEqual } from '../values/compare.ts';
import { canonicalFloat } from '../values/floats.ts';
import { type Bytes, SqlValue } from '../values/value.ts';
import { LARGEST_BUFFER, type StateBuffer } from './fields.ts';
import { hashValue } from './hash.ts';
import { type RecordContents, RecordLayout } from './records.ts';
import { arrayBytes, borrowCopy, borrowScratch } from './scratch.ts';
import { secretSeed } from './seed.ts';

/** A shorter buffer just grows. */
const WORTH_COMPACTING = 1024;
/** Up to this size a compacted buffer gets room for four times its records, and beyond it for twice. */
const ROOMY = 1 << 20;
/** The table for this many records stays in the cache. More are partitioned first. */
const CACHED_RECORDS = 1 << 15;
const PARTITION_RECORDS = 1 << 12;
const MOST_PARTITIONS = 512;
/** After each partition, for the last record's copy to run over into. */
const PADDING = 8;

/**
 * Records of which only one for each value matters: it has the earliest row, and the sum of the counts.
 * They are appended unseen and merged whenever the buffer is full. So memory follows the distinct values,
 * and no hash is ever stored.
 */
export class Tally extends RecordLayout {
  /** `compacted` may rearrange the records whenever the equal ones have been merged. */
  add(buffer: StateBuffer, contents: RecordContents, compacted?: () => void): void {
    const values = contents.values.map(canonical);
    this.append(buffer, { ...contents, values }, () => this.makeRoom(buffer, compacted));
  }

  addAll(buffer: StateBuffer, records: Bytes): void {
    buffer.append(records, () => this.makeRoom(buffer));
  }

  /** Notes in the record of a value that it has come again. */
  absorb(record: I32, { row, count }: Omit<RecordContents, 'values'>): void {
    if (this.shape.hasRow) when(row!.lt(this.row(record).get()), () => this.row(record).set(row!));
    if (this.shape.hasCount) increment(this.count(record), count!);
  }

  /** Leaves one record for each value, in no order. */
  compact(buffer: StateBuffer): void {
    const compact = perModule(this, () =>
      routine('compactTally', [I32, I32], [I32], (address, length) => {
        const records = { address, length };
        const count = this.countIn(records);
        when(count.leU(1), () => leave(length));
        when(count.gtU(CACHED_RECORDS), () => leave(this.mergeByPartition(records, count).sub(address)));
        return borrowCopy(records, (copy) => this.merge(copy, count, address)).sub(address);
      }),
    );
    const { address, length } = buffer.get();
    buffer.length.set(compact(address, length));
  }

  private makeRoom(buffer: StateBuffer, compacted?: () => void): void {
    when(buffer.length.get().geU(WORTH_COMPACTING), () => {
      this.compact(buffer);
      compacted?.();
      const length = buffer.length.get();
      const wanted = length.toI64U().shl(length.ltU(ROOMY).toI64U().add(1));
      buffer.reserve(wanted.min(LARGEST_BUFFER).toI32());
    });
  }

  /** Merges in place, and returns the new end. */
  private mergeByPartition(records: Bytes, count: I32): I32 {
    const partitions = powerOfTwoAbove(count.divU(PARTITION_RECORDS)).min(MOST_PARTITIONS);
    const directoryBytes = partitions.mul(4);
    return borrowScratch(directoryBytes.add(partitions.mul(PADDING)).add(records.length), (directory) => {
      const first = directory.add(directoryBytes);
      // An entry of the directory holds a partition's size, then its start, and at last its end.
      const entryFor = (record: I32): ReturnType<typeof uint32.at> =>
        uint32.element(directory, this.hash(record).shrU(32).toI32().and(partitions.sub(1)));
      clear(directory, directoryBytes);
      this.forEach(records, (record, size) => increment(entryFor(record), size));

      const start = variable(first);
      forRange(directory, first, 4, (entry) => {
        const size = uint32.load(entry);
        uint32.store(entry, start.get());
        increment(start, size.add(PADDING));
      });
      this.forEach(records, (record, size) => {
        const entry = entryFor(record);
        const target = entry.get();
        entry.set(target.add(size));
        this.copy(target, record, size);
      });

      const end = variable(records.address);
      start.set(first);
      forRange(directory, first, 4, (entry) => {
        const partition = { address: start.get(), length: uint32.load(entry).sub(start.get()) };
        end.set(this.merge(partition, this.countIn(partition), end.get()));
        increment(start, partition.length.add(PADDING));
      });
      return end.get();
    });
  }

  /** Writes one record for each value to `target`, and returns their end. */
  private merge(records: Bytes, count: I32, target: I32): I32 {
    // Mostly empty, since a collision costs a mispredicted branch. An entry is the address of a record.
    const entries = powerOfTwoAbove(count.mul(3).or(2));
    const tableBytes = arrayBytes(entries, 4);
    return borrowScratch(tableBytes, (table) => {
      clear(table, tableBytes);
      const mask = tableBytes.sub(4);
      const end = variable(target);
      this.forEach(records, (record, size) => {
        const offset = variable(this.hash(record).toI32());
        loop((done) => {
          const entry = uint32.at(table.add(offset.get().and(mask)));
          const known = entry.get();
          when(known.isZero(), () => {
            entry.set(end.get());
            this.copy(end.get(), record, size);
            increment(end, size);
            done();
          });
          when(this.haveEqualValues(known, record), () => {
            const { hasRow, hasCount } = this.shape;
            this.absorb(known, {
              row: hasRow ? this.row(record).get() : undefined,
              count: hasCount ? this.count(record).get() : undefined,
            });
            done();
          });
          increment(offset, 4);
        });
      });
      return end.get();
    });
  }

  private hash(record: I32): I64 {
    return this.values(record).reduce(hashValue, secretSeed());
  }

  private haveEqualValues(a: I32, b: I32): I32 {
    const others = this.values(b);
    return this.values(a)
      .map((value, i) => {
        const equal = isEqual(value, others[i]!);
        return value.isNull === undefined ? equal : equal.and(value.isNull.eq(others[i]!.isNull!));
      })
      .reduce((all, equal) => all.and(equal));
  }
}

function canonical(value: SqlValue): SqlValue {
  const { type, isNull } = value;
  return type.kind === 'float' ? new SqlValue(type, [canonicalFloat(value.float)], isNull) : value;
}

function powerOfTwoAbove(value: I32): I32 {
  return i32(1).shl(i32(32).sub(value.leadingZeros()));
}

/** For a multiple of 16 bytes. Most tables are too small to repay a call into the runtime. */
function clear(address: I32, bytes: I32): void {
  const zeros = V128.splat('i32x4', i32(0));
  forRange(address, address.add(bytes), 16, (at) => vector128.store(at, zeros));
}
