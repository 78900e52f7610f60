import type { Random } from '../../support/index.ts';
import {
  AGGREGATES,
  CHOICES,
  COMPARISONS,
  EXPRESSIONS,
  FINAL_AGGREGATES,
  LITERALS,
  MEASURES,
  ORDERED_PICKS,
  PICKS,
  UNIONS,
  WORDS,
} from './grammar.ts';
import { joined, type Sort, type Sql, same } from './sorts.ts';
import type { Sample } from './tables.ts';

/** Gives the columns of a row, or the keys and aggregates of a group. */
export type Leaves = (sort: Sort) => Sql;

const HOLE = /\{([a-zA-Z]\w*)\}/g;

/** Where the order of DISTINCT values matters, the grammar spells it out. */
const TAKES_NO_DISTINCT = /\(\*|DISTINCT|ORDER BY|^(?:first|last|any_value|arg_|mode|list|string_agg)/;

/** Writes random expressions and aggregates over a table. */
export class Writer {
  readonly #random: Random;
  readonly column: Leaves;
  /** Every aggregate so far. */
  readonly calls: Sql[] = [];

  constructor(random: Random, { columns }: Sample) {
    this.#random = random;
    this.column = (sort) => random.pick(columns[sort]);
  }

  sort(): Sort {
    return this.#random.pick(UNIONS.any!);
  }

  /** It has at least one of `leaves`, unless `mayBeConstant`. */
  expression(sort: Sort, depth: number, leaves = this.column, mayBeConstant = false): Sql {
    const random = this.#random;
    const literals = LITERALS[sort];
    if (mayBeConstant && literals && random.chance(0.25)) return same(`(${random.pick(literals)})`);
    if (depth === 0 || random.chance(0.15)) return leaves(sort);
    const isComparison = sort === 'bool' && random.chance(0.45);
    const own = sort === 'decimal' || random.chance(0.8) ? EXPRESSIONS[sort] : undefined;
    const production = isComparison
      ? random.pick(COMPARISONS).replaceAll('{T}', `{${this.sort()}}`)
      : random.pick(own ?? CHOICES).replaceAll('{T}', `{${sort}}`);
    return joined(['(', this.#fill(production, depth - 1, leaves), ')']);
  }

  aggregate(sort: Sort): Sql {
    const random = this.#random;
    const own = random.chance(0.7) ? AGGREGATES[sort] : undefined;
    return this.#call(
      random.pick(own ?? (random.chance(0.25) ? ORDERED_PICKS : PICKS)).replaceAll('{T}', `{${sort}}`),
    );
  }

  finalAggregate(): Sql {
    return this.#call(this.#random.pick(FINAL_AGGREGATES));
  }

  #call(production: string): Sql {
    const random = this.#random;
    const isDistinct = random.chance(0.2) && !TAKES_NO_DISTINCT.test(production);
    const [name] = production.split('(');
    const marked = isDistinct ? production.replaceAll(`${name}(`, '$&DISTINCT ') : production;
    const condition = random.chance(0.2) ? this.expression('bool', random.between(0, 2)) : undefined;
    const filter = condition ? joined([' FILTER (WHERE ', condition, ')']) : same('');
    // DuckDB would fail on a row that the filter rules out.
    const guard = (theirs: string): string =>
      condition ? `(CASE WHEN ${condition.theirs} THEN ${theirs} END)` : theirs;
    const call = this.#fill(marked, random.pick([0, 0, 1, 2]), this.column, guard);
    const theirs = call.theirs.includes('@') ? call.theirs : `${call.theirs}@`;
    this.calls.push({ ours: call.ours + filter.ours, theirs: theirs.replace('@', () => filter.theirs) });
    return this.calls.at(-1)!;
  }

  #fill(production: string, depth: number, leaves: Leaves, guard = (theirs: string): string => theirs): Sql {
    const [ours, theirs] = production.split(' => ') as [string, string?];
    const random = this.#random;
    let operands = 0;
    const fillings = [...ours.matchAll(HOLE)].map(([, name]): Sql => {
      if (WORDS[name]) return same(random.pick(WORDS[name]));
      const operand = MEASURES[name]
        ? joined(['(', this.#fill(random.pick(MEASURES[name]), depth, leaves), ')'])
        : this.expression(random.pick(UNIONS[name] ?? [name as Sort]), depth, leaves, operands++ > 0);
      return { ...operand, theirs: guard(operand.theirs) };
    });
    const write = (side: keyof Sql): string => {
      let hole = 0;
      return ours.replace(HOLE, () => fillings[hole++]![side]);
    };
    return {
      ours: write('ours'),
      theirs: theirs?.replace(/\$(\d)/g, (_, hole) => fillings[hole - 1]!.theirs) ?? write('theirs'),
    };
  }
}
