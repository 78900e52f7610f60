import type { AggregateName } from '../../sql/aggregates.ts';
import type { Aggregate } from '../../sql/plan.ts';
import { bitwise } from './bitwise.ts';
import { count, countIf } from './count.ts';
import { distinct } from './distinct.ts';
import { argumentAt, type Extreme, extremeOf } from './extremes.ts';
import { approxQuantile } from './histogram.ts';
import { approxCountDistinct } from './hyperloglog.ts';
import { list, stringAgg } from './lists.ts';
import { mode } from './mode.ts';
import { anyValue, first, last } from './positional.ts';
import { median, quantileCont, quantileDisc } from './quantiles.ts';
import type { AggregateFunction, Implementation } from './reducer.ts';
import * as statistics from './statistics.ts';
import { avg, product, sum } from './sum.ts';
import { topList } from './top.ts';
import { fitsPlaces, topFew } from './top-few.ts';

function oneOrMany(extreme: Extreme): AggregateFunction {
  return ({ type, parameters: [n] }) =>
    type.kind === 'list'
      ? (fitsPlaces(type.item, n as number) ? topFew : topList)(extreme, type.item, n as number)
      : extremeOf(extreme, type);
}

const FUNCTIONS: Readonly<Record<AggregateName, AggregateFunction>> = {
  count,
  count_if: countIf,
  sum,
  avg,
  product,
  min: oneOrMany('min'),
  max: oneOrMany('max'),
  bool_and: bitwise('and'),
  bool_or: bitwise('or'),
  bit_and: bitwise('and'),
  bit_or: bitwise('or'),
  bit_xor: bitwise('xor'),
  var_samp: statistics.varSamp,
  var_pop: statistics.varPop,
  stddev_samp: statistics.stddevSamp,
  stddev_pop: statistics.stddevPop,
  skewness: statistics.skewness,
  kurtosis: statistics.kurtosis,
  ci_gauss: statistics.ciGauss,
  covar_samp: statistics.covarSamp,
  covar_pop: statistics.covarPop,
  corr: statistics.corr,
  regr_slope: statistics.regrSlope,
  regr_intercept: statistics.regrIntercept,
  regr_r2: statistics.regrR2,
  first,
  last,
  any_value: anyValue,
  arg_min: argumentAt('min'),
  arg_max: argumentAt('max'),
  list,
  string_agg: stringAgg,
  median,
  quantile_cont: quantileCont,
  quantile_disc: quantileDisc,
  mode,
  approx_count_distinct: approxCountDistinct,
  approx_quantile: approxQuantile,
};

export function implement(aggregate: Aggregate): Implementation {
  const plain = FUNCTIONS[aggregate.name as AggregateName](aggregate);
  if (!aggregate.distinct || plain.ignoresRepeats) return plain;
  return distinct(
    plain,
    aggregate.args.map(({ type }) => type),
  );
}
