import { createRequire } from 'node:module';
import type { RE2JS } from 're2js';
import { SwissaggError } from '../../../core/errors.ts';

const require = createRequire(import.meta.url);

/** Compiles a pattern in RE2's syntax. The library is loaded by the first query that has one. */
export function compilePattern(pattern: string): RE2JS {
  const library: typeof import('re2js') = require('re2js');
  try {
    return library.RE2JS.compile(pattern);
  } catch (cause) {
    if (!(cause instanceof library.RE2JSException)) throw cause;
    const detail = `The regular expression is not valid RE2 syntax (${cause.message}).`;
    throw new SwissaggError('invalid_query', detail, { cause });
  }
}

/** The nondeterministic automaton that the library compiles. It declares no type for it. */
export interface Program {
  readonly inst: readonly Instruction[];
  readonly start: number;
  /** The assertions that hold wherever a match starts. */
  startCond(): number;
}

export interface Instruction {
  readonly op: number;
  readonly out: number;
  /** The second choice, the slot of a capture, the assertions, or flags. */
  readonly arg: number;
  /** One character, or the first and last of each range. */
  readonly runes: ArrayLike<number>;
  matchRune(character: number): boolean;
}

export const Op = {
  choice: 1,
  choiceOrMatch: 2,
  capture: 3,
  assert: 4,
  fail: 5,
  match: 6,
  nothing: 7,
  set: 8,
  one: 9,
  any: 10,
  anyButNewline: 11,
} as const;

export const Assertion = {
  lineStart: 1,
  lineEnd: 2,
  textStart: 4,
  textEnd: 8,
  wordEdge: 16,
  noWordEdge: 32,
} as const;

export const IGNORES_CASE = 1;
