import type { SwissaggError } from '../core/errors.ts';
import { errorAt, type Place } from './place.ts';

export const MAX_QUERY_BYTES = 64 * 1024;

/** Everything that reads a plan recurses over its expressions, and must not run out of stack. */
export const MAX_DEPTH = 256;

/** Operations and values once aliases are written out, which can double them at every step. */
export const MAX_TERMS = 200_000;

/** A CUBE of twelve keys. */
export const MAX_GROUPING_SETS = 4096;

export const MAX_OUTPUTS = 10_000;

export function tooDeep(place: Place): SwissaggError {
  return errorAt(
    place,
    'limit_exceeded',
    `The expression is more than ${MAX_DEPTH} levels deep: split a long chain of operators with parentheses`,
  );
}

export function tooManyTerms(place: Place): SwissaggError {
  return errorAt(
    place,
    'limit_exceeded',
    `The query has more than ${MAX_TERMS} terms once aliases and repeated operands are written out: simplify it`,
  );
}

/** How many times over a LIKE with a computed pattern, or a global `regexp_replace`, may read one string. */
export const MAX_REREADS = 1000;
