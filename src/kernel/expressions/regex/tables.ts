import { ASCII } from './alphabet.ts';
import type { Automaton, Move, Origin } from './automaton.ts';

/**
 * A state is a row of cells. The first holds the bytes that end a skip, and then each class has one: a link
 * to the next row, and the position of the move's history. All positions count bytes.
 */
export const CELL_BYTES = 8;
export const EDGE_CELL = CELL_BYTES;
/** The flags of a link. */
export const STOPS = 1;
export const SKIPS = 2;
export const MATCHES = 4;
/** A state that only this many bytes can leave is skipped through 16 bytes at a time. */
export const EXIT_BYTES = 3;
/** An origin is its thread above this many bits of slots: a start and an end for groups 0 to 9. */
export const SLOT_BITS = 20;

export interface Tables {
  readonly rows: Uint32Array;
  /** For each move that changes the threads: the origin of its match, then that of each thread. */
  readonly histories: Uint32Array;
  /** The cell of each ASCII character. */
  readonly asciiCells: Uint32Array;
  /** Beyond ASCII: the first character and the cell of each run. */
  readonly runs: Uint32Array;
  /** The link at which a search starts, after each ASCII character, any other, and the edge. */
  readonly starts: Uint32Array;
}

export function tablesOf({ alphabet, states, starts }: Automaton, keepsHistory: boolean): Tables {
  const [ascii, beyond] = [alphabet.runs.slice(0, ASCII), alphabet.runs.slice(ASCII)];
  const cellOf = (run: { class: number }): number => EDGE_CELL + run.class * CELL_BYTES;
  const idle = states.map((moves, state) => {
    const alwaysMatches = moves.every(({ match }) => match !== undefined);
    return moves.map((move) => move.next === state && (!keepsHistory || changesNothing(move, alwaysMatches)));
  });
  const exits = idle.map((isIdle) => {
    const bytes = ascii.filter((run) => !isIdle[run.class]).map(({ first }) => first);
    return bytes.length <= EXIT_BYTES && beyond.every((run) => isIdle[run.class]) ? bytes : undefined;
  });
  const linkTo = (state: number | undefined): number =>
    state === undefined
      ? STOPS
      : (state * (alphabet.examples.length + 1) * CELL_BYTES) | (exits[state] ? SKIPS : 0);

  // Position 0 means that there is nothing to record.
  const histories = [0];
  const rows = states.flatMap((moves, state) => {
    const exitBytes = Buffer.alloc(4, exits[state]?.[0] ?? 0);
    exitBytes.set(exits[state] ?? []);
    const cells = moves.flatMap(({ next, threads, match }, index) => {
      if (idle[state]![index]) return [linkTo(next), 0];
      const position = histories.length * 4;
      if (keepsHistory) histories.push(...[match, ...threads].map(packed));
      return [linkTo(next) | (match ? MATCHES : 0), position];
    });
    return [exitBytes.readUInt32LE(), 0, ...cells];
  });
  return {
    rows: Uint32Array.from(rows),
    histories: Uint32Array.from(histories),
    asciiCells: Uint32Array.from(ascii, cellOf),
    runs: Uint32Array.from(beyond.flatMap((run) => [run.first, cellOf(run)])),
    starts: Uint32Array.from([...ascii, beyond[0]!, { class: 0 }], (run) => linkTo(starts[run.class])),
  };
}

/** A match can go unrecorded if the next move is sure to have one too. */
function changesNothing({ threads, match }: Move, alwaysMatches: boolean): boolean {
  return (
    (match === undefined || alwaysMatches) &&
    threads.every(({ thread, slots }, i) => thread === i && slots === 0)
  );
}

function packed(origin: Origin | undefined): number {
  return origin === undefined ? 0 : origin.thread * 2 ** SLOT_BITS + origin.slots;
}
