import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Query, Tuning } from '../core/query.ts';
import type { Field, InputField } from '../core/schema.ts';
import type { ColumnLayout } from '../core/vectors.ts';
import type { KernelSpec } from '../kernel/blueprint.ts';
import { subexpressions } from '../kernel/scan/reader.ts';
import type { Shape } from '../kernel/shape.ts';
import { planQuery } from '../sql/index.ts';
import type { Expression, Plan } from '../sql/plan.ts';
import type { Source } from './input/source.ts';
import { CACHED_SPECS } from './jobs.ts';

/** Unknown outside the process, so that nobody can choose keys that collide. */
const HASH_SEED = randomBytes(8).readBigInt64LE();

const DEFAULT_PROBE = process.arch === 'x64' ? 'simd' : 'swar';

/** A regular expression spends about as long on a byte as this many expressions do on a row. */
const REGEX_WORK = 32;
/** Generating an expression's code takes about as long as running it on this many rows. */
const GENERATION_WORK = 2000;

let lastId = 0;

/** Plans and kernel specs that were used lately. */
export class QueryCache {
  hits = 0;
  misses = 0;
  private readonly checked: boolean;
  private readonly schemaIds = new WeakMap<readonly InputField[], number>();
  private readonly queries = new LRUCache<string, PreparedQuery>({ max: CACHED_SPECS });
  private readonly specs = new LRUCache<string, KernelSpec>({ max: CACHED_SPECS });

  constructor(checked: boolean) {
    this.checked = checked;
  }

  /** Sources with one schema have the same `fields` object. */
  prepare(query: Query, source: Source): PreparedQuery {
    if (!this.schemaIds.has(source.fields)) this.schemaIds.set(source.fields, ++lastId);
    const name = `${this.schemaIds.get(source.fields)} ${JSON.stringify(query)}`;
    let prepared = this.queries.get(name);
    if (prepared === undefined) {
      const plan = planQuery(query, source.fields);
      prepared = new PreparedQuery(
        this,
        plan,
        plan.columns.map(({ path }) => source.layoutOf(path)),
      );
      this.queries.set(name, prepared);
    }
    return prepared;
  }

  specFor({ id, plan, layouts }: PreparedQuery, shape: Shape, tuning: Tuning): KernelSpec {
    const probe = tuning.probe === 'auto' ? DEFAULT_PROBE : tuning.probe;
    const name = `${id} ${tuning.key_mode} ${probe} ${JSON.stringify(shape)}`;
    let spec = this.specs.get(name);
    if (spec === undefined) {
      this.misses++;
      const { checked } = this;
      spec = {
        id: ++lastId,
        plan,
        layouts,
        shape,
        keyMode: tuning.key_mode,
        probe,
        seed: HASH_SEED,
        checked,
      };
      this.specs.set(name, spec);
    } else this.hits++;
    return spec;
  }
}

/** A plan for input of one layout. */
export class PreparedQuery {
  readonly id: number = ++lastId;
  readonly plan: Plan;
  readonly layouts: readonly ColumnLayout[];
  readonly fields: readonly Field[];
  readonly narrowestShape: Shape;
  private readonly cache: QueryCache;
  private readonly expressions: number;
  private readonly regexes: number;

  constructor(cache: QueryCache, plan: Plan, layouts: readonly ColumnLayout[]) {
    this.cache = cache;
    this.plan = plan;
    this.layouts = layouts;
    this.fields = plan.outputs.map(({ name, expression }) => ({ name, type: expression.type }));
    this.narrowestShape = {
      manyRows: false,
      columns: layouts.map(() => ({ nullRows: false, nullEntries: false, longest: 0 })),
    };
    const parts = expressionsIn(plan);
    this.expressions = parts.length;
    this.regexes = parts.filter((part) => part.kind === 'call' && part.name.startsWith('regexp')).length;
  }

  specFor(shape: Shape, tuning: Tuning): KernelSpec {
    return this.cache.specFor(this, shape, tuning);
  }

  /** A rough cost of this much input, in rows times expressions. */
  workFor(rows: number, bytes: number): number {
    const sets = this.plan.groupingSets?.length ?? 1;
    return (
      sets * (rows * this.expressions + bytes * this.regexes * REGEX_WORK) +
      this.expressions * GENERATION_WORK
    );
  }
}

function expressionsIn({ filter, keys, aggregates, having, outputs }: Plan): Expression[] {
  const roots = [
    filter,
    ...keys,
    ...aggregates.flatMap((aggregate) => [aggregate.filter, ...aggregate.args]),
    having,
    ...outputs.map(({ expression }) => expression),
  ];
  return roots.flatMap((root) => (root ? subexpressions(root) : []));
}
