export interface Row {
  readonly metric: string;
  readonly target: string;
  readonly result: string;
  readonly exampleResult: string;
  readonly isMet: boolean;
}

export const MIB = 1024 * 1024;

export function computePercentile(values: readonly number[], fraction: number): number {
  return (
    values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))] ?? Number.NaN
  );
}

export const computeMedian = (values: readonly number[]): number => computePercentile(values, 0.5);

export interface Estimate {
  readonly ratio: number;
  /** Half the width of the 95% confidence interval of `ratio`. */
  readonly margin: number;
}

/** Returns the geometric mean of `times[round] / baselines[round]`. */
export function computeMeanRatio(times: readonly number[], baselines: readonly number[]): Estimate {
  const computeMean = (values: readonly number[]): number => values.reduce((a, b) => a + b) / values.length;
  const logs = times.map((time, round) => Math.log(time / (baselines[round] ?? Number.NaN)));
  const meanLog = computeMean(logs);
  const error = Math.sqrt(computeMean(logs.map((log) => (log - meanLog) ** 2)) / (logs.length - 1));
  return { ratio: Math.exp(meanLog), margin: 1.96 * error * Math.exp(meanLog) };
}

export const formatMilliseconds = (value: number): string => `${value.toFixed(value < 100 ? 1 : 0)} ms`;

export const formatPercentage = (count: number, total: number): string =>
  `${count} of ${total} (${((100 * count) / total).toFixed(1)}%)`;

export function measureTime(action: () => unknown): number {
  const start = performance.now();
  action();
  return performance.now() - start;
}

export function createRow(metric: string, target: string, result: string, isMet: boolean, exampleResult = "n/a"): Row {
  return { metric, target, result, exampleResult, isMet };
}
