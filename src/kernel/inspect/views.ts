import { VIEW_BYTES } from '../../core/vectors.ts';
import {
  choose,
  exported,
  forRange,
  I32,
  i32,
  int64,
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
  keepGreatest,
  sweep,
  VECTOR_BYTES,
} from './sweep.ts';
import { isAscii, isUtf8 } from './utf8.ts';

// A view is a length, and then either the string itself or its prefix, buffer and offset.
const PREFIX = 4;
const BUFFER = 8;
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
        () => {
          const forEachView = (visit: (view: I32) => void): void =>
            forValidRows(validity, first, end, (row) => visit(views.add(row.mul(VIEW_BYTES))));
          const run = new Run();
          forEachView((view) => {
            const length = checkView(view, buffers, bufferCount, run);
            when(length.gtU(longest.get()), () => longest.set(length));
          });
          when(isText, () =>
            when(run.isAscii().not(), () => forEachView((view) => checkText(view, buffers))),
          );
        },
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

/** The strings of a block. Writers lay those that are not inline end to end, so one sweep can pass them all. */
class Run {
  private readonly start = variable(i32(0));
  private readonly end = variable(i32(0));
  private readonly isBroken = variable(i32(0));
  private readonly inlineBits = accumulator();

  addInline(view: V128): void {
    collectBits(this.inlineBits, view);
  }

  add(address: I32, length: I32): void {
    when(address.ne(this.end.get()), () => {
      this.isBroken.set(this.start.get());
      this.start.set(address);
    });
    this.end.set(address.add(length));
  }

  /** It also says no if they do not lie end to end. */
  isAscii(): I32 {
    const start = this.start.get();
    const isWhole = this.isBroken.get().or(hasTopBit(this.inlineBits.get())).not();
    return choose(
      I32,
      isWhole,
      () => isAscii(start, this.end.get().sub(start)),
      () => i32(0),
    );
  }
}

/** Returns its length. */
function checkView(view: I32, buffers: I32, bufferCount: I32, run: Run): I32 {
  const refuseIf = (condition: I32): void => when(condition, () => leave(i32(FAULTS.view)));
  const [head, place] = [int64.load(view), int64.load(view, BUFFER)];
  const length = head.toI32();
  when(
    length.leU(MAX_INLINE),
    () => {
      const whole = vector128.load(view);
      refuseIf(paddingOf(whole).anyBitSet());
      run.addInline(whole);
    },
    () => {
      const [index, offset] = [place.toI32(), place.shrU(32).toI32()];
      refuseIf(index.geU(bufferCount));
      const buffer = int64.element(buffers, index).get();
      refuseIf(length.or(offset).lt(0));
      // Both are below 2^31, so their sum does not wrap.
      refuseIf(offset.add(length).gtU(buffer.shrU(32).toI32()));
      const address = buffer.toI32().add(offset);
      refuseIf(uint32.load(address).ne(head.shrU(32).toI32()));
      run.add(address, length);
    },
  );
  return length;
}

function checkText(view: I32, buffers: I32): void {
  const length = uint32.load(view);
  const start = addressOfView(view, length, buffers);
  when(isAscii(start, length).not(), () => when(isUtf8(start, length).not(), () => leave(i32(FAULTS.utf8))));
}

/** Where the string of a checked view is. */
export function addressOfView(view: I32, length: I32, buffers: I32): I32 {
  return choose(
    I32,
    length.leU(MAX_INLINE),
    () => view.add(PREFIX),
    () => {
      const place = int64.load(view, BUFFER);
      return uint32.load(buffers.add(place.toI32().mul(8))).add(place.shrU(32).toI32());
    },
  );
}
