import { DuckDBInstance } from '@duckdb/node-api';
import { expect, it } from 'vitest';
import { Cursor } from '../../src/sql/syntax/cursor.ts';
import { parseExpression } from '../../src/sql/syntax/expressions.ts';
import { type Node, operandsOf } from '../../src/sql/syntax/tree.ts';
import { Random } from '../support/random.ts';

const PREFIXES = ['', '', '', '', '', '- ', 'NOT '];
const SUFFIXES = ['', '', '', '', '', '', '::int', ' IS NULL', ' IS NOT NULL', ' IN (p, q)', ' NOT IN (p)'];
const INFIXES = [
  ...'+ - * / // % ** ^ || = <> < >= ~ AND OR LIKE ILIKE'.split(' '),
  'NOT LIKE',
  'IS DISTINCT FROM',
  'BETWEEN p AND',
  'AT TIME ZONE',
];

/** We ask for parentheses there. */
const ARITHMETIC_AFTER_TEST = /(NULL|\)) ([-+*/%^|]|AT)/;

function randomExpression(random: Random): string {
  const operand = (name: string) => `${random.pick(PREFIXES)}${name}${random.pick(SUFFIXES)}`;
  const rest = [...'bcd'].slice(0, random.between(1, 3));
  return [operand('a'), ...rest.map((name) => `${random.pick(INFIXES)} ${operand(name)}`)].join(' ');
}

function shape(text: string): string {
  const cursor = new Cursor({ text });
  const node = parseExpression(cursor);
  cursor.expectEnd('the end');
  return show(node, undefined);
}

/** Runs of AND and of OR are flattened, however they were parenthesized. */
function show(node: Node, parent: string | undefined): string {
  if (node.kind === 'name') return node.parts.join();
  const name = 'name' in node ? node.name : node.kind;
  const operands = operandsOf(node).map((operand) => show(operand, name));
  return name === parent && (name === 'and' || name === 'or') ? operands.join() : `${name}(${operands})`;
}

it('groups operators as DuckDB does', async () => {
  const connection = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
  // DuckDB prints an expression with a parenthesis around every operator.
  const reprint = await connection.prepare('SELECT json_deserialize_sql(json_serialize_sql($1::varchar))');
  const random = new Random(1);
  const differences: string[] = [];
  let compared = 0;

  for (let round = 0; round < 1500; round++) {
    const text = randomExpression(random);
    reprint.bindVarchar(1, `SELECT ${text}`);
    const printed = await reprint.runAndReadAll().then(
      (result) => String(result.getRows()[0]![0]),
      () => undefined,
    );
    if (printed === undefined || ARITHMETIC_AFTER_TEST.test(text)) continue;
    const theirs = printed
      .replace('SELECT ', '')
      .replaceAll('!~~', 'NOT LIKE')
      .replaceAll('~~*', 'ILIKE')
      .replaceAll('~~', 'LIKE');
    compared++;
    if (shape(text) !== shape(theirs)) differences.push(`${text} is ${theirs}`);
  }
  expect(differences).toEqual([]);
  expect(compared).toBeGreaterThan(500);
});
