import { UINT64 } from '../../core/types.ts';
import { exported, I32, i32 } from '../../wasm/index.ts';
import type { Kernel } from '../blueprint.ts';
import { frame } from '../frame.ts';
import { PARTITIONS } from '../keys/hash.ts';
import { fuse, mapFeed } from '../loop.ts';
import { exportOutput, finishedGroups } from '../output/rows.ts';
import { bucketOf } from '../states/stable-hash.ts';
import { SqlValue } from '../values/value.ts';
import {
  copyRanked,
  listedRows,
  rank,
  rankedRows,
  ranking,
  toList,
  toRange,
  valuesOfRanked,
} from './ranked.ts';
import { sortEntries } from './sort.ts';

/** Turns a table's groups into ranked rows. A state in buckets is sorted by them. */
export const rankGroups: Kernel = (blueprint) =>
  fuse('rankGroups', finishedGroups(blueprint), (group, pause) => {
    const bucket =
      blueprint.spec.writes === 'buckets' ? bucketOf(group.keys(), ranking().buckets.get()) : undefined;
    const terms = bucket
      ? [{ value: new SqlValue(UINT64, [bucket.toI64U()]), descending: false, nullsFirst: false }]
      : group.terms();
    const partition = bucket?.remU(PARTITIONS) ?? ranking().slot.get();
    rank(blueprint.outputRecords, terms, partition, group.values, pause);
  });

export const listRanked: Kernel = () => fuse('listRanked', rankedRows, toList);

export const sortListed: Kernel = () => {
  const run = (from: I32, to: I32): I32 => {
    sortEntries(from, to);
    return to;
  };
  exported('sortListed', [I32, I32], [I32], run, 'run');
};

/** Ranks listed rows again: the survivors of a top-k. */
export const keepListed: Kernel = () =>
  fuse('keepListed', listedRows, (row, pause) => copyRanked(row, frame('rankedRecords'), i32(0), pause));

export const spreadRanked: Kernel = () => fuse('spreadRanked', rankedRows, toRange);

export const emitListed: Kernel = (blueprint) =>
  exportOutput(
    blueprint,
    'emitListed',
    mapFeed(listedRows, (row) => valuesOfRanked(blueprint.outputRecords, row)),
  );
