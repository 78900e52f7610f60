import { decompress, loadDecoder, PREFIX_BYTES, plainLength } from '../../arrow/read/compression.ts';
import { mebibytes } from '../../arrow/read/limits.ts';
import type { Codec, Extent } from '../../arrow/read/record-batch.ts';
import { SwissaggError } from '../../core/errors.ts';
import type { Span } from '../../core/vectors.ts';
import { defineJob } from '../jobs.ts';
import type { Session } from '../session.ts';
import { aligned, Holding } from './holding.ts';
import { type Body, place, residentLoan } from './stores.ts';

/** What one message may unpack to, as a share of the budget. */
const PLAIN_SHARE = 1 / 2;
/** Less output than this does not repay a trip to another thread; more than that is split among several. */
const INLINE_BYTES = 32 * 1024;
const TASK_BYTES = 1024 * 1024;

interface Frame {
  readonly source: Span;
  readonly target: Span;
}

const decompressJob = defineJob(
  'decompress',
  ({ lease: { arena } }, { codec, frames }: { codec: Codec; frames: readonly Frame[] }) => {
    for (const { source, target } of frames) {
      arena.write(
        target.address,
        decompress(codec, arena.slice(source.address, source.length), target.length),
      );
    }
  },
  ({ codec }) => loadDecoder(codec),
);

export interface Decompression {
  /** What it takes in the arena. */
  readonly bytes: number;
  readonly done: Promise<Body>;
}

/** Starts on the selected buffers of a body, which it has released by the time it returns. */
export function startDecompression(session: Session, body: Body, codec: Codec): Decompression {
  const { store, selection } = body;
  const { arena } = session.lease;
  const buffers = selection.extents
    .filter(({ length }) => length > 0)
    .map((extent) => {
      const prefix = store.read(extent.position, Math.min(PREFIX_BYTES, extent.length));
      const payload = { position: extent.position + PREFIX_BYTES, length: extent.length - PREFIX_BYTES };
      return { extent, payload, plain: plainLength(codec, prefix, extent.length) };
    });
  const bytes = roomFor(buffers.map(({ payload, plain }) => plain ?? payload.length));
  checkPlainSize(bytes, session.budget * PLAIN_SHARE);

  const input = new Holding(session, roomFor(buffers.map(({ payload }) => payload.length)));
  if (store.resident) input.keep(store.resident.holding);
  const output = new Holding(session);
  const start = output.allocate(bytes);
  const frames: Frame[] = [];
  let position = 0;
  for (const extent of selection.extents) extent.position = 0;
  for (const { extent, payload, plain } of buffers) {
    const target = { address: start + position, length: plain ?? payload.length };
    if (plain === undefined) store.copy(payload.position, payload.length, arena, target.address);
    else if (plain > 0) {
      const address = place({ session, store }, payload.position, payload.length, input);
      frames.push({ source: { address, length: payload.length }, target });
    }
    Object.assign(extent, { position, length: target.length } satisfies Extent);
    position += aligned(target.length);
  }
  body.release();

  const inline = bytes < INLINE_BYTES;
  const tasks = inTasks(frames).map(async (frames) => {
    if (inline) await loadDecoder(codec);
    await session.run(decompressJob, { codec, frames }, { inline });
  });
  const done = Promise.all(tasks).then(() => {
    input.release();
    return { ...residentLoan(arena, output, start, bytes), selection };
  });
  // Its turn comes later, or never if an earlier message fails.
  done.catch(() => {});
  return { bytes, done };
}

function roomFor(lengths: readonly number[]): number {
  return lengths.reduce((total, length) => total + aligned(length), 0);
}

function inTasks(frames: readonly Frame[]): Frame[][] {
  const tasks: Frame[][] = [];
  let room = 0;
  for (const frame of frames) {
    if (room <= 0) {
      tasks.push([]);
      room = TASK_BYTES;
    }
    tasks.at(-1)!.push(frame);
    room -= frame.target.length;
  }
  return tasks;
}

function checkPlainSize(bytes: number, limit: number): void {
  if (bytes <= limit) return;
  throw new SwissaggError(
    'limit_exceeded',
    `A compressed batch unpacks to ${mebibytes(bytes)}, and the limit is ${mebibytes(limit)}. Write smaller batches, or do not compress them.`,
  );
}
