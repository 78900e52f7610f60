import { writeIpc } from '../../arrow/write/index.ts';
import type { Schema } from '../../core/aggregations.ts';
import { SwissaggError } from '../../core/errors.ts';
import { badValue, type Query } from '../../core/query.ts';
import type { Field, InputField } from '../../core/schema.ts';
import { NULL } from '../../core/types.ts';
import { show } from '../../sql/binding/input.ts';
import { likelyColumns, parseSqlType, planQuery } from '../../sql/index.ts';
import { durationFor } from '../../sql/typing/intervals.ts';
import { BoundQuery } from '../bound-query.ts';
import { badState } from '../states/header.ts';

// How a live aggregation comes by the types of its input.

export function declaredFields(schema: Schema): Field[] {
  if (typeof schema !== 'object' || schema === null || Array.isArray(schema)) {
    throw badValue('schema', JSON.stringify(schema), 'an object such as { "delay": "bigint" }');
  }
  return Object.entries(schema).map(([name, text]) => {
    if (typeof text !== 'string') throw badValue(`The type of ${show([name])}`, text, 'text such as bigint');
    const type = parseSqlType(text);
    return { name, type: type.kind === 'interval' ? durationFor(undefined) : type };
  });
}

/** The input's types as they are stored, if there is a schema. It refuses a query that no input could suit. */
export function declaredInput(query: Query, schema: Schema | undefined): string | undefined {
  if (schema !== undefined) return new BoundQuery(query, declaredFields(schema)).origin.input;
  try {
    planQuery(query, untypedFields(query));
  } catch (error) {
    const { code } = error as SwissaggError;
    const mindsColumns = ['unknown_column', 'type_mismatch', 'invalid_query'].includes(code);
    if (!mindsColumns && (typeof query === 'string' || code !== 'syntax_error')) throw error;
  }
  return undefined;
}

/** Stand-ins for the columns of an input that has not come yet. */
export function untypedFields(query: Query): Field[] {
  return likelyColumns(query).map((name) => ({ name, type: NULL }));
}

export function bindToFirstInput(query: Query, fields: readonly InputField[]): BoundQuery {
  const bound = new BoundQuery(query, fields);
  const untyped = bound.reached.find(({ type }) => type.kind === 'null');
  if (untyped === undefined) return bound;
  throw new SwissaggError(
    'type_mismatch',
    `The first input fixes the types, and its column ${show(untyped.names)} has only nulls and no type. Give it one, or declare a schema.`,
  );
}

export function bindToFirstState(query: Query, state: BoundQuery): BoundQuery {
  try {
    planQuery(query, state.inputFields);
  } catch (cause) {
    throw badState(`A state is of another query: ${state.origin.query}, not ${JSON.stringify(query)}.`, {
      cause,
    });
  }
  return bindToFirstInput(query, state.inputFields);
}

/** Arrow with these columns and no rows. */
export function emptyInput(fields: readonly InputField[]): Uint8Array {
  const plain = fields.map(({ name, type }) => ({
    name,
    type: type.kind === 'struct' || type.kind === 'unsupported' ? NULL : type,
  }));
  return Buffer.concat([...writeIpc(plain, [])]);
}
