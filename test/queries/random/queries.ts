import type { Random } from '../../support/index.ts';
import { WORDS } from './grammar.ts';
import { joined, type Sort, type Sql, same } from './sorts.ts';
import type { Sample } from './tables.ts';
import { type Leaves, Writer } from './writer.ts';

export interface RandomQuery extends Sql {
  /** Whether its ORDER BY leaves only one right order. */
  readonly ordered: boolean;
  /** Its keys and aggregates on their own, so that no CASE, HAVING or LIMIT spares it any. */
  readonly everyAggregate: Sql;
}

interface Key extends Sql {
  readonly sort: Sort;
}

const list = (items: readonly (Sql | string)[]): Sql => joined(items, ', ');

export function randomQuery(random: Random, sample: Sample): RandomQuery {
  const writer = new Writer(random, sample);
  const some = <Item>(counts: number[], make: () => Item): Item[] =>
    Array.from({ length: random.pick(counts) }, make);
  const perhaps = (chance: number, words: string, make: () => Sql | string): Sql =>
    random.chance(chance) ? joined([words, make()]) : same('');

  const keys = some([0, 1, 1, 1, 2, 2, 3, 5], (): Key => {
    const sort = writer.sort();
    return { sort, ...writer.expression(sort, random.pick([0, 0, 0, 1, 2, 3])) };
  });
  const groupLeaves: Leaves = (sort) => {
    const fitting = keys.filter((key) => key.sort === sort);
    return fitting.length > 0 && random.chance(0.4) ? random.pick(fitting) : writer.aggregate(sort);
  };
  const overGroups = (sort = writer.sort()): Sql =>
    writer.expression(sort, random.pick([0, 0, 0, 1, 2]), groupLeaves);

  const hasSets = keys.length > 0 && random.chance(0.2);
  const hidesKeys = keys.length > 1 && random.chance(0.15);
  const isDistinct = random.chance(0.1);
  const onlyKeys = keys.length > 0 && !hasSets && !hidesKeys && random.chance(0.1);
  const level = hasSets ? [joined(['grouping(', list(keys), ')'])] : [];
  const exact = [
    ...keys.slice(hidesKeys ? 1 : 0),
    ...level,
    ...(onlyKeys ? [] : [writer.aggregate(writer.sort()), ...some([0, 0, 1, 2], overGroups)]),
  ];
  const final = onlyKeys || isDistinct ? [] : some([0, 1, 1, 2], () => writer.finalAggregate());
  const items = [...exact, ...final].map((item, position) => joined([item, ` AS r${position}`]));

  const plainKeys = (): Sql | string => {
    if (hidesKeys) return list(keys);
    // With ALL, DuckDB refuses an expression that mixes keys with aggregates.
    const all = { ...list(keys), ours: 'ALL' };
    return random.pick([
      list(keys),
      list(keys.map((_, at) => `${at + 1}`)),
      list(keys.map((_, at) => `r${at}`)),
      all,
    ]);
  };
  const isGrouped = keys.length > 0 && !(onlyKeys && isDistinct);

  // The last terms tell all rows apart.
  const ordered = random.chance(0.4);
  const positions = random.shuffled(exact.map((_, at) => random.pick([`${at + 1}`, `r${at}`])));
  const terms = isDistinct
    ? positions
    : [...some([0, 0, 1], overGroups), ...positions.slice(0, 1), ...keys, ...level];
  const direction = (term: Sql | string): Sql => joined([term, random.pick(WORDS.direction!)], ' ');
  const byAll = final.length === 0 && random.chance(0.2);

  const source = joined([
    ' FROM input',
    perhaps(0.3, ' WHERE ', () => writer.expression('bool', random.between(1, 3))),
  ]);
  const sets = hasSets ? groupingSets(random, keys) : list(keys);
  const query = joined([
    isDistinct ? 'SELECT DISTINCT ' : 'SELECT ',
    list(items),
    source,
    perhaps(Number(isGrouped), ' GROUP BY ', () => (hasSets ? sets : plainKeys())),
    perhaps(onlyKeys ? 0 : 0.15, ' HAVING ', () => overGroups('bool')),
    perhaps(Number(ordered), ' ORDER BY ', () => list((byAll ? ['ALL'] : terms).map(direction))),
    perhaps(ordered ? 0.5 : 0, ' LIMIT ', () => `${random.pick([0, 1, 1, 3, 3, 10, 10, 10, 100, 2000])}`),
    perhaps(ordered ? 0.15 : 0, ' OFFSET ', () => `${random.pick([0, 1, 1, 2, 5, 50])}`),
  ]);
  const everyAggregate = joined([
    'SELECT ',
    list(['count(*)', ...writer.calls]),
    source,
    ' GROUP BY ',
    keys.length > 0 ? sets : '()',
  ]);
  return { ...query, ordered, everyAggregate };
}

function groupingSets(random: Random, keys: readonly Sql[]): Sql {
  const enclosed = (words: string, items: readonly Sql[]): Sql => joined([`${words}(`, list(items), ')']);
  const subset = (): Sql =>
    enclosed(
      '',
      keys.filter(() => random.chance(0.5)),
    );
  return random.pick([
    enclosed('ROLLUP ', keys),
    list([enclosed('CUBE ', keys.slice(0, 3)), ...keys.slice(3)]),
    list([...keys.slice(1), enclosed('ROLLUP ', keys.slice(0, 1))]),
    enclosed('GROUPING SETS ', [subset(), enclosed('', keys), subset()]),
  ]);
}
