import {
  block,
  exported,
  F64,
  forRange,
  I32,
  type I64,
  i32,
  integerStorage,
  leave,
  uint8,
  when,
} from '../../wasm/index.ts';
import {
  accumulator,
  bytesOf,
  collectBits,
  FAULTS,
  forValidRows,
  greatestOf,
  keepGreatest,
  sweep,
} from './sweep.ts';
import { isAscii, isUtf8 } from './utf8.ts';

/** Exports the check of strings with offsets of `width` bytes. It returns the longest length, or a fault. */
export function exportOffsetsCheck(width: 4 | 8): void {
  const parameters = [I32, I32, I32, I32, I32, F64, I32] as const;
  exported(`offsets${width}`, parameters, [I32], (validity, offsets, from, to, data, dataLength, isText) => {
    const offsetAt = (row: I32): I64 => integerStorage(width, true).element(offsets, row).get();
    const longest = longestStep(offsets.add(from.mul(width)), to.sub(from).mul(width), width);
    // Only the bytes from the vector's first offset on are there, and earlier rows may be unchecked as yet.
    const [floor, first, last] = [offsetAt(i32(0)), offsetAt(from), offsetAt(to)];
    const isOutside = floor.lt(0).or(first.lt(floor)).or(last.gt(dataLength.toI64()));
    when(longest.lt(0).or(isOutside), () => leave(i32(FAULTS.offsets)));
    when(isText, () => checkText(validity, from, to, (row) => data.add(offsetAt(row).toI32())));
    return longest;
  });
}

/** Negative if any offset is, or if they ever decrease. */
function longestStep(start: I32, length: I32, width: number): I32 {
  const greatest = accumulator();
  const bits = accumulator();
  sweep(start, length, (load) => {
    const ends = load(width);
    keepGreatest(greatest, width, ends.lanewise(width === 4 ? 'i32x4' : 'i64x2', 'sub', load()));
    collectBits(bits, ends);
  });
  const signs = bytesOf((i) => (i % width === width - 1 ? 0x80 : 0));
  return bits.get().and(signs).anyBitSet().select(i32(-1), greatestOf(greatest, width));
}

function checkText(validity: I32, from: I32, to: I32, startOf: (row: I32) => I32): void {
  const [start, end] = [startOf(from), startOf(to)];
  block((valid) => {
    valid(isAscii(start, end.sub(start)));
    block((doubtful) => {
      doubtful(isUtf8(start, end.sub(start)).not());
      forRange(from, to, 1, (row) => {
        const at = startOf(row);
        const splitsCharacter = uint8.load(at).and(0xc0).eq(0x80);
        doubtful(splitsCharacter.and(at.ne(end)));
      });
      valid();
    });
    // The fault may lie under a null, where any bytes are allowed.
    forValidRows(validity, from, to, (row) => {
      const at = startOf(row);
      when(isUtf8(at, startOf(row.add(1)).sub(at)).not(), () => leave(i32(FAULTS.utf8)));
    });
  });
}
