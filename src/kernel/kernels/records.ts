import type { Blueprint, Kernel } from '../blueprint.ts';
import type { Payload } from '../groups/state.ts';
import { type Feed, fuse, mapFeed } from '../loop.ts';
import { type Entry, records } from '../partitions/scatter.ts';
import { applyAt, intoSparseTable, toPartitions, toTable, touch } from './sinks.ts';

// The kernels that read the records of a partition.

function forEachKind(
  kernel: (blueprint: Blueprint, feed: Feed<Entry>) => void,
  writer?: Blueprint,
): Record<Payload['kind'], Kernel> {
  return {
    row: (blueprint) => kernel(blueprint, records(writer ?? blueprint, 'row')),
    group: (blueprint) => kernel(blueprint, records(writer ?? blueprint, 'group')),
  };
}

export const foldRecords: Record<Payload['kind'], Kernel> = forEachKind((blueprint, feed) =>
  fuse('foldRecords', feed, toTable(blueprint), ({ key, payload }, decline) => {
    const { table, keys } = blueprint;
    const hash = keys.hash(key);
    applyAt(
      blueprint,
      table.findNearby(key, hash, decline, (slot) => table.insert(key, hash, slot, decline)),
      payload,
    );
  }),
);

/** For records that nearly always find their key. */
export const foldRepeats: Record<Payload['kind'], Kernel> = forEachKind((blueprint, feed) =>
  intoSparseTable('foldRepeats', blueprint, feed, 2),
);

export const touchRecords: Record<Payload['kind'], Kernel> = forEachKind(({ table, keys }, feed) =>
  touch(feed, ({ key }) => table.touch(keys.hash(key))),
);

const reshapers = new WeakMap<Blueprint, Record<Payload['kind'], Kernel>>();

/** Rewrites records that were written under a narrower shape. Their hashes change, and so their partitions. */
export function reshapeRecords(old: Blueprint): Record<Payload['kind'], Kernel> {
  const reshape = (blueprint: Blueprint, feed: Feed<Entry>): void => {
    const reshaped = mapFeed(feed, ({ key, payload }) => {
      const column = old.keys.unpack(key);
      return { key: blueprint.keys.pack(old.keyColumns.map((_, i) => column(i))), payload };
    });
    fuse('reshapeRecords', reshaped, toPartitions(blueprint));
  };
  if (!reshapers.has(old)) reshapers.set(old, forEachKind(reshape, old));
  return reshapers.get(old)!;
}
