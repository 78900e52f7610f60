import { SwissaggError } from '../core/errors.ts';
import type { Query } from '../core/query.ts';
import type { InputField } from '../core/schema.ts';
import type { DataType } from '../core/types.ts';
import { type Binding, bindSelect } from './binding/bind.ts';
import { MAX_QUERY_BYTES } from './limits.ts';
import type { Source } from './place.ts';
import type { Plan } from './plan.ts';
import { Cursor } from './syntax/cursor.ts';
import { parseSelect } from './syntax/select.ts';
import { parseShortForm, shortFormSources } from './syntax/short-form.ts';
import type { Node, Select } from './syntax/tree.ts';
import { parseType } from './syntax/types.ts';

/** Parses a query in either form and binds it to the input's columns. */
export function planQuery(query: Query, fields: readonly InputField[]): Plan {
  return bindQuery(query, fields).plan;
}

export function bindQuery(query: Query, fields: readonly InputField[]): Binding {
  return bindSelect(parseQuery(query, fields), fields);
}

/** Refuses bad SQL before any column is known. How the short form reads depends on the columns' names. */
export function checkSyntax(query: Query): void {
  if (typeof query === 'string') parseQuery(query, []);
}

/** The names in a query that are likely to be those of columns. */
export function likelyColumns(query: Query): string[] {
  const { items, where, groupBy, having, orderBy } = parseQuery(query, []);
  const aliases = items.map((item) => item.kind === 'item' && item.alias);
  const later = namesIn([groupBy, having, orderBy]).filter((name) => !aliases.includes(name));
  return [...new Set([...namesIn([items, where]), ...later])];
}

function namesIn(part: unknown): string[] {
  if (typeof part !== 'object' || part === null) return [];
  const node = part as Node;
  return node.kind === 'name' ? node.parts.slice(-1) : Object.values(part).flatMap(namesIn);
}

/** The type that a name such as `bigint` or `decimal(18, 2)` stands for. */
export function parseSqlType(text: string): DataType {
  const cursor = new Cursor({ text });
  const type = parseType(cursor);
  cursor.expectEnd('the end of the type');
  return type;
}

function parseQuery(query: Query, fields: readonly InputField[]): Select {
  if (typeof query === 'string') {
    checkLength([{ text: query }]);
    return parseSelect(query);
  }
  if (typeof query !== 'object' || query === null) {
    throw new SwissaggError(
      'invalid_query',
      "A query is SQL text, or an object such as { by: 'a', agg: 'count(*)' }",
    );
  }
  const sources = shortFormSources(query);
  checkLength(sources);
  return parseShortForm(sources, new Set(fields.map(({ name }) => name)));
}

function checkLength(sources: readonly Source[]): void {
  const bytes = sources.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  if (bytes > MAX_QUERY_BYTES) {
    throw new SwissaggError(
      'limit_exceeded',
      `The query has ${bytes} bytes, and the limit is ${MAX_QUERY_BYTES}: shorten it`,
    );
  }
}
