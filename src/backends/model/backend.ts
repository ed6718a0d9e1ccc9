import { valueAt } from '../../base/lookup';
import { runSync } from '../../base/task';
import type { ModelledGpu } from '../../experiment/gpu-settings';
import type { Experiment } from '../../experiment/schema';
import type { KernelSpec } from '../../kernels/schema';
import type { Plan } from '../../plan/plan';
import type { Run } from '../../trace/trace';
import type { Backend, LoadedPlan, Session } from '../backend';
import { runSteps } from '../run';
import type { Progress } from '../run-log';
import { Host } from './host';
import { blocksOf, sizeKernel, soloMs } from './kernel-cost';
import { Machine } from './machine';
import { accuracyOf, isModelOf, settingsOf } from './profiles';
import { type SoloTimes, soloTimeIn, soloTimesOfRun } from './solo-times';
import { traceOf } from './trace-of';

/** A fit can't be checked on a script or on MPS, and it doesn't know what a user's WGSL costs. */
const isLikeChecks = ({ kernels, hasMps }: Plan, hasSoloTimes: boolean) =>
  kernels.length > 0 &&
  !hasMps &&
  (hasSoloTimes || kernels.every(({ spec }) => spec.kind !== 'custom'));

/** The scheduler model of one GPU profile. It never waits, so its tasks can be run with `runSync`. */
export function modelBackend(gpu: ModelledGpu, measured: SoloTimes = []): Backend {
  const settings = settingsOf(gpu);
  const solosMs = new Map<KernelSpec, number>();
  const session: Session = {
    size(_, spec, ceiling) {
      const kernel = soloTimeIn(measured, spec) ?? sizeKernel(spec, ceiling, settings);
      solosMs.set(spec, kernel.ms);
      return kernel;
    },
    timeFused(_, kernel, jobs) {
      const timed = { ...kernel, soloMs: valueAt(solosMs, kernel.spec) };
      const ms = soloMs(blocksOf(timed, settings, jobs), settings);
      return { ms, atMostMs: ms };
    },
    load(plan) {
      const machine = new Machine(settings, plan);
      const host = new Host(machine, plan);
      const hasSoloTimes = plan.kernels.every(({ spec }) => soloTimeIn(measured, spec));
      const accuracy = isLikeChecks(plan, hasSoloTimes) && accuracyOf(gpu, hasSoloTimes);
      let trace: ReturnType<LoadedPlan['trace']> = null;
      return {
        play() {
          machine.run();
          trace = { ...traceOf(plan, machine, host, gpu), ...(accuracy && { accuracy }) };
        },
        trace: () => trace,
      };
    },
  };
  return { browser: '', isDeterministic: true, open: () => session };
}

/** What the model expects of an experiment on `experiment.gpu`. A kernel that is in `measured` takes that time alone. */
export function predict(
  experiment: Experiment,
  onProgress?: (fraction: number) => void,
  measured: SoloTimes = [],
): Run {
  const watcher = { onProgress: ({ fraction }: Progress) => onProgress?.(fraction) };
  const backend = modelBackend(experiment.gpu, measured);
  return runSync(runSteps(backend, experiment, new AbortController().signal, watcher));
}

/** The same for an experiment that was measured. A model of that very card takes its kernels' times alone from the run. */
export function predictBeside(
  measured: Run | undefined,
  experiment: Experiment,
  onProgress?: (fraction: number) => void,
): Run {
  const isOfCard = measured?.traces.every((trace) => isModelOf(experiment.gpu, trace));
  return predict(experiment, onProgress, measured && isOfCard ? soloTimesOfRun(measured) : []);
}
