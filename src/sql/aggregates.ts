import { SwissaggError } from '../core/errors.ts';
import { BOOLEAN, type DataType, FLOAT64, INT32, INT64, STRING, typeName, UINT64 } from '../core/types.ts';
import type { Aggregate, Expression } from './plan.ts';
import { castTo } from './typing/index.ts';

/** Checks one argument, and casts it only if it must: rows travel with their arguments, so bytes count. */
type Argument = (argument: Expression, name: string) => Expression;

/** Reads an argument that must be constant. */
type Parameter = (argument: Expression, name: string) => number | string;

interface Signature {
  readonly args: readonly Argument[];
  readonly parameter?: Parameter;
  /** From the type of the first argument, after its cast. */
  readonly type: DataType | ((argument: DataType) => DataType);
}

type Kind = DataType['kind'];

const NUMBERS: readonly Kind[] = ['integer', 'float', 'decimal'];
const TIMES: readonly Kind[] = ['date', 'time', 'timestamp', 'duration'];
const VALUES: readonly Kind[] = [...NUMBERS, ...TIMES, 'boolean', 'string', 'binary', 'fixedBinary'];

const INT8: DataType = { kind: 'integer', bits: 8, signed: true };
const TIMESTAMP: DataType = { kind: 'timestamp', unit: 'us' };
const LONGEST_TOP_LIST = 999_999;

/** Takes `kinds` as they are, unless `casts` says otherwise. An untyped null becomes an integer. */
function accepts(wanted: string, kinds: readonly Kind[], casts: { [K in Kind]?: DataType } = {}): Argument {
  return (argument, name) => {
    const { kind } = argument.type;
    const target = casts[kind] ?? (kind === 'null' ? INT32 : undefined);
    if (target !== undefined) return castTo(argument, target);
    if (kinds.includes(kind)) return argument;
    throw new SwissaggError(
      'type_mismatch',
      `${name} takes ${wanted}, not ${typeName(argument.type)}. Cast the argument, or choose another function.`,
    );
  };
}

const value = accepts('a plain value', VALUES);
const integer = accepts('an integer', ['integer']);
const condition = accepts('a boolean', ['boolean'], { null: BOOLEAN });
const number = accepts('a number', NUMBERS, { decimal: FLOAT64 });
const summand = accepts('a number or a duration', [...NUMBERS, 'duration'], { boolean: INT8 });
const numberOrTime = accepts('a number or a time', [...NUMBERS, ...TIMES]);
const measure: Argument = (argument, name) =>
  (argument.type.kind === 'decimal' && argument.type.bits === 256 ? number : numberOrTime)(argument, name);
const averaged = accepts('a number or a time', [...NUMBERS, ...TIMES], { date: TIMESTAMP });
const BETWEEN_VALUES = { decimal: FLOAT64, date: TIMESTAMP };
const interpolated = accepts('a number or a time', [...NUMBERS, ...TIMES], BETWEEN_VALUES);
const interpolatedIfPossible = accepts('a plain value', VALUES, BETWEEN_VALUES);
const text: Argument = (argument, name) => castTo(value(argument, name), STRING);

function constantNumber(argument: Expression): number | undefined {
  if (argument.kind === 'cast' && argument.type.kind === 'float') return constantNumber(argument.operand);
  if (argument.kind !== 'literal' || argument.value === null) return undefined;
  const { type, value } = argument;
  if (type.kind === 'decimal') return Number(`${value}e${-type.scale}`);
  return NUMBERS.includes(type.kind) ? Number(value) : undefined;
}

function badParameter(name: string, wanted: string): SwissaggError {
  return new SwissaggError('invalid_query', `The second argument of ${name} must be ${wanted}.`);
}

function numberThat(isAllowed: (value: number) => boolean, wanted: string): Parameter {
  return (argument, name) => {
    const value = constantNumber(argument);
    if (value === undefined || !isAllowed(value)) throw badParameter(name, wanted);
    return value;
  };
}

const fraction = numberThat((q) => q >= 0 && q <= 1, 'a constant from 0 to 1, such as 0.95');
const signedFraction = numberThat(
  (q) => Math.abs(q) <= 1,
  'a constant from 0 to 1, such as 0.95, or its negative to count from the top',
);
const level = numberThat((p) => p > 0 && p < 1, 'a constant above 0 and below 1, such as 0.95');
const listLength = numberThat(
  (n) => Number.isInteger(n) && n >= 1 && n <= LONGEST_TOP_LIST,
  `a constant integer from 1 to ${LONGEST_TOP_LIST}`,
);
const separator: Parameter = (argument, name) => {
  if (argument.kind === 'literal' && typeof argument.value === 'string') return argument.value;
  throw badParameter(name, "a constant string, such as ', '");
};

const same = (type: DataType): DataType => type;
const listOf = (item: DataType): DataType => ({ kind: 'list', item });
const floatIfNumber = (type: DataType): DataType => (NUMBERS.includes(type.kind) ? FLOAT64 : type);

function typeOfSum(type: DataType): DataType {
  if (type.kind === 'integer') return type.signed ? INT64 : UINT64;
  if (type.kind === 'decimal') return { kind: 'decimal', bits: 128, precision: 38, scale: type.scale };
  return floatIfNumber(type);
}

const PICK: Signature[] = [{ args: [value], type: same }];
const EXTREME: Signature[] = [...PICK, { args: [value], parameter: listLength, type: listOf }];
const PICK_BY: Signature[] = [{ args: [value, value], type: same }];
const LOGICAL: Signature[] = [{ args: [condition], type: BOOLEAN }];
const BITWISE: Signature[] = [{ args: [integer], type: same }];
const STATISTIC: Signature[] = [{ args: [number], type: FLOAT64 }];
const PAIRED: Signature[] = [{ args: [number, number], type: FLOAT64 }];

const SIGNATURES = {
  count: [
    { args: [], type: INT64 },
    { args: [value], type: INT64 },
  ],
  count_if: [{ args: [condition], type: INT64 }],
  sum: [{ args: [summand], type: typeOfSum }],
  avg: [{ args: [averaged], type: floatIfNumber }],
  product: STATISTIC,
  min: EXTREME,
  max: EXTREME,
  bool_and: LOGICAL,
  bool_or: LOGICAL,
  bit_and: BITWISE,
  bit_or: BITWISE,
  bit_xor: BITWISE,
  var_samp: STATISTIC,
  var_pop: STATISTIC,
  stddev_samp: STATISTIC,
  stddev_pop: STATISTIC,
  skewness: STATISTIC,
  kurtosis: STATISTIC,
  ci_gauss: [{ args: [number], parameter: level, type: FLOAT64 }],
  covar_samp: PAIRED,
  covar_pop: PAIRED,
  corr: PAIRED,
  regr_slope: PAIRED,
  regr_intercept: PAIRED,
  regr_r2: PAIRED,
  first: PICK,
  last: PICK,
  any_value: PICK,
  arg_min: PICK_BY,
  arg_max: PICK_BY,
  list: [{ args: [value], type: listOf }],
  string_agg: [
    { args: [text], type: STRING },
    { args: [text], parameter: separator, type: STRING },
  ],
  median: [{ args: [interpolatedIfPossible], type: floatIfNumber }],
  quantile_cont: [{ args: [interpolated], parameter: signedFraction, type: floatIfNumber }],
  quantile_disc: [{ args: [value], parameter: signedFraction, type: same }],
  mode: PICK,
  approx_count_distinct: [{ args: [value], type: INT64 }],
  approx_quantile: [{ args: [measure], parameter: fraction, type: same }],
} satisfies Record<string, Signature[]>;

export type AggregateName = keyof typeof SIGNATURES;

const ALIASES: Readonly<Record<string, AggregateName>> = {
  countif: 'count_if',
  mean: 'avg',
  variance: 'var_samp',
  stddev: 'stddev_samp',
  stdev: 'stddev_samp',
  arbitrary: 'first',
  argmin: 'arg_min',
  min_by: 'arg_min',
  argmax: 'arg_max',
  max_by: 'arg_max',
  array_agg: 'list',
  group_concat: 'string_agg',
  listagg: 'string_agg',
  quantile: 'quantile_disc',
};

/** Every name under which an aggregate can be called, in lower case. */
export const AGGREGATE_FUNCTIONS: readonly string[] = [...Object.keys(SIGNATURES), ...Object.keys(ALIASES)];

/** Whether some form of the aggregate ends in a constant. */
export function takesParameter(called: string): boolean {
  if (!AGGREGATE_FUNCTIONS.includes(called)) return false;
  const signatures: readonly Signature[] = SIGNATURES[ALIASES[called] ?? (called as AggregateName)];
  return signatures.some(({ parameter }) => parameter !== undefined);
}

function arityOf({ args, parameter }: Signature): number {
  return args.length + (parameter === undefined ? 0 : 1);
}

/** The aggregates that take an ORDER BY of their own. */
export const ORDERABLE: readonly string[] = ['first', 'last', 'any_value', 'list', 'string_agg'];

/** What ORDER BY inside an aggregate sorts by. */
export function sortable(rank: Expression): Expression {
  return value(rank, 'ORDER BY');
}

/** Types a call of one of `AGGREGATE_FUNCTIONS`. `count(*)` has no arguments. */
export function typeAggregate(
  called: string,
  given: readonly Expression[],
): Pick<Aggregate, 'name' | 'type' | 'args' | 'parameters'> {
  const name = ALIASES[called] ?? (called as AggregateName);
  const signatures: readonly Signature[] = SIGNATURES[name];
  const signature = signatures.find((candidate) => arityOf(candidate) === given.length);
  if (signature === undefined) {
    const arities = signatures.map(arityOf).join(' or ');
    const noun = arities === '1' ? 'argument' : 'arguments';
    throw new SwissaggError('invalid_query', `${called} takes ${arities} ${noun}, not ${given.length}.`);
  }
  const { type, parameter } = signature;
  const args = signature.args.map((check, i) => check(given[i]!, called));
  return {
    name,
    type: typeof type === 'function' ? type(args[0]!.type) : type,
    args,
    parameters: parameter === undefined ? [] : [parameter(given.at(-1)!, called)],
  };
}
