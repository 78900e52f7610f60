import { SwissaggError } from '../../core/errors.ts';
import type { ShortQuery } from '../../core/query.ts';
import { abridge, errorAt, type Place, type Source } from '../place.ts';
import { Cursor } from './cursor.ts';
import { parseDirection, parseExpression, parseSort } from './expressions.ts';
import { byPositions, type Item, type Node, type Select, type Sort } from './tree.ts';
import { parseCount } from './types.ts';

const PARAMETERS: readonly string[] = ['by', 'agg', 'where', 'having', 'order', 'limit'];
const LISTS: readonly string[] = ['by', 'agg', 'order'];

/** The parameters that are given and not blank, as text. */
export function shortFormSources(query: ShortQuery): Source[] {
  return Object.entries(query).flatMap(([parameter, value]: [string, unknown]) => {
    if (value === undefined) return [];
    if (!PARAMETERS.includes(parameter)) {
      const known = PARAMETERS.join(', ');
      throw new SwissaggError(
        'invalid_query',
        `The short form has no ${abridge(parameter)}: it takes ${known}`,
      );
    }
    const values: unknown[] = Array.isArray(value) && LISTS.includes(parameter) ? value : [value];
    return values.flatMap((item) => {
      const text = parameter === 'limit' && typeof item === 'number' ? String(item) : item;
      if (typeof text !== 'string') {
        const wanted = LISTS.includes(parameter) ? 'text or a list of texts' : 'text, given once';
        throw new SwissaggError('invalid_query', `${parameter} must be ${wanted}`);
      }
      return text === '' ? [] : [{ text, parameter }];
    });
  });
}

/** `by` and `agg` are the select list, and `by` is also the GROUP BY. */
export function parseShortForm(sources: readonly Source[], columns: ReadonlySet<string>): Select {
  const named = (name: keyof ShortQuery): Source[] => sources.filter(({ parameter }) => parameter === name);
  const condition = (name: 'where' | 'having'): Node | undefined =>
    named(name).map(
      (source) =>
        bareName({ source, offset: 0 }, source.text, columns) ?? parseWhole(source, parseExpression),
    )[0];

  const keys = named('by').flatMap((source) => parseList(source, columns, ITEM));
  // `agg=count(*)` counts, even when the input is an earlier result with a column of that name.
  const outputs = [...keys, ...named('agg').flatMap((source) => parseList(source, new Set(), ITEM))];
  if (outputs.length === 0) {
    throw new SwissaggError(
      'invalid_query',
      'The query is empty: give by, agg or both, as in by=origin&agg=count(*)',
    );
  }
  const number = keys.find(({ node }) => node.kind === 'number');
  if (number) {
    throw errorAt(
      number.node.at,
      'invalid_query',
      'A number is not a key: write $1 for the first column of the input',
    );
  }
  const { at } = outputs[0]!.node;
  return {
    at,
    distinct: false,
    items: outputs,
    where: condition('where'),
    groupBy: keys.length > 0 ? byPositions(at, keys) : undefined,
    having: condition('having'),
    orderBy: parseOrder(named('order'), columns),
    limit: named('limit').map((source) => parseWhole(source, parseCount))[0],
  };
}

/** How to read an entry of a list: as SQL, or from a column's name that stands there without quotes. */
interface Entry<Result> {
  parse(cursor: Cursor): Result;
  fromName(node: Node, text: string): Result;
}

const ITEM: Entry<Item> = {
  parse(cursor): Item {
    const first = cursor.peek();
    const node = parseExpression(cursor);
    const text = cursor.textFrom(first);
    return { kind: 'item', node, text, alias: cursor.accept('as') ? cursor.label() : undefined };
  },
  fromName: (node, text) => ({ kind: 'item', node, text }),
};

const SORT: Entry<Sort> = {
  parse: parseSort,
  fromName: (node) => ({ node, descending: false, nullsFirst: false }),
};

function parseList<Result>(source: Source, columns: ReadonlySet<string>, entry: Entry<Result>): Result[] {
  const { text } = source;
  const whole = bareName({ source, offset: 0 }, text, columns);
  if (whole) return [entry.fromName(whole, text)];

  const results: Result[] = [];
  for (let offset = 0, end = text.trimEnd().length; offset < end; ) {
    const comma = text.indexOf(',', offset);
    const piece = text.slice(offset, comma < 0 ? undefined : comma);
    const name = bareName({ source, offset }, piece, columns);
    if (name) {
      results.push(entry.fromName(name, piece));
      offset += piece.length + 1;
    } else {
      const cursor = new Cursor(source, offset);
      results.push(entry.parse(cursor));
      if (!cursor.sees(',')) cursor.expectEnd('a comma');
      offset = cursor.peek().end;
    }
  }
  return results;
}

function bareName(at: Place, text: string, columns: ReadonlySet<string>): Node | undefined {
  const name = [text, text.trim()].find((candidate) => columns.has(candidate));
  return name === undefined ? undefined : { kind: 'name', at, parts: [name] };
}

function parseWhole<Result>(source: Source, parse: (cursor: Cursor) => Result): Result {
  const cursor = new Cursor(source);
  const result = parse(cursor);
  cursor.expectEnd('the end');
  return result;
}

function parseOrder(sources: readonly Source[], columns: ReadonlySet<string>): Select['orderBy'] {
  const [only] = sources;
  if (
    sources.length === 1 &&
    /^\s*all(\s+(asc|desc|nulls)\b.*)?$/is.test(only!.text) &&
    !columns.has(only!.text)
  ) {
    return parseWhole(only!, (cursor) => {
      cursor.expect('all');
      return parseDirection(cursor);
    });
  }
  return sources.flatMap((source) => parseList(source, columns, SORT));
}
