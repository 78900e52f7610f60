import { i32, when } from '../../wasm/index.ts';
import type { Blueprint, Kernel } from '../blueprint.ts';
import { frame } from '../frame.ts';
import type { Key } from '../keys/layout.ts';
import { exportLoop, type Feed, fuse, mapFeed } from '../loop.ts';
import { exportOutput, finishedGroups } from '../output/rows.ts';
import { type Entry, scatter } from '../partitions/scatter.ts';
import { keyInSet, keyOfCode } from '../scan/rows.ts';
import type { SqlValue } from '../values/value.ts';
import { insertEmptyGroup } from './sinks.ts';

// The kernels that go through the groups of a table.

export const clearDirect: Kernel = (blueprint) =>
  fuse('clearDirect', blueprint.direct!.cells, ({ state }) => blueprint.state.initialize(state));

/** A table's groups go to the partitions as they are, or as the frame's grouping set sees them. */
export interface Flush {
  readonly asIs: Kernel;
  readonly inSet: Kernel;
}

export const flushDirect: Flush = flushOf(
  'flushDirect',
  (blueprint, inSet) => (position, visit) =>
    blueprint.direct!.cells(position, ({ state, address }) =>
      when(blueprint.state.rows(state).ne(0), () => {
        const codes = blueprint.direct!.codesOf(address, blueprint.keyColumns.length);
        const key = packed(blueprint, (i) => keyOfCode(blueprint, i, codes[i]!), inSet);
        visit({ key, payload: blueprint.state.payloadAt(state) });
      }),
    ),
);

export const indexTable: Kernel = ({ table }) =>
  fuse('indexTable', table.groups, (group) => table.index(group));

export const flushTable: Flush = flushOf('flushTable', (blueprint, inSet) =>
  mapFeed(blueprint.table.groups, ({ key, state }) => ({
    key: inSet ? packed(blueprint, blueprint.keys.unpack(key), true) : key,
    payload: blueprint.state.payloadAt(state),
  })),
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

function flushOf(name: string, entries: (blueprint: Blueprint, inSet: boolean) => Feed<Entry>): Flush {
  const kernel =
    (inSet: boolean): Kernel =>
    (blueprint) =>
      fuse(name, entries(blueprint, inSet), (entry, pause) => {
        const { partition } = blueprint.keys.hash(entry.key);
        scatter(blueprint, entry, frame('undivided').select(i32(0), partition), pause);
      });
  return { asIs: kernel(false), inSet: kernel(true) };
}

function packed(blueprint: Blueprint, column: (key: number) => SqlValue, inSet: boolean): Key {
  return blueprint.keys.pack(
    blueprint.keyColumns.map((_, i) => (inSet ? keyInSet(blueprint, i, () => column(i)) : column(i))),
  );
}
