import { SwissaggError } from '../../../core/errors.ts';
import { textOf } from '../../../sql/typing/literals.ts';
import {
  block,
  I32,
  i32,
  increment,
  leave,
  loop,
  routine,
  uint8,
  variable,
  when,
} from '../../../wasm/index.ts';
import { failIf } from '../../runtime/host.ts';
import type { Bytes } from '../../values/value.ts';
import { constantText } from '../literals.ts';
import { guarded, type Operation } from '../operation.ts';
import { Regex } from '../regex/regex.ts';
import { bytesVariable, slice } from './build.ts';
import { changeCase, changeCaseOf } from './case.ts';
import { limitRereads } from './rereads.ts';
import { endsWithText, equalsText, find, startsWithText } from './search.ts';
import { characterWidth } from './utf8.ts';

const DANGLING_ESCAPE = 'A LIKE pattern cannot end with its escape character. Double it.';

/** Each takes code of its own, so a pattern with more is matched as a regular expression. */
const MOST_SEGMENTS = 32;

/** A piece of a pattern between two `%`: its characters, with null for `_`. */
type Segment = (string | null)[];

export function like(ignoresCase: boolean): Operation {
  const folded = (text: Bytes): Bytes => (ignoresCase ? changeCase(text, 'lower') : text);
  const foldedText = (text: string): string => (ignoresCase ? changeCaseOf(text, 'lower') : text);
  return guarded(({ args }, text, pattern) => {
    const [known, marker] = [textOf(args[1]), foldedText(textOf(args[2])!)];
    if (Buffer.byteLength(marker) > 1) {
      throw new SwissaggError('invalid_query', 'The escape of LIKE must be one ASCII character, or empty.');
    }
    const subject = folded(text.bytes);
    if (known !== undefined) return matchSegments(subject, segmentsOf(foldedText(known), marker));
    const { address, length } = folded(pattern.bytes);
    return matchPattern(
      subject.address,
      subject.length,
      address,
      length,
      marker === '' ? -1 : marker.charCodeAt(0),
    );
  });
}

function segmentsOf(pattern: string, marker: string): Segment[] {
  const segments: Segment[] = [[]];
  const characters = pattern[Symbol.iterator]();
  for (const character of characters) {
    const escaped = character === marker ? characters.next() : undefined;
    if (escaped?.done) throw new SwissaggError('invalid_query', DANGLING_ESCAPE);
    if (escaped === undefined && character === '%') segments.push([]);
    else segments.at(-1)!.push(escaped?.value ?? (character === '_' ? null : character));
  }
  return segments;
}

/** The first and last pieces are pinned, and each of the others takes its first occurrence. */
function matchSegments(text: Bytes, segments: readonly Segment[]): I32 {
  if (segments.length > MOST_SEGMENTS || segments.some((segment) => segment.includes(null)))
    return matchAsRegex(text, segments);
  const [prefix, ...middle] = segments.map((segment) => segment.join('')) as [string, ...string[]];
  const suffix = middle.pop();
  if (suffix === undefined) return equalsText(text, prefix);
  const [start, end] = [i32(Buffer.byteLength(prefix)), text.length.sub(Buffer.byteLength(suffix))];
  const matches = variable(startsWithText(text, prefix).and(endsWithText(text, suffix)).and(start.le(end)));
  const rest = bytesVariable(slice(text, start, end));
  block((exit) => {
    for (const needle of middle.filter((piece) => piece !== '').map(constantText)) {
      exit(matches.get().not());
      const at = find(rest.get(), needle);
      matches.set(at.ge(0));
      rest.set(slice(rest.get(), at.add(needle.length)));
    }
  });
  return matches.get();
}

function matchAsRegex(text: Bytes, segments: readonly Segment[]): I32 {
  const spell = (character: string | null): string =>
    character === null ? '.' : `\\x{${character.codePointAt(0)!.toString(16)}}`;
  const pattern = `^${segments.map((segment) => segment.map(spell).join('')).join('.*')}$`;
  return new Regex(`(?s)${pattern.replace(/^\^\.\*|\.\*\$$/g, '')}`, []).find(text, i32(0));
}

/** For a pattern that varies by row. After a mismatch, the latest `%` takes one more character. */
const matchPattern = routine(
  'like',
  [I32, I32, I32, I32, I32],
  [I32],
  (text, length, pattern, size, marker) => {
    const [textEnd, patternEnd] = [text.add(length), pattern.add(size)];
    const [at, next] = [variable(text), variable(pattern)];
    const [retryAt, retryNext] = [variable(text), variable(i32(0))];
    const count = limitRereads(
      length,
      'LIKE with a computed pattern',
      'Use contains, or a constant pattern.',
    );
    loop((_, again) => {
      const hasText = at.get().ltU(textEnd);
      when(
        next.get().ltU(patternEnd),
        () => {
          const isEscaped = uint8.load(next.get()).eq(marker);
          const symbol = uint8.load(next.get().add(isEscaped));
          const is = (wildcard: string): I32 => symbol.eq(wildcard.charCodeAt(0)).and(isEscaped.not());
          increment(next, isEscaped.add(1));
          failIf(next.get().gtU(patternEnd), 'invalid_value', DANGLING_ESCAPE);
          when(is('%'), () => {
            retryAt.set(at.get());
            retryNext.set(next.get());
            again();
          });
          when(hasText.and(is('_').or(symbol.eq(uint8.load(at.get())))), () => {
            increment(at, is('_').select(characterWidth(at.get(), textEnd), i32(1)));
            again();
          });
        },
        () => when(hasText.not().or(retryNext.get().eq(patternEnd).and(size.ne(0))), () => leave(i32(1))),
      );
      when(retryNext.get().isZero().or(hasText.not()), () => leave(i32(0)));
      count(at.get().sub(retryAt.get()));
      increment(retryAt, characterWidth(retryAt.get(), textEnd));
      at.set(retryAt.get());
      next.set(retryNext.get());
    });
    return i32(0);
  },
);
