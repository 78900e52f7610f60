import { block, exported, I32, type Jump, repeat, variable } from '../wasm/index.ts';

/** Shows `visit` the item at a position, if there is one, and returns the next position. */
export type Feed<Item> = (position: I32, visit: (item: Item) => void) => I32;

/**
 * Does something with an item. If it lacks room it jumps to `pause` before changing anything; the driver
 * then makes room and resumes at the same item. That keeps calls, and the spills around them, out of loops.
 */
export type Sink<Item> = (item: Item, pause: Jump) => void;

/** Runs from one position up to a later one, and returns where it stopped. */
export type Run = (from: number, to: number) => number;

/** Fuses a feed and a sink into the module's `Run`. `around` may add code before and after the loop. */
export function exportLoop<Item>(
  name: string,
  feed: Feed<Item>,
  around: (loop: (sink: Sink<Item>) => void) => void,
): void {
  const run = (from: I32, to: I32): I32 => {
    const position = variable(from);
    around((sink) =>
      block((pause) =>
        repeat((again) => {
          const next = feed(position.get(), (item) => sink(item, pause));
          position.set(next);
          again(next.ltU(to));
        }),
      ),
    );
    return position.get();
  };
  exported(name, [I32, I32], [I32], run, 'run');
}

export function fuse<Item>(name: string, feed: Feed<Item>, sink: Sink<Item>): void {
  exportLoop(name, feed, (loop) => loop(sink));
}

export function mapFeed<A, B>(feed: Feed<A>, change: (item: A) => B): Feed<B> {
  return (position, visit) => feed(position, (item) => visit(change(item)));
}
