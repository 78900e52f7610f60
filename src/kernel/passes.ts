import { block, i32, variable, when } from '../wasm/index.ts';
import type { Blueprint, Kernel } from './blueprint.ts';
import { frame, frameCells } from './frame.ts';
import type { Payload } from './groups/state.ts';
import { exportLoop, fuse } from './loop.ts';
import { records } from './partitions/scatter.ts';
import { initialValue } from './reducers/fields.ts';

// Kernels for a partition that is too large to fold at once. Their blueprint is of a spec with `passes`.

type PassKernels = Record<'first' | 'later', Record<Payload['kind'], Kernel>>;

const byWriter = new WeakMap<Blueprint, PassKernels>();

/** Folds the records that `writer` laid out, but only those whose keys are in the frame's slice. */
export function foldSlice(writer: Blueprint): PassKernels {
  const fold = (kind: Payload['kind'], again: boolean): Kernel => {
    return (blueprint) =>
      fuse('foldSlice', records(writer, kind), ({ key, payload }, pause) =>
        block((skip) => {
          const { keys, table, state } = blueprint;
          const hash = keys.hash(key);
          skip(hash.slice.sub(frame('sliceStart')).geU(frame('sliceWidth')));
          const cells = table.stateOf(table.findOrInsert(key, hash, pause));
          state.apply(cells, translate(payload, writer, blueprint), again);
        }),
      );
  };
  const pass = (again: boolean): PassKernels['first'] => ({
    row: fold('row', again),
    group: fold('group', again),
  });
  if (!byWriter.has(writer)) byWriter.set(writer, { first: pass(false), later: pass(true) });
  return byWriter.get(writer)!;
}

/** Leaves in the frame's tally whether any group needs another pass. */
export const endPass: Kernel = ({ table, state }) =>
  exportLoop('endPass', table.groups, (loop) => {
    const needsMore = variable(i32(0));
    loop((group) => when(state.endPass(group.state), () => needsMore.set(1)));
    frameCells().tally.set(needsMore.get());
  });

/** Aggregates that shared a state may have one each in passes, and of its fields the first takes the values. */
function translate(payload: Payload, writer: Blueprint, reader: Blueprint): Payload {
  if (payload.kind === 'row') return payload;
  const accumulators = reader.accumulators.all.map(({ reducer }, i) => {
    const aggregate = reader.accumulators.aggregates.findIndex(({ accumulator }) => accumulator === i);
    const written = payload.accumulators[writer.accumulators.aggregates[aggregate]!.accumulator]!;
    if (!reducer.endPass) return written;
    return {
      ...written,
      fields: Object.values(reducer.fields).map(initialValue).with(0, written.fields[0]!),
    };
  });
  return { ...payload, accumulators };
}
