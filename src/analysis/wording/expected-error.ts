import { counted, formatMs } from '../../base/format';
import type { ModelAccuracy } from '../../experiment/gpu-settings';
import type { Trace } from '../../trace/trace';
import { likelyRangeOf } from '../likely-range';
import { reportOf } from '../report';

/** A total time this near to the measured one counts as right. */
export const CLOSE_PERCENT = 10;
/** Shorter runs are mostly the host's time, and are counted apart. */
export const LONG_RUN_MS = 1;

const unknown = (text: string) => ({ percent: null, runs: null, right: null, totalMs: null, text });

export const describeRange = ([low, high]: [number, number]) =>
  `${formatMs(low)} to ${formatMs(high)}`;

export const describeAccuracy = ({ runs, right, medianPercent, nineInTenPercent }: ModelAccuracy) =>
  `On ${counted(runs, 'random experiment')} measured on this card, the model’s total time was within ${medianPercent}% half of the time, and within ${nineInTenPercent}% nine times in ten. ` +
  `It got ${right} of them right to within ${CLOSE_PERCENT}%, with the same verdict.`;

/** How far a prediction can be trusted. Null for a trace that is none. */
export function expectedErrorOf(trace: Trace) {
  const { origin, accuracy } = trace;
  if (origin.kind !== 'model') return null;
  if (!accuracy)
    return unknown(
      'This model has not been checked against this card on experiments like this one, so its error is unknown.',
    );
  const { metrics } = reportOf(trace);
  if (metrics.totalMs < LONG_RUN_MS)
    return unknown(
      `Don’t rely on the model for a run of less than ${LONG_RUN_MS} ms. That is mostly the host’s time, which differs between machines.`,
    );
  const { runs, right, nineInTenPercent: percent, hasSoloTimes } = accuracy;
  const totalMs = likelyRangeOf(metrics, accuracy);
  const text = [
    totalMs ? `Expect a total time of ${describeRange(totalMs)}.` : [],
    hasSoloTimes
      ? 'Each kernel’s time alone was measured, so the model says only who runs when.'
      : [],
    describeAccuracy(accuracy),
  ];
  return { percent, runs, right, totalMs, text: text.flat().join(' ') };
}
