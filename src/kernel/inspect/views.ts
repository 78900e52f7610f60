import {
  exported,
  forRange,
  I32,
  i32,
  leave,
  uint32,
  type V128,
  variable,
  vector128,
  when,
} from '../../wasm/index.ts';
import {
  accumulator,
  bytesOf,
  collectBits,
  FAULTS,
  forValidRows,
  hasTopBit,
  keepFirst,
  keepGreatest,
  sweep,
  VECTOR_BYTES,
} from './sweep.ts';
import { isUtf8 } from './utf8.ts';

// A view is a length, and then either the string itself or its prefix, buffer and offset.
const VIEW_BYTES = 16;
const PREFIX = 4;
const BUFFER = 8;
const OFFSET = 12;
const MAX_INLINE = 12;
const BLOCK_ROWS = 256;

/** Exports the check of views. It returns the longest length, or a fault. */
export function exportViewsCheck(): void {
  const parameters = [I32, I32, I32, I32, I32, I32, I32] as const;
  exported('views', parameters, [I32], (validity, views, from, to, buffers, bufferCount, isText) => {
    const longest = variable(i32(0));
    forRange(from, to, BLOCK_ROWS, (first) => {
      const end = first.add(BLOCK_ROWS).min(to);
      const block = survey(views.add(first.mul(VIEW_BYTES)), end.sub(first));
      when(
        block.longest.leU(MAX_INLINE).and(block.isPadded).and(block.isAscii.or(isText.not())),
        () => longest.set(longest.get().max(block.longest)),
        () =>
          forValidRows(validity, first, end, (row) => {
            const length = checkView(views.add(row.mul(VIEW_BYTES)), buffers, bufferCount, isText);
            longest.set(longest.get().max(length));
          }),
      );
    });
    return longest.get();
  });
}

/** All there is to know about views that turn out to be inline, without a branch. */
function survey(start: I32, rows: I32): { longest: I32; isPadded: I32; isAscii: I32 } {
  const [greatest, padding] = [accumulator(), accumulator()];
  sweep(start, rows.mul(VIEW_BYTES), (load) => {
    const view = load();
    // Byte by byte, which is exact for lengths that fit one byte, and keeps any top bit too.
    keepGreatest(greatest, 1, view);
    collectBits(padding, paddingOf(view));
  });
  return {
    longest: greatest.get().i32Lane(0),
    isPadded: padding.get().anyBitSet().not(),
    isAscii: hasTopBit(greatest.get()).not(),
  };
}

/** The bytes after an inline string. They must be zero, or equal strings would have unequal views. */
function paddingOf(view: V128): V128 {
  const length = view.shuffle(view, Array(VECTOR_BYTES).fill(0));
  return view.and(bytesOf((i) => Math.max(0, i - PREFIX + 1)).lanewise('i8x16', 'gt_u', length));
}

function checkView(view: I32, buffers: I32, bufferCount: I32, isText: I32): I32 {
  const refuseIf = (condition: I32): void => when(condition, () => leave(i32(FAULTS.view)));
  const length = uint32.load(view);
  const start = variable(view.add(PREFIX));
  when(
    length.leU(MAX_INLINE),
    () => refuseIf(paddingOf(vector128.load(view)).anyBitSet()),
    () => {
      const [index, offset] = [uint32.load(view, BUFFER), uint32.load(view, OFFSET)];
      refuseIf(index.geU(bufferCount));
      const buffer = buffers.add(index.mul(8));
      // Both are below 2^31, so their sum does not wrap.
      refuseIf(
        length
          .or(offset)
          .lt(0)
          .or(offset.add(length).gtU(uint32.load(buffer, 4))),
      );
      start.set(uint32.load(buffer).add(offset));
      refuseIf(uint32.load(start.get()).ne(uint32.load(view, PREFIX)));
    },
  );
  when(isText, () => checkText(start.get(), length));
  return length;
}

function checkText(start: I32, length: I32): void {
  const tail = start.add(length.and(-VECTOR_BYTES));
  const bits = variable(keepFirst(vector128.load(tail), length.and(VECTOR_BYTES - 1)));
  forRange(start, tail, VECTOR_BYTES, (at) => collectBits(bits, vector128.load(at)));
  when(hasTopBit(bits.get()), () => when(isUtf8(start, length).not(), () => leave(i32(FAULTS.utf8))));
}
