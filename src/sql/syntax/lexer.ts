import { errorAt, type Place, type Source, unsupported } from '../place.ts';

export interface Token extends Place {
  readonly kind: 'word' | 'quoted' | 'string' | 'number' | 'ordinal' | 'symbol' | 'end';
  /** Without quotes, escapes and digit separators. */
  readonly text: string;
  /** What the grammar matches: a symbol, or a word in lower case. Empty for any other token. */
  readonly key: string;
  readonly end: number;
}

const BLANKS = /(?:\s|--[^\r\n]*)*/y;
const COMMENT_MARK = /\/\*|\*\//g;
const WORD = /(?:[a-zA-Z_]|[^\s\p{ASCII}])(?:[\w$]|[^\s\p{ASCII}])*/uy;
const NUMBER = /(?:\d(?:_?\d)*(?:\.(?:\d(?:_?\d)*)?)?|\.\d(?:_?\d)*)(?:[eE][+-]?\d+)?/y;
const ORDINAL = /\$\d+/y;
const SYMBOL = /::|:=|=>|->>?|<>|<=|>=|!=|==|<<|>>|\|\||\*\*|\/\/|!?~~?\*?|./sy;

/** The first token at or after `from`. */
export function readToken(source: Source, from: number): Token {
  const offset = skipBlanks(source, from);
  const place = { source, offset };
  const token = (kind: Token['kind'], text: string, length: number, key = ''): Token => ({
    source,
    offset,
    kind,
    text,
    key,
    end: offset + length,
  });

  const first = source.text[offset];
  if (first === undefined) return token('end', '', 0);
  if (first === "'" || first === '"') {
    const length = quotedLength(place, first);
    const text = source.text.slice(offset + 1, offset + length - 1).replaceAll(first + first, first);
    return token(first === "'" ? 'string' : 'quoted', text, length);
  }

  const word = match(WORD, source, offset);
  if (word) {
    if (/^[bex]$/i.test(word) && source.text[offset + 1] === "'") {
      throw unsupported(place, `A string with the prefix ${word}`, 'write a plain string');
    }
    return token('word', word, word.length, word.toLowerCase());
  }

  const number = match(NUMBER, source, offset);
  if (number) {
    if (match(WORD, source, offset + number.length)) {
      throw errorAt(
        place,
        'syntax_error',
        'This is no number: put a name that starts with a digit in double quotes',
      );
    }
    return token('number', number.replaceAll('_', ''), number.length);
  }

  const ordinal = match(ORDINAL, source, offset);
  if (ordinal) return token('ordinal', ordinal.slice(1), ordinal.length);

  const symbol = match(SYMBOL, source, offset)!;
  return token('symbol', symbol, symbol.length, symbol);
}

function match(pattern: RegExp, source: Source, offset: number): string | undefined {
  pattern.lastIndex = offset;
  return pattern.exec(source.text)?.[0];
}

function skipBlanks(source: Source, from: number): number {
  let offset = from;
  for (;;) {
    offset += match(BLANKS, source, offset)!.length;
    if (!source.text.startsWith('/*', offset)) return offset;
    offset = skipComment({ source, offset });
  }
}

/** Block comments nest. */
function skipComment(place: Place): number {
  let depth = 0;
  COMMENT_MARK.lastIndex = place.offset;
  do {
    const mark = COMMENT_MARK.exec(place.source.text);
    if (!mark) throw errorAt(place, 'syntax_error', 'The comment has no closing */');
    depth += mark[0] === '/*' ? 1 : -1;
  } while (depth > 0);
  return COMMENT_MARK.lastIndex;
}

/** A doubled quote stands for itself. */
function quotedLength(place: Place, quote: string): number {
  const { text } = place.source;
  let end = place.offset;
  do {
    end = text.indexOf(quote, end + 1) + 1;
    if (end === 0) throw errorAt(place, 'syntax_error', `The quote ${quote} is never closed`);
  } while (text[end] === quote);
  return end - place.offset;
}
