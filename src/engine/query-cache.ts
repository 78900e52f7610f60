import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Query, Tuning } from '../core/query.ts';
import type { InputField } from '../core/schema.ts';
import type { KernelSpec } from '../kernel/blueprint.ts';
import type { Shape } from '../kernel/shape.ts';
import { checkSyntax } from '../sql/index.ts';
import { BoundQuery } from './bound-query.ts';
import { CACHED_SPECS } from './jobs.ts';
import type { PreparedQuery } from './prepared.ts';
import { badState, type Origin } from './states/header.ts';
import { restoreFields } from './states/input-types.ts';

/** Unknown outside the process, so that nobody can choose keys that collide. */
const HASH_SEED = randomBytes(8).readBigInt64LE();

const DEFAULT_PROBE = process.arch === 'x64' ? 'simd' : 'swar';

let lastId = 0;

/** Plans and kernel specs that were used lately. */
export class QueryCache {
  requests = 0;
  misses = 0;
  private readonly checked: boolean;
  private readonly schemaIds = new WeakMap<readonly InputField[], number>();
  private readonly wellFormed = new LRUCache<string, true>({ max: CACHED_SPECS });
  private readonly bound = new LRUCache<string, BoundQuery>({ max: CACHED_SPECS });
  private readonly prepared = new LRUCache<string, PreparedQuery>({ max: CACHED_SPECS });
  private readonly specs = new LRUCache<string, KernelSpec>({ max: CACHED_SPECS });

  constructor(checked: boolean) {
    this.checked = checked;
  }

  /** Refuses what no schema could make right. */
  checkSyntax(query: Query): void {
    const name = `${JSON.stringify(query)}`;
    if (this.wellFormed.get(name)) return;
    checkSyntax(query);
    this.wellFormed.set(name, true);
  }

  /** Sources with one schema have the same `fields` object. */
  bind(query: Query, fields: readonly InputField[]): BoundQuery {
    if (!this.schemaIds.has(fields)) this.schemaIds.set(fields, ++lastId);
    const name = `${this.schemaIds.get(fields)} ${JSON.stringify(query)}`;
    return remember(this.bound, name, () => new BoundQuery(query, fields));
  }

  /** The query that a state is of. */
  restore({ query, input }: Origin): BoundQuery {
    return remember(this.bound, JSON.stringify([query, input]), () => {
      try {
        return new BoundQuery(JSON.parse(query), restoreFields(JSON.parse(input)));
      } catch (cause) {
        throw badState(`The state's query does not fit its input types: ${(cause as Error).message}`, {
          cause,
        });
      }
    });
  }

  /** `name` must say everything that `prepare` depends on. */
  prepare(name: readonly unknown[], prepare: () => PreparedQuery): PreparedQuery {
    return remember(this.prepared, JSON.stringify(name), prepare);
  }

  specFor(
    { id, recipe, fields, isLight }: PreparedQuery,
    shape: Shape,
    tuning: Tuning,
    isLong = false,
  ): KernelSpec {
    const probe = tuning.probe === 'auto' ? DEFAULT_PROBE : tuning.probe;
    const keyMode = tuning.key_mode;
    const unrolls = isLong && isLight;
    this.requests++;
    return remember(this.specs, `${id} ${unrolls} ${keyMode} ${probe} ${JSON.stringify(shape)}`, () => {
      this.misses++;
      const outputTypes = fields.map(({ type }) => type);
      return {
        ...recipe,
        id: ++lastId,
        outputTypes,
        shape,
        unrolls,
        keyMode,
        probe,
        seed: HASH_SEED,
        checked: this.checked,
      };
    });
  }
}

function remember<Value extends object>(
  cache: LRUCache<string, Value>,
  name: string,
  make: () => Value,
): Value {
  let value = cache.get(name);
  if (value === undefined) {
    value = make();
    cache.set(name, value);
  }
  return value;
}
