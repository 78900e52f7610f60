import type { SwissaggError } from '../../core/errors.ts';
import { MAX_DEPTH, tooDeep } from '../limits.ts';
import { abridge, errorAt, type Source } from '../place.ts';
import { CLAUSE_WORDS, RESERVED } from './keywords.ts';
import { readToken, type Token } from './lexer.ts';

/** A position in a stream of tokens. It reads on demand, since the short form mixes SQL with bare names. */
export class Cursor {
  readonly #source: Source;
  readonly #start: number;
  readonly #tokens: Token[] = [];
  #index = 0;
  #depth = 0;

  constructor(source: Source, start = 0) {
    this.#source = source;
    this.#start = start;
  }

  peek(ahead = 0): Token {
    while (this.#tokens.length <= this.#index + ahead) {
      this.#tokens.push(readToken(this.#source, this.#tokens.at(-1)?.end ?? this.#start));
    }
    return this.#tokens[this.#index + ahead]!;
  }

  next(): Token {
    const token = this.peek();
    this.#index++;
    return token;
  }

  /** Whether these words or symbols come next. */
  sees(...keys: string[]): boolean {
    return keys.every((key, ahead) => this.peek(ahead).key === key);
  }

  accept(...keys: string[]): boolean {
    if (!this.sees(...keys)) return false;
    this.#index += keys.length;
    return true;
  }

  expect(...keys: string[]): void {
    for (const key of keys) if (!this.accept(key)) throw this.expected(key.toUpperCase());
  }

  expectEnd(wanted: string): void {
    if (this.peek().kind !== 'end') throw this.expected(wanted);
  }

  seesName(): boolean {
    const { kind, key } = this.peek();
    return kind === 'quoted' || (kind === 'word' && !RESERVED.has(key));
  }

  /** A name where even a reserved word can be nothing else: after AS or a dot. */
  label(): string {
    const { kind } = this.peek();
    if (kind !== 'word' && kind !== 'quoted') throw this.expected('a name');
    return this.next().text;
  }

  /** One or more items between commas. A trailing comma is allowed. */
  list<Item>(parse: () => Item): Item[] {
    const items = [parse()];
    while (this.accept(',') && !this.#seesEndOfList()) items.push(parse());
    return items;
  }

  parenthesized<Result>(parse: () => Result): Result {
    this.expect('(');
    const result = parse();
    this.expect(')');
    return result;
  }

  /** Every cycle of the grammar passes through here, which bounds the stack. */
  nested<Result>(parse: () => Result): Result {
    if (++this.#depth > MAX_DEPTH) throw tooDeep(this.peek());
    const result = parse();
    this.#depth--;
    return result;
  }

  /** The text as typed, from `first` to the last token taken. */
  textFrom(first: Token): string {
    return this.#source.text.slice(first.offset, this.#tokens[this.#index - 1]!.end);
  }

  expected(wanted: string): SwissaggError {
    const token = this.peek();
    const found =
      token.kind === 'end' ? 'the end' : abridge(this.#source.text.slice(token.offset, token.end));
    const remedy = this.#remedy(token);
    return errorAt(
      token,
      'syntax_error',
      `Expected ${wanted} but found ${found}${remedy ? `. ${remedy}` : ''}`,
    );
  }

  #remedy(token: Token): string | undefined {
    const previous = this.#tokens[this.#index - 1];
    // In `a, order, b` the first comma passes for a trailing one, and the parser fails a word later.
    const followsComma = this.#tokens[this.#index - 2]?.key === ',';
    const reserved = [followsComma ? previous : undefined, token].find(
      (word) => word && RESERVED.has(word.key),
    );
    if (reserved) return `If ${reserved.text} is a name, write it in double quotes: "${reserved.text}"`;
    if (token.key === '`' || token.key === '[') return 'Names are quoted with double quotes';

    const followsSpace = previous !== undefined && this.#source.text[token.offset - 1] === ' ';
    if (this.#source.parameter && followsSpace && token.kind !== 'symbol' && token.kind !== 'end') {
      return 'A URL turns + into a space, so write a plus sign as %2B. An alias needs AS, and a name with a space needs double quotes';
    }
    return undefined;
  }

  #seesEndOfList(): boolean {
    const { kind, key } = this.peek();
    return kind === 'end' || key === ')' || key === ']' || key === ';' || CLAUSE_WORDS.has(key);
  }
}
