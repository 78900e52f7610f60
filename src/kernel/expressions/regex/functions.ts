import { SwissaggError } from '../../../core/errors.ts';
import { integerOf, textOf } from '../../../sql/typing/literals.ts';
import { i32, increment, loop, variable, when } from '../../../wasm/index.ts';
import type { Bytes } from '../../values/value.ts';
import { constantText } from '../literals.ts';
import { guarded, type Operations, type Site } from '../operation.ts';
import { chooseBytes, concatenate, EMPTY, StringBuilder, slice } from '../text/build.ts';
import { yieldingText } from '../text/functions.ts';
import { limitRereads } from '../text/rereads.ts';
import { characterWidth } from '../text/utf8.ts';
import { compilePattern } from './library.ts';
import { Regex } from './regex.ts';
import { reach } from './run.ts';

const LAST_GROUP = 9;

function refuse(detail: string): never {
  throw new SwissaggError('invalid_query', detail);
}

/** The call's pattern with its options, the last argument, written into it. */
function patternOf({ name, args }: Site): string {
  const options = textOf(args.at(-1))!;
  const known = name === 'regexp_replace' ? 'cilmnpsg' : 'cilmnps';
  const unknown = [...options].find((option) => !` ${known}`.includes(option));
  if (unknown !== undefined)
    refuse(`${name} has no option '${unknown}'. Its options are ${[...known].join(', ')}.`);
  const text = textOf(args[1])!;
  const pattern = options.includes('l') ? text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&') : text;
  // Of two options that disagree, the later counts.
  const flags = (/i[^c]*$/.test(options) ? 'i' : '') + (/s[^mnp]*$/.test(options) ? 's' : '');
  return flags === '' ? pattern : `(?${flags})${pattern}`;
}

function wholeTextPattern(pattern: string): string {
  // Checked alone, or an unbalanced pattern could pair up with the brackets around it.
  compilePattern(pattern);
  const isQuoting = pattern
    .match(/\\Q.*?(?:\\E|$)|\\./gs)
    ?.at(-1)
    ?.match(/^\\Q(?!.*\\E$)/s);
  return `^(?:${pattern}${isQuoting ? '\\E' : ''})$`;
}

/** Text, and the numbers of the groups that `\1` and its kin stand for. */
type Replacement = readonly (string | number)[];

function parseReplacement(text: string): Replacement {
  return [...text.matchAll(/\\(.?)|[^\\]+/gs)].map(([piece, escaped]) => {
    if (escaped === undefined || escaped === '\\') return escaped ?? piece;
    return /\d/.test(escaped)
      ? Number(escaped)
      : refuse('In a replacement, a digit or a backslash must follow \\.');
  });
}

function piecesOf(replacement: Replacement, regex: Regex, text: Bytes): Bytes[] {
  return replacement.map((piece) =>
    typeof piece === 'string' ? constantText(piece) : regex.group(text, piece),
  );
}

function replaceFirst(text: Bytes, regex: Regex, replacement: Replacement): Bytes {
  const [start, end] = regex.span(0);
  const pieces = piecesOf(replacement, regex, text);
  const joined = (): Bytes => concatenate([slice(text, i32(0), start), ...pieces, slice(text, end)]);
  return pieces.length === 1
    ? chooseBytes(end.sub(start).eq(text.length), () => pieces[0]!, joined)
    : joined();
}

/** Goes on from the first match. An empty match right after another does not count. */
function replaceAll(text: Bytes, regex: Regex, replacement: Replacement): Bytes {
  const result = new StringBuilder(text.length.add(16));
  const [copied, previousEnd] = [variable(i32(0)), variable(i32(-1))];
  const count = limitRereads(
    text.length,
    'regexp_replace',
    'Use a simpler pattern, or one without .* in it.',
  );
  loop((exit) => {
    const [start, end] = regex.span(0);
    count(reach().get().sub(end));
    when(end.ne(previousEnd.get()), () => {
      for (const piece of [slice(text, copied.get(), start), ...piecesOf(replacement, regex, text)])
        result.append(piece);
      copied.set(end);
      previousEnd.set(end);
    });
    const from = variable(end);
    when(start.eq(end), () => {
      exit(end.eq(text.length));
      increment(from, characterWidth(text.address.add(end), text.address.add(text.length)));
    });
    exit(regex.find(text, from.get()).not());
  });
  result.append(slice(text, copied.get()));
  return result.get();
}

export const REGEX: Operations = {
  regexp_matches: guarded((site, text) => new Regex(patternOf(site), []).find(text.bytes, i32(0))),
  regexp_full_match: guarded((site, text) =>
    new Regex(wholeTextPattern(patternOf(site)), []).find(text.bytes, i32(0)),
  ),
  regexp_extract: yieldingText((site, { bytes: text }) => {
    const group = Number(integerOf(site.args[2]));
    if (group < 0 || group > LAST_GROUP)
      refuse(`The group of regexp_extract must be from 0 to ${LAST_GROUP}.`);
    const regex = new Regex(patternOf(site), [group]);
    if (group > regex.groupCount) return EMPTY;
    return chooseBytes(
      regex.find(text, i32(0)),
      () => regex.group(text, group),
      () => EMPTY,
    );
  }),
  regexp_replace: yieldingText((site, { bytes: text }) => {
    const replacement = parseReplacement(textOf(site.args[2])!);
    const groups = replacement.filter((piece) => typeof piece === 'number');
    const regex = new Regex(patternOf(site), [0, ...groups]);
    const missing = groups.find((group) => group > regex.groupCount);
    if (missing !== undefined) refuse(`The replacement has \\${missing}, but the pattern has no such group.`);
    const replace = textOf(site.args[3])!.includes('g') ? replaceAll : replaceFirst;
    return chooseBytes(
      regex.find(text, i32(0)),
      () => replace(text, regex, replacement),
      () => text,
    );
  }),
};
