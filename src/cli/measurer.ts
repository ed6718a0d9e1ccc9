import { fitProfile } from '../backends/model/fit/fit';
import { runExperiment } from '../backends/run';
import type { Progress } from '../backends/run-log';
import { at } from '../base/lookup';
import type { AdapterLimits } from '../experiment/limits';
import type { Experiment } from '../experiment/schema';
import type { MeasuredApi } from '../trace/apis';
import type { Run, Trace } from '../trace/trace';
import { interruptibly } from './interrupt';
import { withNativeBackend } from './run-native';

/** One device of one API, kept open for one experiment after another. None gets further repetitions. */
interface Measurer {
  api: MeasuredApi;
  measure(experiment: Experiment): Promise<Run>;
  limits(): Promise<AdapterLimits>;
}

/** Half a run is of no use to a fit. */
const whole = (run: Promise<Run>, stop: AbortSignal) => run.finally(() => stop.throwIfAborted());

export async function withMeasurer<Result>(
  api: MeasuredApi,
  device: string | undefined,
  use: (measurer: Measurer) => Promise<Result>,
): Promise<Result> {
  if (api === 'webgpu') {
    return interruptibly(async (stop) => {
      const { withHeadlessGpu } = await import('./run-headless');
      return withHeadlessGpu(device, stop, ({ measure, limits }) =>
        use({ api, limits, measure: (experiment) => whole(measure(experiment, true), stop) }),
      );
    });
  }
  return interruptibly((stop) =>
    withNativeBackend(api, device, (backend) =>
      use({
        api,
        measure: (experiment) =>
          whole(runExperiment(backend, experiment, stop, { isInAHurry: true }), stop),
        limits: () => backend.limitsOf('high-performance'),
      }),
    ),
  );
}

export async function traceOf(running: Promise<Run>): Promise<Trace> {
  const { failure, traces } = await running;
  if (failure) throw new Error(failure);
  return at(traces, 0);
}

export const fitWith = async (
  { api, measure, limits }: Measurer,
  onProgress?: (progress: Progress) => void,
) =>
  fitProfile(
    { api, limits: await limits(), measure: (experiment) => traceOf(measure(experiment)) },
    onProgress,
  );
