import { type I32, i32, increment, type Jump, trap, variable, when } from '../../wasm/index.ts';
import type { Blueprint } from '../blueprint.ts';
import { frameCells } from '../frame.ts';
import type { Payload } from '../groups/state.ts';
import { exportLoop, type Feed, fuse, type Sink } from '../loop.ts';
import { type Entry, scatter } from '../partitions/scatter.ts';
import { emptyKeys } from '../scan/rows.ts';

export function toPartitions(blueprint: Blueprint): Sink<Entry> {
  return (entry, pause) => scatter(blueprint, entry, blueprint.keys.hash(entry.key).partition, pause);
}

export function toTable(blueprint: Blueprint): Sink<Entry> {
  return ({ key, payload }, pause) =>
    applyAt(blueprint, blueprint.table.findOrInsert(key, blueprint.keys.hash(key), pause), payload);
}

/** For a table so sparse that keys lie within `reach` slots of home. It is quicker, but twice the code. */
export function intoSparseTable(name: string, blueprint: Blueprint, feed: Feed<Entry>, reach: 1 | 2): void {
  fuse(name, feed, toTable(blueprint), ({ key, payload }, decline) =>
    applyAt(
      blueprint,
      blueprint.table.findAtHome(key, blueprint.keys.hash(key), reach, decline),
      payload,
      decline,
    ),
  );
}

export function applyAt({ state, keys }: Blueprint, row: I32, payload: Payload, decline?: Jump): void {
  state.applyAt(row, keys.words * 8, payload, decline);
}

/** The driver has made room for it. */
export function insertEmptyGroup(blueprint: Blueprint): I32 {
  const key = blueprint.keys.pack(emptyKeys(blueprint));
  return blueprint.table.findOrInsert(key, blueprint.keys.hash(key), (full) => when(full!, trap));
}

/** Early loads: WebAssembly has no prefetch, so a pass of plain loads runs ahead of the probes. */
export function touch<Item>(feed: Feed<Item>, load: (item: Item, pause: Jump) => I32): void {
  exportLoop('touch', feed, (loop) => {
    const loaded = variable(i32(0));
    loop((item, pause) => increment(loaded, load(item, pause)));
    frameCells().tally.set(loaded.get());
  });
}
