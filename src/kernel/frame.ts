import { type I32, onEntry } from '../wasm/index.ts';
import { context } from './runtime/context.ts';
import { struct } from './runtime/struct.ts';

/** How a lane's driver and its kernels talk. Most fields are addresses of further structs. */
export const Frame = struct(
  'vectors',
  'firstRowLow',
  'firstRowHigh',
  'set',
  /** While the lane's tables group by all keys at once: how many grouping sets each group stands for. */
  'sharedSets',
  'table',
  /** With overflow=rest, the table of the keys that stay exact, once it is full. */
  'admitted',
  'dimensions',
  'cells',
  'rowRecords',
  'groupRecords',
  /** 1 once any record has been written. */
  'hasRecords',
  /** 1 to flush all groups to the first partition. */
  'undivided',
  'rankedRecords',
  'sortedRecords',
  'ranking',
  'admission',
  'output',
  /** The keys that a pass over a giant partition takes. */
  'sliceStart',
  'sliceWidth',
  /** Room to spell out packed strings in. */
  'keyBytes',
  /** Why a kernel paused: the partition whose chunk is too small for a record of this many bytes. */
  'fullPartition',
  'wantedBytes',
  /** Rows that missed the table, or anything that must be stored so that V8 keeps the loads behind it. */
  'tally',
);

type Field = keyof ReturnType<typeof Frame.at>;

export function frameCells(): ReturnType<typeof Frame.at> {
  return Frame.at(context('frame'));
}

/** A field that stays the same while the kernel runs. */
export function frame(field: Field): I32 {
  return onEntry(`frame.${field}`, () => frameCells()[field].get());
}
