import { malformedColumn } from '../../core/malformed.ts';
import type { ColumnLayout, Vector } from '../../core/vectors.ts';
import type { Arena } from '../../memory/arena.ts';
import { buildModule } from '../../wasm/index.ts';
import { exportIndicesCheck } from './indices.ts';
import { exportOffsetsCheck } from './offsets.ts';
import { FAULTS } from './sweep.ts';
import { exportViewsCheck } from './views.ts';

/** Each check is a module of its own, so that a thread builds only those that its inputs call for. */
const CHECKS = {
  offsets4: () => exportOffsetsCheck(4),
  offsets8: () => exportOffsetsCheck(8),
  views: exportViewsCheck,
  indices1: () => exportIndicesCheck(1),
  indices2: () => exportIndicesCheck(2),
  indices4: () => exportIndicesCheck(4),
  indices8: () => exportIndicesCheck(8),
};

const INDEX_CHECKS = { 8: 'indices1', 16: 'indices2', 32: 'indices4', 64: 'indices8' } as const;
const STRING_CHECKS = { offsets32: 'offsets4', offsets64: 'offsets8', views: 'views' } as const;

const DESCRIPTIONS: Readonly<Record<number, string>> = {
  [FAULTS.offsets]: 'has offsets that decrease or point outside its data',
  [FAULTS.view]: 'has a view that points outside its data, or whose prefix or padding is wrong',
  [FAULTS.index]: 'has an index that its dictionary has no entry for',
  [FAULTS.utf8]: 'has a string that is not UTF-8, which only a binary column may hold',
};

type CheckName = keyof typeof CHECKS;
type Check = (validity: number, values: number, from: number, to: number, ...rest: number[]) => number;

const instances = new WeakMap<Arena, Partial<Record<CheckName, Check>>>();

function load(arena: Arena, name: CheckName): Check {
  let checks = instances.get(arena);
  if (checks === undefined) {
    checks = {};
    instances.set(arena, checks);
  }
  checks[name] ??= new WebAssembly.Instance(new WebAssembly.Module(buildModule(CHECKS[name])), {
    host: { memory: arena.memory },
  }).exports[name] as Check;
  return checks[name];
}

/**
 * Makes sure that a kernel can follow rows `from` to `to` of a vector, or throws `invalid_arrow`.
 * Views and indices under a null may be anything. Returns the length of the longest string, or 0 for other types.
 */
export function inspect(
  arena: Arena,
  name: string,
  layout: ColumnLayout,
  vector: Vector,
  from: number,
  to: number,
): number {
  const { validity, values, data, dictionary } = vector;
  const { type, indices, strings = 'offsets32' } = layout;
  let result = 0;
  if (indices) {
    // Read as unsigned, a negative index is past every positive one.
    const limit = Math.min(dictionary!.length, 2 ** (indices.signed ? indices.bits - 1 : indices.bits));
    result =
      load(arena, INDEX_CHECKS[indices.bits])(validity, values, from, to, limit) || dictionary!.longest;
  } else if (type.kind === 'string' || type.kind === 'binary') {
    const check = load(arena, STRING_CHECKS[strings]);
    result = check(validity, values, from, to, data!.address, data!.length, Number(type.kind === 'string'));
  }
  if (result < 0) throw malformedColumn(name, DESCRIPTIONS[result]!);
  return result;
}
