import { create } from 'zustand';
import { messageOf } from '../../../base/errors';
import { derive } from '../../derive';
import { modelling } from '../../shell/background/state';
import type { Setup } from '../experiment/setup';
import { apiOf, type Result } from '../results/result';
import { addAnswer, useAnswers } from '../results/state';

const AT_REST = { isPending: false, refusal: null as string | null };

/** Whether the model is working on the present setup, and why it refused it, if it did. */
export const useModelling = create(() => AT_REST);

let latest: Setup | undefined;

/** The measured run whose solo times a prediction may take. Only a fit through the same API can be of its card. */
function runBeside({ experiment: { gpu } }: Setup, measurement: Result | undefined) {
  const profiles = measurement ? ['fitted', `h200-${apiOf(measurement.run)}`] : [];
  return profiles.includes(gpu.profile) ? measurement?.run : undefined;
}

export async function runModel(): Promise<void> {
  const { toModel, measurement } = useAnswers.getState();
  if (!toModel) return;
  const beside = runBeside(toModel, measurement);
  const setup = { ...toModel };
  latest = setup;
  useModelling.setState({ isPending: true, refusal: null });
  try {
    const run = await modelling.run('Modelling', (worker, onProgress) =>
      worker.predictBeside(beside, setup.experiment, onProgress),
    );
    if (run) addAnswer({ run, setup, via: 'here', beside: beside?.startedAt });
    if (latest === setup) useModelling.setState(AT_REST);
  } catch (error) {
    useModelling.setState({ isPending: false, refusal: messageOf(error) });
  }
}

const keyOf = ({ step, experiment }: Setup, beside: Result['beside']) =>
  JSON.stringify([step, experiment, beside ?? null]);

/**
 * The key of the setup that still needs a prediction, or null. A stored prediction counts, so it is
 * shown as saved and not computed again.
 */
const useMissing = derive([useAnswers], ({ toModel, prediction, measurement }) => {
  const wanted = toModel ? keyOf(toModel, runBeside(toModel, measurement)?.startedAt) : null;
  return wanted === (prediction && keyOf(prediction.setup, prediction.beside)) ? null : wanted;
});

/** The model is quick and uses no GPU, so it follows every change by itself. */
export function keepModelCurrent(): void {
  useMissing.subscribe((missing) => {
    if (missing) return void runModel();
    modelling.stop();
    useModelling.setState(AT_REST);
  });
}
