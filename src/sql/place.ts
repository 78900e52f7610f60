import { type ErrorCode, SwissaggError } from '../core/errors.ts';

/** Text that a user wrote: a whole SQL query, or one parameter of the short form. */
export interface Source {
  readonly text: string;
  /** The short form's parameter, such as `by`. */
  readonly parameter?: string;
}

export interface Place {
  readonly source: Source;
  readonly offset: number;
}

const EXCERPT_LENGTH = 30;

export function errorAt(place: Place, code: ErrorCode, detail: string): SwissaggError {
  return new SwissaggError(code, `${detail.replace(/\.$/, '')} (${describe(place)})`);
}

export function unsupported(place: Place, what: string, remedy?: string): SwissaggError {
  return errorAt(place, 'unsupported_query', `${what} is not supported${remedy ? `: ${remedy}` : ''}`);
}

/** Applies a type rule, and adds the position to its complaint. */
export function locate<Result>(place: Place, rule: () => Result): Result {
  try {
    return rule();
  } catch (error) {
    throw error instanceof SwissaggError ? errorAt(place, error.code, error.message) : error;
  }
}

/** Keeps a message short whatever the user wrote. */
export function abridge(text: string, length = 80): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

function describe({ source: { text, parameter }, offset }: Place): string {
  const rest = /[^\r\n]*/.exec(text.slice(offset, offset + EXCERPT_LENGTH + 1))![0];
  const excerpt = rest === '' ? '' : `: ${abridge(rest, EXCERPT_LENGTH)}`;
  const line = text.includes('\n') ? `line ${lineOf(text, offset)}, ` : '';
  const column = offset - text.slice(0, offset).lastIndexOf('\n');
  return `at ${line}position ${column}${parameter ? ` of ${parameter}=` : ''}${excerpt}`;
}

function lineOf(text: string, offset: number): number {
  let line = 1;
  for (let index = 0; index < offset; index++) if (text[index] === '\n') line++;
  return line;
}
