import { unsigned } from './binary.ts';
import { body, type Local, type Scope } from './body.ts';
import { coerce, I32, type Kind, kindOf, type Like, type Value } from './values.ts';

const NO_RESULT = [0x40];

/** Somewhere a value is kept: a variable or a place in memory. */
export interface Cell<T extends Value> {
  get(): T;
  set(value: Like<T>): void;
  /** It ignores writes, so nothing need be computed for them. */
  readonly isFixed?: boolean;
  readonly isVariable?: boolean;
}

class Variable<T extends Value> implements Cell<T> {
  readonly isVariable = true;
  private readonly kind: Kind<T>;
  private readonly local: Local;

  constructor(initial: T) {
    this.kind = kindOf(initial);
    initial.push();
    this.local = body().pop(initial.type);
  }

  get(): T {
    this.local.push();
    return new this.kind(body().pop(this.local.type));
  }

  set(value: Like<T>): void {
    if (!this.local.scope.open) throw new Error('A variable is set after its block has ended');
    coerce(this.kind, value).push();
    body().emit('local.set', unsigned(this.local.index));
  }
}

export function variable<T extends Value>(initial: T): Cell<T> {
  return new Variable(initial);
}

export function increment<T extends Value & { add(other: Like<T>): T }>(
  cell: Cell<T>,
  by: Like<T> = 1,
): void {
  cell.set(cell.get().add(by));
}

/** A place to jump to: the end of a block or the start of a loop. Jumps at once, or if `condition` holds. */
export type Jump = (condition?: I32) => void;

function jumpTo(scope: Scope): Jump {
  return (condition) => {
    condition?.push();
    body().emit(condition === undefined ? 'br' : 'br_if', unsigned(body().depthOf(scope)));
  };
}

function structured(instruction: 'block' | 'loop', write: (jump: Jump) => void): void {
  body().emit(instruction, NO_RESULT);
  body().nested((scope) => write(jumpTo(scope)));
  body().emit('end');
}

export function block(write: (exit: Jump) => void): void {
  structured('block', write);
}

/** Runs once, and once more for each jump to `again`. */
export function repeat(write: (again: Jump) => void): void {
  structured('loop', write);
}

/** Runs until a jump to `exit`. */
export function loop(write: (exit: Jump, again: Jump) => void): void {
  block((exit) =>
    repeat((again) => {
      write(exit, again);
      again();
    }),
  );
}

export function loopWhile(condition: () => I32, write: (exit: Jump) => void): void {
  loop((exit) => {
    exit(condition().not());
    write(exit);
  });
}

/** Counts from `from` up to but not including `to`, unsigned, so that it can walk addresses too. */
export function forRange(
  from: Like<I32>,
  to: Like<I32>,
  step: Like<I32>,
  write: (index: I32, next: Jump, exit: Jump) => void,
): void {
  block((exit) => {
    const cursor = variable(coerce(I32, from));
    exit(cursor.get().geU(to));
    repeat((again) => {
      const index = cursor.get();
      block((next) => write(index, next, exit));
      const following = index.add(step);
      cursor.set(following);
      again(following.ltU(to));
    });
  });
}

export function when(condition: I32, ifTrue: () => void, ifFalse?: () => void): void {
  coerce(I32, condition).push();
  body().emit('if', NO_RESULT);
  body().nested(ifTrue);
  if (ifFalse !== undefined) {
    body().emit('else');
    body().nested(ifFalse);
  }
  body().emit('end');
}

/** Like `select`, but computes only the side that is taken. */
export function choose<T extends Value>(kind: Kind<T>, condition: I32, ifTrue: () => T, ifFalse: () => T): T {
  const result = variable(coerce(kind, 0));
  when(
    condition,
    () => result.set(ifTrue()),
    () => result.set(ifFalse()),
  );
  return result.get();
}

/** Leaves the function with these results. */
export function leave(...results: readonly Value[]): void {
  for (const result of results) result.push();
  body().emit('return');
}

export function trap(): void {
  body().emit('unreachable');
}
