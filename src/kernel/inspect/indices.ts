import { exported, I32, i32, integerStorage, leave, when } from '../../wasm/index.ts';
import { accumulator, FAULTS, forValidRows, greatestOf, keepGreatest, sweep } from './sweep.ts';

/** Exports the check that indices of `width` bytes, read as unsigned, are below `limit`. */
export function exportIndicesCheck(width: 1 | 2 | 4 | 8): void {
  exported(`indices${width}`, [I32, I32, I32, I32, I32], [I32], (validity, indices, from, to, limit) => {
    const greatest = accumulator();
    sweep(indices.add(from.mul(width)), to.sub(from).mul(width), (load) => {
      keepGreatest(greatest, width, load());
    });
    when(greatestOf(greatest, width).geU(limit), () => {
      // The culprit may lie under a null, where any index is allowed.
      forValidRows(validity, from, to, (row) => {
        const index = integerStorage(width, false).element(indices, row).get();
        when(index.geU(limit.toI64U()), () => leave(i32(FAULTS.index)));
      });
    });
    return i32(0);
  });
}
