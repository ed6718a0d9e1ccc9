import { create } from 'zustand';
import { mainTraceOf } from '../../../analysis/sweep-results';
import type { Progress, RunWatcher } from '../../../backends/run-log';
import { messageOf } from '../../../base/errors';
import type { Experiment } from '../../../experiment/schema';
import type { Run, Trace } from '../../../trace/trace';
import { derive } from '../../derive';
import { modelling, reading, useBackground } from '../../shell/background/state';
import { clearProblem, reportProblem, type WayOn } from '../../shell/problems/state';
import { loadWebGpu } from '../gpu/state';
import type { Target } from '../native/client';
import type { SetupResult } from '../results/result';
import { watched } from './disturbances';
import { drawn } from './frames';

const useMeasuring = create<Progress | null>(() => null);
/** The run so far, while it is being measured. */
export const useLive = create<SetupResult | null>(() => null);
export const useIsLooping = create(() => false);

export const useProgress = derive([useMeasuring, useBackground], (gpu, other) => gpu ?? other);
export const useIsMeasuring = derive([useMeasuring], (progress) => progress !== null);
export const useIsBusy = derive([useProgress], (progress) => progress !== null);

export const setLooping = (isLooping: boolean) => useIsLooping.setState(isLooping);
export const showProgress = (progress: Progress) => useMeasuring.setState(progress);

let current: AbortController | null = null;

/** Gives `work` the GPU, unless something else has it. Stop aborts its signal. */
export async function withGpu(
  work: (stop: AbortSignal) => Promise<void>,
  wayRound?: (error: unknown) => WayOn | null,
): Promise<void> {
  if (current) return;
  const controller = new AbortController();
  current = controller;
  clearProblem();
  try {
    await work(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) reportProblem(messageOf(error), wayRound?.(error));
  } finally {
    current = null;
    showLive(null);
    useMeasuring.setState(null);
  }
}

export const stopMeasuring = () => current?.abort(new Error('The run was stopped.'));

export function stopEverything(): void {
  stopMeasuring();
  modelling.stop();
  reading.stop();
}

export const showLive = (answer: SetupResult | null) => useLive.setState(answer, true);

async function runWatched(experiment: Experiment, stop: AbortSignal, watcher?: RunWatcher) {
  const { runOnGpu } = await loadWebGpu();
  return watched(() => runOnGpu(experiment, stop, { drawn, ...watcher }));
}

/** Measures on `target`, a device of `serve --native`. Without a target it uses the browser's WebGPU. */
export function measure(
  target: Target | undefined,
  experiment: Experiment,
  stop: AbortSignal,
  onUpdate?: (run: Run) => void,
) {
  // Show progress now, because the back end may still be loading.
  if (!useIsMeasuring.getState()) showProgress({ label: 'Getting ready', fraction: 0 });
  const watcher = { onProgress: showProgress, onUpdate };
  if (!target) return runWatched(experiment, stop, watcher);
  return watched(() => target.run(experiment, stop, watcher), { isInPage: false });
}

/** Measures without showing anything, for the model's fit and the readiness check. */
export async function measureQuietly(
  experiment: Experiment,
  stop: AbortSignal,
  watcher?: RunWatcher,
): Promise<Trace> {
  const run = await runWatched(experiment, stop, watcher);
  if (run.ending !== 'complete') throw new Error(run.failure ?? 'The run was stopped.');
  return mainTraceOf(run);
}
