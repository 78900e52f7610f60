import { block, exported, I32, type Jump, repeat, variable } from '../wasm/index.ts';

/**
 * Shows `visit` the item at a position, if there is one, and returns the next position. A feed that `inBlocks`
 * marks may be asked instead for the item at `offset` in the block that starts there.
 */
export interface Feed<Item> {
  (position: I32, visit: (item: Item) => void, offset?: number): I32;
  readonly inBlocks?: boolean;
}

/** The items of a block share their loads and one turn of the loop, which saves about a third of the instructions. */
const BLOCK_ITEMS = 4;

/**
 * Does something with an item. If it lacks room it jumps to `pause` before changing anything; the driver
 * then makes room and resumes at the same item. That keeps calls, and the spills around them, out of loops.
 */
export type Sink<Item> = (item: Item, pause: Jump) => void;

/** Runs from one position up to a later one, and returns where it stopped. */
export type Run = (from: number, to: number) => number;

/** Handles the usual item, or jumps to `decline` before changing anything. */
export type Shortcut<Item> = (item: Item, decline: Jump) => void;

/**
 * Fuses a feed and a sink into the module's `Run`. `around` may add code before and after the loop.
 * A shortcut gets an inner loop to itself, where V8 keeps everything in registers.
 */
export function exportLoop<Item>(
  name: string,
  feed: Feed<Item>,
  around: (loop: (sink: Sink<Item>, shortcut?: Shortcut<Item>) => void) => void,
): void {
  const run = (from: I32, to: I32): I32 => {
    const position = variable(from);
    const step = (take: (item: Item) => void, again: Jump): void => {
      const next = feed(position.get(), take);
      position.set(next);
      again(next.ltU(to));
    };
    const byItem = (shortcut: Shortcut<Item>, decline: Jump): void =>
      repeat((again) => step((item) => shortcut(item, decline), again));
    const byBlock = (shortcut: Shortcut<Item>, decline: Jump): void => {
      const last = to.sub(BLOCK_ITEMS);
      decline(position.get().gt(last));
      repeat((again) => {
        const first = position.get();
        for (let offset = 0; offset < BLOCK_ITEMS; offset++) {
          feed(first, (item) => shortcut(item, decline), offset);
          position.set(first.add(offset + 1));
        }
        again(position.get().le(last));
      });
      decline(position.get().ltU(to));
    };
    around((sink, shortcut = feed.inBlocks ? sink : undefined) =>
      block((stop) =>
        repeat((again) => {
          if (shortcut !== undefined) {
            block((decline) => {
              (feed.inBlocks ? byBlock : byItem)(shortcut, decline);
              stop();
            });
          }
          step((item) => sink(item, stop), again);
        }),
      ),
    );
    return position.get();
  };
  exported(name, [I32, I32], [I32], run, 'run');
}

export function fuse<Item>(
  name: string,
  feed: Feed<Item>,
  sink: Sink<Item>,
  shortcut?: Shortcut<Item>,
): void {
  exportLoop(name, feed, (loop) => loop(sink, shortcut));
}

export function mapFeed<A, B>(feed: Feed<A>, change: (item: A) => B): Feed<B> {
  const changed: Feed<B> = (position, visit, offset) => feed(position, (item) => visit(change(item)), offset);
  return feed.inBlocks ? inBlocks(changed) : changed;
}

/** For a feed whose positions count its items. */
export function inBlocks<Item>(feed: Feed<Item>): Feed<Item> {
  return Object.assign(feed, { inBlocks: true });
}
