import { randomBytes } from 'node:crypto';
import { type I64, onEntry } from '../../wasm/index.ts';
import { constantInteger } from '../runtime/constants.ts';

const SEED = randomBytes(8).readBigInt64LE();

/** Differs in every process, so that no input can be made to defeat a pivot or a temporary table. */
export function secretSeed(): I64 {
  return onEntry('reducerSeed', () => constantInteger(SEED));
}
