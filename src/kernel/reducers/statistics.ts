import { type F64, f64 } from '../../wasm/index.ts';
import { constantFloat } from '../runtime/constants.ts';
import { failIf } from '../runtime/host.ts';
import type { SqlValue } from '../values/value.ts';
import { fromMoments, type MomentFamily, type Moments } from './moments.ts';
import { normalHalfWidth } from './normal.ts';
import { floatValue, isFiniteFloat } from './numbers.ts';
import type { AggregateFunction } from './reducer.ts';

const VARIANCE: MomentFamily = { name: 'variance', variables: ['x'], products: ['xx'] };
const SHAPE: MomentFamily = { name: 'shape', variables: ['x'], products: ['xx', 'xxx', 'xxxx'] };
/** SQL passes the dependent variable first. */
const COVARIANCE: MomentFamily = { name: 'covariance', variables: ['y', 'x'], products: ['xx', 'xy', 'yy'] };

interface Sample extends Pick<Moments, 'count' | 'means'> {
  /** The sum of a product of deviations. It fails the query if finite input has overflowed. */
  sum(product: string): F64;
}

function statistic(
  family: MomentFamily,
  formula: (sample: Sample, parameter: number) => SqlValue,
): AggregateFunction {
  return ({ name, parameters }) =>
    fromMoments(family, ({ count, means, sums, inputIsFinite }) => {
      const sum = (product: string): F64 => {
        const detail = `${name} overflows float64 on values this far apart. Scale its argument down.`;
        failIf(inputIsFinite.and(isFiniteFloat(sums[product]!).not()), 'overflow', detail);
        // Rounding must not make a sum of squares negative.
        return product === 'xx' || product === 'yy' ? sums[product]!.max(0) : sums[product]!;
      };
      return formula({ count, means, sum }, parameters[0] as number);
    });
}

/** A sample's statistic needs two rows. */
function ofSample(value: F64, count: F64): SqlValue {
  return floatValue(value, count.lt(2));
}

function sampleVariance({ count, sum }: Sample): F64 {
  return sum('xx').div(count.sub(1));
}

export const varSamp = statistic(VARIANCE, (sample) => ofSample(sampleVariance(sample), sample.count));
export const varPop = statistic(VARIANCE, ({ count, sum }) => floatValue(sum('xx').div(count)));
export const stddevSamp = statistic(VARIANCE, (sample) =>
  ofSample(sampleVariance(sample).sqrt(), sample.count),
);
export const stddevPop = statistic(VARIANCE, ({ count, sum }) => floatValue(sum('xx').div(count).sqrt()));

export const ciGauss = statistic(VARIANCE, (sample, level) => {
  const standardError = sampleVariance(sample).div(sample.count).sqrt();
  return ofSample(standardError.mul(constantFloat(2 * normalHalfWidth(level))), sample.count);
});

export const skewness = statistic(SHAPE, ({ count: n, sum }) => {
  const squares = sum('xx');
  const correction = n.mul(n.sub(1).sqrt()).div(n.sub(2));
  return floatValue(sum('xxx').div(squares).div(squares.sqrt()).mul(correction), n.lt(3).or(squares.eq(0)));
});

/** The excess over a normal distribution's, corrected for the size of the sample. */
export const kurtosis = statistic(SHAPE, ({ count: n, sum }) => {
  const squares = sum('xx');
  const ratio = sum('xxxx').div(squares).div(squares).mul(n);
  const excess = ratio.mul(n.add(1)).sub(n.sub(1).mul(3));
  return floatValue(excess.mul(n.sub(1)).div(n.sub(2).mul(n.sub(3))), n.lt(4).or(squares.eq(0)));
});

export const covarSamp = statistic(COVARIANCE, ({ count, sum }) =>
  ofSample(sum('xy').div(count.sub(1)), count),
);
export const covarPop = statistic(COVARIANCE, ({ count, sum }) => floatValue(sum('xy').div(count)));

function correlation({ sum }: Sample): F64 {
  return sum('xy')
    .div(sum('xx').sqrt().mul(sum('yy').sqrt()))
    .min(1)
    .max(-1);
}

function slope({ sum }: Sample): F64 {
  return sum('xy').div(sum('xx'));
}

export const corr = statistic(COVARIANCE, (sample) => floatValue(correlation(sample)));
export const regrSlope = statistic(COVARIANCE, (sample) => floatValue(slope(sample)));

export const regrIntercept = statistic(COVARIANCE, (sample) =>
  floatValue(sample.means.y!.sub(slope(sample).mul(sample.means.x!)), sample.sum('xx').eq(0)),
);

export const regrR2 = statistic(COVARIANCE, (sample) => {
  const r = correlation(sample);
  return floatValue(sample.sum('yy').eq(0).select(f64(1), r.mul(r)), sample.sum('xx').eq(0));
});
