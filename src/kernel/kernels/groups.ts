import { i32, when } from '../../wasm/index.ts';
import type { Blueprint, Kernel } from '../blueprint.ts';
import { frame } from '../frame.ts';
import { exportLoop, fuse, mapFeed, type Sink } from '../loop.ts';
import { exportOutput, finishedGroups } from '../output/rows.ts';
import { type Entry, scatter } from '../partitions/scatter.ts';
import { keyOfCode } from '../scan/rows.ts';
import { insertEmptyGroup } from './sinks.ts';

// The kernels that go through the groups of a table.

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

function flushing(blueprint: Blueprint): Sink<Entry> {
  return (entry, pause) =>
    scatter(
      blueprint,
      entry,
      frame('undivided').select(i32(0), blueprint.keys.hash(entry.key).partition),
      pause,
    );
}
