import {
  block,
  type Cell,
  choose,
  forRange,
  I32,
  i32,
  increment,
  leave,
  loop,
  repeat,
  uint8,
  uint32,
  variable,
  vector128,
  when,
} from '../../../wasm/index.ts';
import { constantBytes } from '../../runtime/constants.ts';
import type { Bytes } from '../../values/value.ts';
import { laneMemory } from '../lane-memory.ts';
import { characterWidth, splat, VECTOR_BYTES } from '../text/utf8.ts';
import { ASCII } from './alphabet.ts';
import {
  CELL_BYTES,
  EDGE_CELL,
  EXIT_BYTES,
  MATCHES,
  SKIPS,
  SLOT_BITS,
  STOPS,
  type Tables,
} from './tables.ts';

/** Reads the character beyond ASCII at `at`, and returns its cell and its width. */
function classify(at: I32, end: I32, { runs }: Tables): [I32, I32] {
  const width = characterWidth(at, end);
  // Most patterns treat all such characters alike.
  if (runs.length === 2) return [i32(runs[1]!), width];
  const character = variable(uint8.load(at).and(i32(0x7f).shrU(width)));
  forRange(1, width, 1, (i) =>
    character.set(
      character
        .get()
        .shl(6)
        .or(uint8.load(at.add(i)).and(0x3f)),
    ),
  );
  let run = constantBytes(runs);
  for (let left = runs.length / 2; left > 1; left -= left >> 1) {
    const middle = run.add((left >> 1) * 8);
    run = uint32.load(middle).leU(character.get()).select(middle, run);
  }
  return [uint32.load(run, 4), width];
}

/** Moves to the next byte that leaves the state, or to the end. */
function skip(row: I32, at: Cell<I32>, end: I32): void {
  const exits = Array.from({ length: EXIT_BYTES }, (_, i) => splat(uint8.load(row, i)));
  loop((done) => {
    const bytes = vector128.load(at.get());
    const hits = exits.map((exit) => bytes.lanewise('i8x16', 'eq', exit)).reduce((a, b) => a.or(b));
    const distance = hits
      .topBits()
      .or(1 << VECTOR_BYTES)
      .trailingZeros();
    increment(at, distance);
    done(distance.ltU(VECTOR_BYTES).or(at.get().geU(end)));
  });
  at.set(at.get().ltU(end).select(at.get(), end));
}

/** How far into its text the latest search for groups has read, which can be well past the match. */
export function reach(): Cell<I32> {
  return uint32.at(laneMemory('regex reach', 4));
}

/** Runs the automaton from byte `from` until it stops, and returns the last link. */
function run(tables: Tables, text: Bytes, from: I32, onMove?: (at: I32, cell: I32, link: I32) => void): I32 {
  const [at, end] = [variable(text.address.add(from)), text.address.add(text.length)];
  const before = choose(
    I32,
    from.isZero(),
    () => i32(ASCII + 1),
    () => uint8.load(at.get().sub(1)).min(ASCII),
  );
  const link = variable(uint32.element(constantBytes(tables.starts), before).get());
  const rows = constantBytes(tables.rows);
  const move = (column: I32, width: I32): void => {
    const cell = rows.add(column).add(link.get().and(-CELL_BYTES));
    link.set(uint32.load(cell));
    onMove?.(at.get(), cell, link.get());
    increment(at, width);
  };
  loop((stop, resume) => {
    when(link.get().and(SKIPS), () => skip(rows.add(link.get().and(-CELL_BYTES)), at, end));
    // ASCII has a loop of its own, short enough to keep all that it needs in registers.
    block((unusual) => {
      repeat((again) => {
        unusual(at.get().geU(end));
        const byte = uint8.load(at.get());
        unusual(byte.geU(ASCII));
        move(uint32.element(constantBytes(tables.asciiCells), byte).get(), i32(1));
        again(
          link
            .get()
            .and(STOPS | SKIPS)
            .isZero(),
        );
      });
      stop(link.get().and(STOPS));
      resume();
    });
    when(
      at.get().ltU(end),
      () => move(...classify(at.get(), end, tables)),
      () => move(i32(EDGE_CELL), i32(0)),
    );
    stop(link.get().and(STOPS));
  });
  if (onMove) reach().set(at.get().sub(text.address));
  return link.get();
}

export function hasMatch(tables: Tables, text: Bytes, from: I32): I32 {
  return run(tables, text, from).and(MATCHES).ne(0);
}

/** The trail holds the address and the history of each move that changes the threads. */
const STEP_BYTES = 8;
const TRAIL_BYTES = 4096 * STEP_BYTES;

/**
 * Finds the first match and writes the offsets of its `slots`, or zeros for a group that took no part.
 * A search that outgrows the trail leaves the function with `otherwise`.
 */
export function traceMatch(tables: Tables, text: Bytes, from: I32, slots: Slots, otherwise: () => I32): I32 {
  const trail = laneMemory('trail', TRAIL_BYTES);
  const [top, lastMatch] = [variable(trail), variable(i32(0))];
  run(tables, text, from, (at, cell, link) => {
    const [step, history] = [top.get(), uint32.load(cell, 4)];
    when(step.sub(trail).eq(TRAIL_BYTES), () => leave(otherwise()));
    uint32.store(step, at);
    uint32.store(step, history, 4);
    lastMatch.set(link.and(MATCHES).select(step, lastMatch.get()));
    increment(top, history.ne(0).mul(STEP_BYTES));
  });
  when(lastMatch.get().ne(0), () => traceBack(tables, lastMatch.get(), text, slots));
  return lastMatch.get().ne(0);
}

export interface Slots {
  /** Where the offsets go, as uint32. */
  readonly address: I32;
  /** A bit for each that is wanted. */
  readonly wanted: number;
}

function traceBack(tables: Tables, last: I32, text: Bytes, { address, wanted }: Slots): void {
  const offsetAt = (step: I32): I32 => uint32.load(step).sub(text.address);
  for (let slot = 2; slot < SLOT_BITS; slot++) if (wanted & (1 << slot)) uint32.store(address, 0, 4 * slot);
  uint32.store(address, offsetAt(last), 4);
  const [step, field, missing] = [variable(last), variable(i32(0)), variable(i32(wanted))];
  repeat((again) => {
    const history = constantBytes(tables.histories).add(uint32.load(step.get(), 4));
    const origin = uint32.element(history, field.get()).get();
    // A group that matched several times keeps its last offsets, which come first on the way back.
    loop((done) => {
      const passed = origin.and(missing.get());
      done(passed.isZero());
      uint32.element(address, passed.trailingZeros()).set(offsetAt(step.get()));
      missing.set(missing.get().xor(passed.and(passed.neg())));
    });
    field.set(origin.shrU(SLOT_BITS).add(1));
    increment(step, -STEP_BYTES);
    again(missing.get().and(1));
  });
}
