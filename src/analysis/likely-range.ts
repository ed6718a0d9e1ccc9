import type { ModelAccuracy } from '../experiment/gpu-settings';
import type { Metrics } from './metrics';

type Times = Pick<Metrics, 'totalMs' | 'busyMs'>;

/** How unsure a predicted total time is, from `busyDoubt` where kernels never pause to 1 where none runs. */
export const doubtOf = ({ totalMs, busyMs }: Times, busyDoubt = 1) =>
  1 - (1 - busyDoubt) * Math.min(1, busyMs / totalMs);

/** Where the measured total time is likely to lie, going by the checks of the prediction's profile. */
export function likelyRangeOf(
  predicted: Times,
  { ratios, busyDoubt }: ModelAccuracy,
): [number, number] | null {
  const scaled = (ratio: number) => predicted.totalMs * ratio ** doubtOf(predicted, busyDoubt);
  return ratios ? [scaled(ratios[0]), scaled(ratios[1])] : null;
}
