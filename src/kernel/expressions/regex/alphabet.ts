import { IGNORES_CASE, type Instruction, Op, type Program } from './library.ts';

export const NEWLINE = 0x0a;
export const ASCII = 0x80;
/** Stands for the character before the start of the text, and after its end. */
export const EDGE = -1;

export function accepts(instruction: Instruction, character: number): boolean {
  const { op, runes } = instruction;
  if (character === EDGE || op < Op.set) return false;
  if (op === Op.set) return instruction.matchRune(character);
  return op === Op.one ? character === runes[0] : op === Op.any || character !== NEWLINE;
}

export function isWord(character: number): boolean {
  return character !== EDGE && character < ASCII && /\w/.test(String.fromCharCode(character));
}

/** Sorts all characters into classes, within which a pattern cannot tell them apart. Class 0 is the edge. */
export interface Alphabet {
  /** A member of each class. */
  readonly examples: readonly number[];
  /** Runs of characters, in order. Each ASCII character is a run of its own. */
  readonly runs: readonly { readonly first: number; readonly class: number }[];
}

let casedCharacters: number[] | undefined;
const LAST_CASED = 0x1e9ff;

function cased(): number[] {
  casedCharacters ??= Array.from({ length: LAST_CASED }, (_, i) => i).filter((each) =>
    /\p{Changes_When_Casemapped}/u.test(String.fromCodePoint(each)),
  );
  return casedCharacters;
}

/** The characters at which what an instruction accepts may change. */
function edgesOf(instruction: Instruction): number[] {
  const runes = Array.from(instruction.runes);
  if (runes.length !== 1) return runes.map((rune, i) => rune + (i % 2));
  const isFolded = instruction.op === Op.set && instruction.arg & IGNORES_CASE;
  const members = isFolded ? [...runes, ...cased().filter((each) => instruction.matchRune(each))] : runes;
  return members.flatMap((member) => [member, member + 1]);
}

export function alphabetOf({ inst }: Program): Alphabet {
  const readers = inst.filter(({ op }) => op >= Op.set);
  const distinct = [
    ...new Map(readers.map((each) => [`${each.op} ${each.arg} ${Array.from(each.runes)}`, each])).values(),
  ];
  const edges = new Set([...Array(ASCII + 1).keys(), ...distinct.flatMap(edgesOf)]);
  const classes = new Map<string, number>();
  const examples = [EDGE];
  const runs = [...edges]
    .sort((a, b) => a - b)
    .map((first) => {
      const traits = [first === NEWLINE, isWord(first), ...distinct.map((each) => accepts(each, first))];
      const signature = traits.map(Number).join('');
      if (!classes.has(signature)) classes.set(signature, examples.push(first) - 1);
      return { first, class: classes.get(signature)! };
    });
  return { examples, runs };
}
