import { block, i32, increment, type Jump, uint8, variable } from '../../wasm/index.ts';
import type { Blueprint, Kernel } from '../blueprint.ts';
import { frameCells } from '../frame.ts';
import { exportLoop, type Feed, fuse, inBlocks, mapFeed, type Shortcut } from '../loop.ts';
import { type Entry, scatter } from '../partitions/scatter.ts';
import { inputRows, type Row } from '../scan/rows.ts';
import { stateRows } from '../states/rows.ts';
import { applyAt, insertEmptyGroup, intoSparseTable, toPartitions, toTable, touch } from './sinks.ts';

// The kernels that read input rows.

/** Without keys there is one state, and it stays in registers. */
export const cascade: Kernel = (blueprint) =>
  exportLoop('cascade', quickRowsOf(blueprint), (loop) => {
    const stored = blueprint.table.stateOf(insertEmptyGroup(blueprint));
    const state = stored.map((cells) => cells.map((cell) => variable(cell.get())));
    loop((row) => blueprint.state.apply(state, row.payload()));
    for (const [slot, cells] of stored.entries()) {
      for (const [i, cell] of cells.entries()) cell.set(state[slot]![i]!.get());
    }
  });

export const measureKeys: Kernel = (blueprint) =>
  fuse('measureKeys', rowsOf(blueprint), (row) => blueprint.direct!.measure(row.codes()));

export const aggregateDirect: Kernel = (blueprint) => {
  const { state, direct } = blueprint;
  const apply = (row: Row, ifOutside: Jump, decline?: Jump): void =>
    state.applyAt(direct!.find(row.codes(), ifOutside), 0, row.payload(), decline);
  const shortcut: Shortcut<Row> = (row, decline) => apply(row, decline, decline);
  fuse('aggregateDirect', quickRowsOf(blueprint), apply, state.hasShortcuts ? shortcut : undefined);
};

export const touchDirect: Kernel = (blueprint) =>
  touch(quickRowsOf(blueprint), (row, pause) => uint8.load(blueprint.direct!.find(row.codes(), pause)));

export const insertRows: Kernel = (blueprint) =>
  fuse('insertRows', inputEntries(blueprint), toTable(blueprint));

export const aggregateRows: Kernel = (blueprint) =>
  intoSparseTable('aggregateRows', blueprint, inputEntries(blueprint, quickRowsOf), 1);

/** Frequent keys are in the table already. The rest are scattered, and counted. */
export const aggregateOrScatterRows: Kernel = (blueprint) =>
  exportLoop('aggregateOrScatterRows', inputEntries(blueprint), (loop) => {
    const { table, keys } = blueprint;
    const misses = variable(frameCells().tally.get());
    loop((entry, pause) =>
      block((done) => {
        const hash = keys.hash(entry.key);
        // A key that takes more of a search may as well be scattered.
        block((miss) => {
          const row = table.findNearby(entry.key, hash, miss, () => {
            miss();
            return i32(0);
          });
          applyAt(blueprint, row, entry.payload);
          done();
        });
        scatter(blueprint, entry, hash.partition, pause);
        increment(misses);
      }),
    );
    frameCells().tally.set(misses.get());
  });

export const scatterRows: Kernel = (blueprint) =>
  fuse('scatterRows', inputEntries(blueprint, quickRowsOf), toPartitions(blueprint));

export const touchRows: Kernel = (blueprint) =>
  touch(rowsOf(blueprint), (row) =>
    blueprint.table.touch(blueprint.keys.hash(blueprint.keys.pack(row.keys()))),
  );

function rowsOf(blueprint: Blueprint): Feed<Row> {
  return blueprint.spec.reads === 'rows' ? inputRows(blueprint) : stateRows(blueprint);
}

/** For the kernels that most rows go through. */
function quickRowsOf(blueprint: Blueprint): Feed<Row> {
  return blueprint.spec.unrolls ? inBlocks(inputRows(blueprint)) : rowsOf(blueprint);
}

function inputEntries(blueprint: Blueprint, rows = rowsOf): Feed<Entry> {
  return mapFeed(rows(blueprint), (row) => ({
    key: blueprint.keys.pack(row.keys()),
    payload: row.payload(),
  }));
}
