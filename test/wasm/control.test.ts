import { describe, expect, test } from 'vitest';
import {
  block,
  type Cell,
  choose,
  exported,
  F64,
  f64,
  forRange,
  globalVariable,
  I32,
  I64,
  i32,
  i64,
  imported,
  increment,
  type Jump,
  leave,
  loop,
  loopWhile,
  onEntry,
  perModule,
  repeat,
  routine,
  trap,
  variable,
  when,
} from '../../src/wasm/index.ts';
import { instantiate } from './instantiate.ts';

const note = imported('note', [I32], []);

/** The values that the generated code passes to `note`, in order. */
function trace(write: (argument: I32) => void, argument = 0) {
  const notes: number[] = [];
  const host = { note: (value: number) => notes.push(value >>> 0) };
  instantiate(() => exported('run', [I32], [], write), host).run(argument);
  return notes;
}

describe('branches', () => {
  test('when takes one side', () => {
    const write = (condition: I32) =>
      when(
        condition,
        () => note(1),
        () => note(2),
      );
    expect([trace(write, 5), trace(write, 0)]).toEqual([[1], [2]]);
  });

  test('choose does not compute the other side', () => {
    const write = (divisor: I32) =>
      note(
        choose(
          I32,
          divisor,
          () => i32(12).div(divisor),
          () => i32(99),
        ),
      );
    expect([trace(write, 4), trace(write, 0)]).toEqual([[3], [99]]);
  });

  test('a jump leaves every block between it and its target', () => {
    const write = (depth: I32) => {
      block((outer) => {
        block((inner) => {
          when(depth.eq(2), () => when(i32(1), () => outer()));
          inner(depth.eq(1));
          note(0);
        });
        note(1);
      });
      note(2);
    };
    expect([0, 1, 2].map((depth) => trace(write, depth))).toEqual([[0, 1, 2], [1, 2], [2]]);
  });

  test('leave returns from inside a loop', () => {
    const { root } = instantiate(() =>
      exported('root', [I32], [I32], (square) => {
        forRange(0, 10, 1, (index) => when(index.mul(index).eq(square), () => leave(index)));
        return i32(-1);
      }),
    );
    expect([root(49), root(50)]).toEqual([7, -1]);
  });

  test('trap stops the call', () => {
    expect(() => trace(trap)).toThrow(WebAssembly.RuntimeError);
  });
});

describe('loops', () => {
  test.each([
    [0, 0, 1, []],
    [5, 2, 1, []],
    [0, 3, 1, [0, 1, 2]],
    [1, 8, 3, [1, 4, 7]],
    [2 ** 31 - 8, 2 ** 31 + 9, 8, [2 ** 31 - 8, 2 ** 31, 2 ** 31 + 8]],
  ])('forRange from %i to %i by %i', (from, to, step, expected) => {
    expect(trace(() => forRange(from, to, step, (index) => note(index)))).toEqual(expected);
  });

  test('forRange can skip and stop', () => {
    const write = () =>
      forRange(0, 9, 1, (index, next, exit) => {
        next(index.eq(1));
        exit(index.eq(4));
        note(index);
      });
    expect(trace(write)).toEqual([0, 2, 3]);
  });

  test('loopWhile tests first, and repeat last', () => {
    const countdown = (run: (left: Cell<I32>, step: () => void) => void) => (start: I32) => {
      const left = variable(start);
      run(left, () => {
        note(left.get());
        increment(left, -1);
      });
    };
    const first = countdown((left, step) => loopWhile(() => left.get().gt(0), step));
    const last = countdown((left, step) =>
      repeat((again) => {
        step();
        again(left.get().gt(0));
      }),
    );
    expect([trace(first, 2), trace(first, 0), trace(last, 2), trace(last, 0)]).toEqual([
      [2, 1],
      [],
      [2, 1],
      [0],
    ]);
  });

  test('loop runs until its exit', () => {
    const write = () => {
      const count = variable(i32(0));
      loop((exit, again) => {
        increment(count);
        again(count.get().and(1));
        exit(count.get().gt(4));
        note(count.get());
      });
    };
    expect(trace(write)).toEqual([2, 4]);
  });
});

describe('values', () => {
  test('what a variable gave does not change with it', () => {
    const write = () => {
      const cell = variable(i32(1));
      const before = cell.get();
      cell.set(2);
      note(before);
      note(cell.get());
    };
    expect(trace(write)).toEqual([1, 2]);
  });

  test('onEntry computes once, and its value outlives the reuse of locals', () => {
    const write = (argument: I32) => {
      const hoisted = () =>
        onEntry('key', () => {
          note(100);
          return argument.add(1);
        });
      forRange(0, 2, 1, (index) => note(index.add(10).mul(2)));
      forRange(0, 2, 1, () => note(hoisted()));
      note(hoisted());
    };
    expect(trace(write, 6)).toEqual([100, 20, 22, 7, 7, 7]);
  });
});

describe('functions', () => {
  test('several results keep their order', () => {
    const rotate = routine('rotate', [I32, I64, F64], [I64, F64, I32], (a, b, c) => [b, c, a]);
    const { run } = instantiate(() =>
      exported('run', [], [I64, F64, I32], () => rotate(1, i64(2), f64(3.5))),
    );
    expect(run()).toEqual([2n, 3.5, 1]);
  });

  test('a routine can call itself, and an import that comes after it', () => {
    const descend = routine('descend', [I32], [], (depth) =>
      when(depth, () => {
        descend(depth.sub(1));
        note(depth);
      }),
    );
    expect(trace(descend, 3)).toEqual([1, 2, 3]);
  });

  test('a global belongs to its instance, and perModule to its module', () => {
    const counter = () => perModule('counter', globalVariable);
    const write = () => {
      exported('bump', [], [], () => increment(counter()));
      exported('read', [], [I32], () => counter().get());
    };
    const [first, second] = [instantiate(write), instantiate(write)];
    first.bump();
    expect([first.read(), second.read()]).toEqual([1, 0]);
  });
});

describe('mistakes fail as the code is generated', () => {
  /** Something that escapes from the block that made it. */
  function escaped<T>(make: (exit: Jump) => T): T {
    let result: T;
    block((exit) => {
      result = make(exit);
    });
    return result!;
  }

  test.each([
    ['mixed types', () => i32(1).add(i64(1) as never), /Expected i32, found i64/],
    ['a value out of scope', () => note(escaped(() => i32(1).add(1))), /after the block/],
    ['a variable out of scope', () => escaped(() => variable(i32(1))).set(2), /after its block/],
    ['a jump out of scope', () => escaped((exit) => exit)(), /does not enclose/],
  ])('%s', (_, write, message) => {
    expect(() => trace(write)).toThrow(message);
  });
});
