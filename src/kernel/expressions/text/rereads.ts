import { MAX_REREADS } from '../../../sql/limits.ts';
import { type I32, increment, variable } from '../../../wasm/index.ts';
import { failIf } from '../../runtime/host.ts';

/** Keeps a search that backs up linear in its text. Returns the function that counts the bytes it has read. */
export function limitRereads(length: I32, search: string, remedy: string): (bytes: I32) => void {
  const left = variable(length.toI64U().add(1).mul(MAX_REREADS));
  const detail = `${search} would read one string more than ${MAX_REREADS} times over. ${remedy}`;
  return (bytes) => {
    increment(left, bytes.toI64U().mul(-1));
    failIf(left.get().lt(0), 'limit_exceeded', detail);
  };
}
