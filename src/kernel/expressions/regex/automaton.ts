import { type Alphabet, accepts, alphabetOf, EDGE, isWord, NEWLINE } from './alphabet.ts';
import { Assertion, Op, type Program } from './library.ts';

/**
 * A deterministic automaton. A state is the list of the pattern's threads that are alive, best first. Each
 * move says which thread each new one came from, so that a match can be traced back for its groups.
 */
export interface Automaton {
  readonly alphabet: Alphabet;
  /** For each state, a move for each class. */
  readonly states: readonly (readonly Move[])[];
  /** The state in which a search starts, after a character of each class. */
  readonly starts: readonly number[];
}

export interface Move {
  /** Absent if no thread lives on. */
  readonly next?: number;
  readonly threads: readonly Origin[];
  /** The match that ends before this character, if one does. */
  readonly match?: Origin;
}

export interface Origin {
  /** Its position in the state before the move. */
  readonly thread: number;
  /** A bit for each start or end of a group that it passed before reading the character. */
  readonly slots: number;
}

/** Past these sizes, the library runs the pattern itself. */
const MAX_INSTRUCTIONS = 1000;
const MAX_MOVES = 16_384;
const MAX_STEPS = 200_000;

/** The thread that tries for a match at each character, until there is one. */
const SEARCHER = -1;

interface State {
  readonly threads: readonly number[];
  /** The last character, or another that the pattern's assertions cannot tell from it. */
  readonly previous: number;
}

/** `slots` has a bit for each start and end that is wanted. With none, it stops at the first match. */
export function buildAutomaton(program: Program, slots: number): Automaton | undefined {
  if (program.inst.length > MAX_INSTRUCTIONS) return undefined;
  const alphabet = alphabetOf(program);
  const asserted = program.inst.reduce((all, { op, arg }) => (op === Op.assert ? all | arg : all), 0);
  const found: State[] = [];
  const numbers = new Map<string, number>();
  const numberOf = (threads: number[], character: number): number => {
    if (slots === 0) threads.sort((a, b) => a - b);
    const previous = standIn(character, asserted);
    const key = `${previous} ${threads}`;
    if (!numbers.has(key)) numbers.set(key, found.push({ threads, previous }) - 1);
    return numbers.get(key)!;
  };
  const starts = alphabet.examples.map((character) => numberOf([SEARCHER], character));
  const states: Move[][] = [];
  let steps = 0;
  for (const state of found) {
    if (found.length * alphabet.examples.length > MAX_MOVES || steps > MAX_STEPS) return undefined;
    states.push(
      alphabet.examples.map((character) => {
        const { survivors, match, visited } = advance(program, state, character, slots);
        steps += visited;
        if (survivors.size === 0 || (match && slots === 0)) return { threads: [], match };
        return { next: numberOf([...survivors.keys()], character), threads: [...survivors.values()], match };
      }),
    );
  }
  return { alphabet, states, starts };
}

function standIn(character: number, asserted: number): number {
  if (character === EDGE && asserted & (Assertion.textStart | Assertion.lineStart)) return EDGE;
  if (character === NEWLINE && asserted & Assertion.lineStart) return NEWLINE;
  const isToldApart = isWord(character) && asserted & (Assertion.wordEdge | Assertion.noWordEdge);
  return (isToldApart ? 'a' : ' ').charCodeAt(0);
}

function assertionsBetween(before: number, after: number): number {
  const start =
    before === EDGE
      ? Assertion.textStart | Assertion.lineStart
      : before === NEWLINE
        ? Assertion.lineStart
        : 0;
  const end =
    after === EDGE ? Assertion.textEnd | Assertion.lineEnd : after === NEWLINE ? Assertion.lineEnd : 0;
  return start | end | (isWord(before) === isWord(after) ? Assertion.noWordEdge : Assertion.wordEdge);
}

interface Advance {
  /** By the instruction at which each goes on, best first. */
  readonly survivors: Map<number, Origin>;
  readonly match?: Origin;
  readonly visited: number;
}

/** Runs each thread up to the character and over it. A match ends all the threads that rank below it. */
function advance(program: Program, { threads, previous }: State, character: number, wanted: number): Advance {
  const holding = assertionsBetween(previous, character);
  const survivors = new Map<number, Origin>();
  const seen = new Set<number>();
  const follow = (at: number, origin: Origin): Origin | undefined => {
    if (seen.has(at)) return undefined;
    seen.add(at);
    const instruction = program.inst[at]!;
    const { op, out, arg } = instruction;
    if (op === Op.match) return origin;
    if (op === Op.choice || op === Op.choiceOrMatch) return follow(out, origin) ?? follow(arg, origin);
    if (op === Op.capture) return follow(out, { ...origin, slots: origin.slots | ((2 ** arg) & wanted) });
    if (op === Op.nothing || (op === Op.assert && (arg & ~holding) === 0)) return follow(out, origin);
    if (accepts(instruction, character) && !survivors.has(out)) survivors.set(out, origin);
    return undefined;
  };
  for (const [thread, at] of threads.entries()) {
    const match =
      at === SEARCHER ? follow(program.start, { thread, slots: 1 }) : follow(at, { thread, slots: 0 });
    if (match !== undefined) return { survivors, match, visited: seen.size };
  }
  const isAnchored = program.startCond() & Assertion.textStart;
  if (threads.includes(SEARCHER) && character !== EDGE && !isAnchored) {
    survivors.set(SEARCHER, { thread: threads.indexOf(SEARCHER), slots: 0 });
  }
  return { survivors, visited: seen.size };
}
