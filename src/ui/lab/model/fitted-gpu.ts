import type { Experiment } from '../../../experiment/schema';
import { questionOf } from '../../../questions';
import { manyQueues } from '../../../questions/many-queues';
import { derive } from '../../derive';
import { BackgroundJob, type Job } from '../../shell/background/state';
import { edit, useSetup } from '../experiment/state';
import { useGpu } from '../gpu/state';
import { isSameGpu } from '../results/result';
import { measureQuietly, showProgress, withGpu } from '../running/state';
import { useFitted } from './kept';

/** The fit for this browser's present GPU. An older fit may be stored under one of the GPU's less exact names. */
export const useMyGpu = derive([useFitted, useGpu], (all, { adapter }) =>
  adapter ? (all[adapter.storageKey] ?? all[adapter.name] ?? all[adapter.webGpuName]) : undefined,
);

const solving = new BackgroundJob(() => {});

export function fitToMyGpu(): Promise<void> {
  return withGpu(async (stop) => {
    const { adapter } = useGpu.getState();
    if (!adapter) return;
    showProgress({ label: 'Getting ready', fraction: 0 });
    stop.addEventListener('abort', () => solving.stop());
    const solved = async <Value>(job: Job<Value>) => {
      stop.throwIfAborted();
      return (await solving.run('Fitting', job)) ?? Promise.reject(stop.reason);
    };
    const { fitProfile } = await import('../../../backends/model/fit/fit');
    const { gpu, checks } = await fitProfile(
      {
        api: 'webgpu',
        limits: adapter.limits,
        measure: (each) => measureQuietly(each, stop, { isInAHurry: true }),
      },
      ({ label, fraction }) => showProgress({ label: `Fitting the model. ${label}`, fraction }),
      {
        profileFrom: (measurements) => solved((worker) => worker.profileFrom(measurements)),
        checkedOn: (unseen, fitted) => solved((worker) => worker.checkedOn(unseen, fitted)),
      },
    );
    useFitted.update((all) => ({ ...all, [adapter.storageKey]: { gpu, checks } }));
    edit('fit-gpu', { gpu });
  });
}

/**
 * Chooses measuring, the model or both. The model starts from the fit to the user's GPU, unless the
 * question or the user has chosen another.
 */
export function chooseEngine(engine: Experiment['engine']): void {
  const { experiment } = useSetup.getState();
  const isUnchosen =
    experiment.engine === 'measure' &&
    questionOf(experiment)?.experiment.engine !== 'model' &&
    isSameGpu(experiment.gpu, manyQueues.experiment.gpu);
  const gpu = isUnchosen && engine !== 'measure' && useMyGpu.getState()?.gpu;
  edit(engine, { engine, gpu: gpu || experiment.gpu });
}
