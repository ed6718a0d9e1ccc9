import { at } from '../../base/lookup';
import { quantileOf } from '../../base/statistics';
import { controlOf, type Experiment } from '../../experiment/schema';
import type { KernelSpec } from '../../kernels/schema';
import type { TimedKernel } from '../../plan/bounds';
import { experimentOf } from '../../trace/point';
import type { Run, Trace } from '../../trace/trace';

/** Kernels with the amount and the time alone that they had on a real GPU. */
export type SoloTimes = TimedKernel[];

export function soloTimeIn(measured: SoloTimes, spec: KernelSpec): TimedKernel | undefined {
  const found = measured.find((each) => JSON.stringify(each.spec) === JSON.stringify(spec));
  return found && { ...found, spec };
}

/** One for each group of an experiment that is no sweep. */
export const soloTimesOf = ({
  experiment,
  trace,
}: {
  experiment: Experiment;
  trace: Trace;
}): SoloTimes =>
  trace.baselines.map(({ amount, samplesMs }, group) => ({
    spec: at(experiment.groups, group).kernel,
    amount,
    ms: quantileOf(samplesMs, 0.5),
  }));

/** Those of every trace of a measured run. */
export function soloTimesOfRun(run: Run): SoloTimes {
  const { experiment, traces, before } = run;
  const [first] = traces;
  const firstPoint = first && experimentOf(run, first);
  const of = (each: Experiment | null, trace: Trace | undefined) =>
    each && trace ? soloTimesOf({ experiment: each, trace }) : [];
  return [
    ...traces.flatMap((trace) => of(experimentOf(run, trace), trace)),
    ...of(experiment && controlOf(experiment), before),
    // A sweep first sizes the timed kernels as they were asked for, and its points keep only those amounts.
    ...of(experiment, first).filter(
      ({ spec }, group) =>
        spec.work.kind === 'time' && firstPoint?.groups[group]?.kernel.work.kind === 'fixed',
    ),
  ].filter(({ ms }) => ms > 0);
}
