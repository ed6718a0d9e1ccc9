import { median, quantile, sort } from 'd3';
import { doubtOf } from '../../../analysis/likely-range';
import { reportOf } from '../../../analysis/report';
import type { Verdict } from '../../../analysis/verdict';
import { CLOSE_PERCENT, LONG_RUN_MS } from '../../../analysis/wording/expected-error';
import { at } from '../../../base/lookup';
import type { ModelAccuracy, ModelledGpu } from '../../../experiment/gpu-settings';
import type { Trace } from '../../../trace/trace';
import { predict } from '../backend';
import type { Sample } from '../fit/measurements';
import { checksumOf } from '../profiles';
import { soloTimesOf } from '../solo-times';

/** On a GPU the model's error is about this much smaller while kernels run than while only the host works. */
const BUSY_DOUBT = 0.3;

export interface Outcome {
  /** From the first request to the last result: the median of the repetitions. */
  totalMs: number;
  busyMs: number;
  verdict: Verdict['kind'];
}

export function outcomeOf(trace: Trace): Outcome {
  const { samples, metrics, verdict } = reportOf(trace);
  return {
    totalMs: median(samples, ({ totalMs }) => totalMs) ?? metrics.totalMs,
    busyMs: metrics.busyMs,
    verdict: verdict.kind,
  };
}

export const isLong = ({ trace }: Sample) => outcomeOf(trace).totalMs >= LONG_RUN_MS;

export function comparisonOf(measured: Outcome, predicted: Outcome) {
  const error = predicted.totalMs / measured.totalMs - 1;
  return { measured, predicted, error, isClose: 100 * Math.abs(error) <= CLOSE_PERCENT };
}

type Comparison = ReturnType<typeof comparisonOf>;

/** Without solo times the model gets nothing but the experiment, and sizes a timed kernel for itself, as the GPU did. */
export function compareWithModel(sample: Sample, gpu: ModelledGpu, hasSoloTimes = false) {
  const { traces } = predict(
    { ...sample.experiment, gpu },
    undefined,
    hasSoloTimes ? soloTimesOf(sample) : [],
  );
  return comparisonOf(outcomeOf(sample.trace), outcomeOf(at(traces, 0)));
}

export function tally(comparisons: Comparison[], busyDoubt = 1): ModelAccuracy {
  const percentAt = (share: number) =>
    Math.ceil(100 * (quantile(comparisons, share, ({ error }) => Math.abs(error)) ?? Number.NaN));
  const ratios = sort(
    comparisons.map(({ error, predicted }) => (1 + error) ** (-1 / doubtOf(predicted, busyDoubt))),
  );
  // A new run is as likely to fall into any gap between these, and a twentieth of the gaps are left out at each end.
  const leftOut = Math.max(0, Math.floor((ratios.length + 1) / 20) - 1);
  return {
    runs: comparisons.length,
    // An inconclusive measurement counts as a miss.
    right: comparisons.filter(
      (each) => each.isClose && each.measured.verdict === each.predicted.verdict,
    ).length,
    medianPercent: percentAt(0.5),
    nineInTenPercent: percentAt(0.9),
    ratios: [
      Math.floor(100 * Math.min(1, at(ratios, leftOut))) / 100,
      Math.ceil(100 * Math.max(1, at(ratios, ratios.length - 1 - leftOut))) / 100,
    ],
    busyDoubt,
  };
}

/** Tries a fit on experiments that it has not seen, and notes in it how it did. */
export function checkedOn(unseen: Sample[], gpu: ModelledGpu) {
  const comparisons = unseen.map((sample) => compareWithModel(sample, gpu));
  const withSoloTimes = unseen.map((sample) => compareWithModel(sample, gpu, true));
  // On a CPU the kernels share the cores with the host's threads, and are no surer than those.
  const busyDoubt = unseen.some(({ trace }) => trace.adapters[0]?.software) ? 1 : BUSY_DOUBT;
  const checked: ModelledGpu['checked'] = {
    checksum: checksumOf(gpu.settings),
    accuracy: tally(comparisons, busyDoubt),
    withSoloTimes: { ...tally(withSoloTimes, busyDoubt), hasSoloTimes: true },
  };
  return { gpu: { ...gpu, checked }, comparisons, withSoloTimes };
}
