import { type Cell, uint32 } from '../wasm/index.ts';
import { unless } from './values/value.ts';
import { block, type I32, i32, increment, type Jump, trap, uint8, variable, when } from '../wasm/index.ts';
import type { Blueprint } from './blueprint.ts';
import { frame, frameCells, LOCATED_ROWS } from './frame.ts';
import type { Payload } from './groups/state.ts';
import { exportLoop, type Feed, fuse, mapFeed, type Sink } from './loop.ts';
import { exportOutput, finishedGroups } from './output/rows.ts';
import { type Entry, records, scatter } from './partitions/scatter.ts';
import { emptyKeys, inputRows, keyOfCode, type Row } from './scan/rows.ts';
import { stateRows } from './states/rows.ts';

/** Writes a module with one loop: a feed fused with a sink. Each is generated when it is first needed. */
export type Kernel = (blueprint: Blueprint) => void;

// Input rows

/** Without keys there is one state, and it stays in registers. */
export const cascade: Kernel = (blueprint) =>
  exportLoop('cascade', rowsOf(blueprint), (loop) => {
    const stored = blueprint.table.stateOf(insertEmptyGroup(blueprint));
    const state = stored.map((cells) => cells.map((cell) => variable(cell.get())));
    loop((row) => blueprint.state.apply(state, row.payload()));
    for (const [slot, cells] of stored.entries()) {
      for (const [i, cell] of cells.entries()) cell.set(state[slot]![i]!.get());
    }
  });

export const measureKeys: Kernel = (blueprint) =>
  fuse('measureKeys', rowsOf(blueprint), (row) => blueprint.direct!.measure(row.codes()));

export const aggregateDirect: Kernel = (blueprint) =>
  fuse('aggregateDirect', rowsOf(blueprint), (row, pause) =>
    blueprint.state.apply(blueprint.state.at(blueprint.direct!.find(row.codes(), pause)), row.payload()),
  );

export const touchDirect: Kernel = (blueprint) =>
  touch(rowsOf(blueprint), (row, pause) => uint8.load(blueprint.direct!.find(row.codes(), pause)));

export const insertRows: Kernel = (blueprint) =>
  fuse('insertRows', inputEntries(blueprint), toTable(blueprint));

/** The same for a sparse table, where keys lie within `reach` slots of home. It is quicker, but twice the code. */
function intoSparseTable(name: string, blueprint: Blueprint, feed: Feed<Entry>, reach: 1 | 2): void {
  fuse(name, feed, toTable(blueprint), ({ key, payload }, decline) =>
    applyAt(blueprint, blueprint.table.findAtHome(key, blueprint.keys.hash(key), reach, decline), payload),
  );
}

export const aggregateFewGroups: Kernel = (blueprint) =>
  intoSparseTable('aggregateFewGroups', blueprint, inputEntries(blueprint), 1);

/** Stands for a row that the filter dropped. */
const DROPPED = 1;

/** Where `locateRows` notes each row's group, for a block of rows. */
function locationOf(position: I32): Cell<I32> {
  return uint32.element(frame('locations'), position.and(LOCATED_ROWS - 1));
}

/**
 * The first of two passes for a table beyond the first-level cache. The processor overlaps the waits of only
 * as many rows as fit its window, so two short loops beat one long one.
 */
export const locateRows: Kernel = (blueprint) => {
  const { table, keys } = blueprint;
  const feed: Feed<[Row, I32]> = (position, visit) => {
    if (blueprint.spec.plan.filter) locationOf(position).set(DROPPED);
    return rowsOf(blueprint)(position, (row) => visit([row, position]));
  };
  fuse('locateRows', feed, ([row, position]) => {
    const key = keys.pack(row.keys());
    locationOf(position).set(table.rowAtHome(key, keys.hash(key)));
  });
};

export const aggregateLocated: Kernel = (blueprint) => {
  const feed: Feed<[Row, I32]> = (position, visit) => {
    const location = locationOf(position).get();
    const take = (): void => void rowsOf(blueprint, false)(position, (row) => visit([row, location]));
    unless(blueprint.spec.plan.filter && location.eq(DROPPED), take);
    return position.add(1);
  };
  fuse(
    'aggregateLocated',
    feed,
    ([row], pause) => toTable(blueprint)(entryOf(blueprint, row), pause),
    ([row, location], decline) => {
      decline(location.isZero());
      applyAt(blueprint, location, row.payload());
    },
  );
};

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
  fuse('scatterRows', inputEntries(blueprint), toPartitions(blueprint));

export const touchRows: Kernel = (blueprint) =>
  touch(rowsOf(blueprint), (row) => blueprint.table.touch(blueprint.keys.hash(blueprint.keys.pack(row.keys()))));

// Direct tables

export const clearDirect: Kernel = (blueprint) =>
  fuse('clearDirect', blueprint.direct!.cells, ({ state }) => blueprint.state.initialize(state));

export const flushDirect: Kernel = (blueprint) =>
  fuse('flushDirect', blueprint.direct!.cells, ({ state, address }, pause) =>
    when(blueprint.state.rows(state).ne(0), () => {
      const codes = blueprint.direct!.codesOf(address, blueprint.keyColumns.length);
      const key = blueprint.keys.pack(codes.map((code, i) => keyOfCode(blueprint, i, code)));
      flushing(blueprint)({ key, payload: blueprint.state.payloadAt(state) }, pause);
    }),
  );

// Swiss tables

export const indexTable: Kernel = ({ table }) =>
  fuse('indexTable', table.groups, (group) => table.index(group));

export const flushTable: Kernel = (blueprint) =>
  fuse(
    'flushTable',
    mapFeed(blueprint.table.groups, ({ key, state }) => ({ key, payload: blueprint.state.payloadAt(state) })),
    flushing(blueprint),
  );

/** An empty grouping set has a row even over no input. */
export const addEmptyGroup: Kernel = (blueprint) =>
  exportLoop(
    'addEmptyGroup',
    (position) => position.add(1),
    (loop) => {
      insertEmptyGroup(blueprint);
      loop(() => {});
    },
  );

export const emitRows: Kernel = (blueprint) =>
  exportOutput(
    blueprint,
    'emitRows',
    mapFeed(finishedGroups(blueprint), (group) => group.values()),
  );

// Records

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

function rowsOf(blueprint: Blueprint, filtered = true): Feed<Row> {
  return blueprint.spec.reads === 'rows' ? inputRows(blueprint, filtered) : stateRows(blueprint);
}

function entryOf({ keys }: Blueprint, row: Row): Entry {
  return { key: keys.pack(row.keys()), payload: row.payload() };
}

function inputEntries(blueprint: Blueprint): Feed<Entry> {
  return mapFeed(rowsOf(blueprint), (row) => entryOf(blueprint, row));
}

function toPartitions(blueprint: Blueprint): Sink<Entry> {
  return (entry, pause) => scatter(blueprint, entry, blueprint.keys.hash(entry.key).partition, pause);
}

function flushing(blueprint: Blueprint): Sink<Entry> {
  return (entry, pause) =>
    scatter(blueprint, entry, frame('undivided').select(i32(0), blueprint.keys.hash(entry.key).partition), pause);
}

function toTable(blueprint: Blueprint): Sink<Entry> {
  return ({ key, payload }, pause) =>
    applyAt(blueprint, blueprint.table.findOrInsert(key, blueprint.keys.hash(key), pause), payload);
}

function applyAt({ state, table }: Blueprint, row: I32, payload: Payload): void {
  state.apply(table.stateOf(row), payload);
}

/** The driver has made room for it. */
function insertEmptyGroup(blueprint: Blueprint): I32 {
  const key = blueprint.keys.pack(emptyKeys(blueprint));
  return blueprint.table.findOrInsert(key, blueprint.keys.hash(key), (full) => when(full!, trap));
}

/** Early loads: WebAssembly has no prefetch, so a pass of plain loads runs ahead of the probes. */
function touch<Item>(feed: Feed<Item>, load: (item: Item, pause: Jump) => I32): void {
  exportLoop('touch', feed, (loop) => {
    const loaded = variable(i32(0));
    loop((item, pause) => increment(loaded, load(item, pause)));
    frameCells().tally.set(loaded.get());
  });
}

export const aggregateNear: Kernel = (blueprint) =>
  fuse('aggregateNear', inputEntries(blueprint), toTable(blueprint), ({ key, payload }, decline) => {
    const { table, keys } = blueprint;
    applyAt(blueprint, table.findNearby(key, keys.hash(key), decline, () => {decline(); return i32(0)}), payload);
  });
export const aggregateTwo: Kernel = (blueprint) => intoSparseTable('aggregateTwo', blueprint, inputEntries(blueprint), 2);
