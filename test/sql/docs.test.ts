import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { INT32, STRING } from '../../src/core/types.ts';
import { AGGREGATE_FUNCTIONS } from '../../src/sql/aggregates.ts';
import { parseSqlType } from '../../src/sql/index.ts';
import * as limits from '../../src/sql/limits.ts';
import { RESERVED } from '../../src/sql/syntax/keywords.ts';
import { SCALAR_FUNCTIONS } from '../../src/sql/typing/index.ts';
import { plan } from './support.ts';

const page = readFileSync(new URL('../../docs/sql.md', import.meta.url), 'utf8');

/** The text under a heading, up to the next one of its level or above. */
function section(heading: string): string {
  const start = page.indexOf(`\n${heading}\n`) + 1;
  expect(start).toBeGreaterThan(0);
  return page.slice(start).split(new RegExp(`\n#{1,${heading.indexOf(' ')}} `))[0]!;
}

function codeIn(text: string): string[] {
  return [...text.matchAll(/`([^`\n]+)`/g)].map(([, code]) => code!);
}

/** The code in each table's first column, and in its second if that is headed "Also". */
function entries(text: string): string[] {
  return (text.match(/(^\|.*\n)+/gm) ?? []).flatMap((table) => {
    const rows = table.split('\n').map((row) => row.split('|'));
    return rows.flatMap((cells) => codeIn(cells.slice(1, rows[0]![2] === ' Also ' ? 3 : 2).join()));
  });
}

function namesIn(codes: string[]): string[] {
  return [...new Set(codes.flatMap((code) => /^\w+(?=\(|$)/.exec(code) ?? []))].sort();
}

it('lists exactly the aggregates', () => {
  expect(namesIn(entries(section('## Aggregates')))).toEqual(AGGREGATE_FUNCTIONS.toSorted());
});

it('lists exactly the scalar functions', () => {
  const text = section('## Scalar functions');
  const units = codeIn(/The units are .*/.exec(text)![0]);
  const syntaxOnly = ['extract', 'position'];
  expect(namesIn([...entries(text), ...units])).toEqual([...SCALAR_FUNCTIONS, ...syntaxOnly].sort());
});

it('lists exactly the reserved words', () => {
  expect(codeIn(section('### Reserved words').trim().split('\n').at(-1)!)).toEqual([...RESERVED].sort());
});

it('lists only types that exist', () => {
  const names = entries(section('### Casts')).map((name) => name.replace('p, s', '9, 2'));
  expect(names.map(parseSqlType).length).toBeGreaterThan(40);
});

it('states every limit', () => {
  const values = Object.values(limits).filter((limit) => typeof limit === 'number');
  const stated = section('## Limits').match(/(?<=\| )[\d,]+(?= \|$)/gm)!;
  expect(stated.sort()).toEqual(values.map((value) => value.toLocaleString('en')).sort());
});

it.each([...page.matchAll(/```sql\n(.*?)```/gs)].map(([, sql]) => sql!))('plans the example %j', (sql) => {
  const flights = [
    ...['origin', 'destination'].map((name) => ({ name, type: STRING })),
    ...['delay', 'distance'].map((name) => ({ name, type: INT32 })),
    { name: 'departure', type: parseSqlType('timestamp') },
  ];
  expect(plan(sql, flights).aggregates).not.toEqual([]);
});
