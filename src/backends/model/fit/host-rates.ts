import { sum } from 'd3';
import type { GpuSettings } from '../../../experiment/gpu-settings';
import { leastSquares } from './least-squares';
import type { Sample } from './measurements';
import { Replica } from './replica';
import { descend, type Rate } from './search';

/** How one kind of API is modelled. */
interface HostKind {
  rules: Partial<GpuSettings>;
  /** The search starts from these, scaled to the host. They are of the size seen on a server. */
  rates: Partial<Record<Rate, number>>;
}

const NATIVE: HostKind = {
  rules: {},
  rates: {
    submitCostMs: 0.02,
    kernelCostMs: 0.01,
    copyCostMs: 0.01,
    eventCostMs: 0.005,
    rivalShare: 0.2,
    firstCallMs: 0.05,
    messageMs: 0.03,
    wakeMs: 0.15,
    permitMs: 0.01,
    launchLatencyMs: 0.005,
    driverCallMs: 0.002,
    handOverMs: 0.01,
    noticeLagMs: 0.01,
    rivalLagMs: 0.005,
    copyGbPerSecond: 40,
    pageableGbPerSecond: 7,
    pageableDownFactor: 1.3,
    stagingMs: 0.02,
  },
};

const BROWSER: HostKind = {
  rules: { copyPath: 'turn' },
  rates: {
    submitCostMs: 0.02,
    kernelCostMs: 0.01,
    eventCostMs: 0.01,
    firstCallMs: 0.15,
    messageMs: 0.05,
    messageGbPerSecond: 1.5,
    wakeMs: 0.2,
    permitMs: 0.5,
    launchLatencyMs: 0.15,
    driverCallMs: 0.06,
    handOverMs: 0.02,
    pollMs: 1.1,
    firstLookMs: 0.08,
    noticeLagMs: 0.25,
    rivalLagMs: 0.01,
    copyGbPerSecond: 20,
    threadCopyGbPerSecond: 3,
    stagedUpGbPerSecond: 5,
    threadDownGbPerSecond: 1.5,
    stagedDownGbPerSecond: 2,
    downloadBufferMs: 0.25,
  },
};

/** In a browser every run with two threads shows how contexts take turns. */
const TURN_RATES: Rate[] = ['switchMs', 'timeSliceMs', 'coldFactor'];
/** These are set by timers, and not by the host's speed. */
const TIMERS: Rate[] = ['pollMs', 'switchMs', 'timeSliceMs'];
const PULL = { timer: 1, other: 0.15 };
/** A second copy engine has to explain the measurements this much better, so that noise doesn't choose it. */
const CLEAR_GAIN = 0.01;

/** Finds the costs of calls and copies, with which the model gives these experiments their times. */
export function fitHostRates(
  gpu: GpuSettings,
  samples: Sample[],
  knowsEngines: boolean,
): GpuSettings {
  const { rules, rates } = gpu.api === 'webgpu' ? BROWSER : NATIVE;
  const replicas = samples.map((sample) => new Replica(sample));
  // A submit holds one kernel, and so can't cost less than one.
  const sound = (settings: GpuSettings) => ({
    ...settings,
    kernelCostMs: Math.min(settings.kernelCostMs, settings.submitCostMs),
  });
  const residuals = (settings: GpuSettings) =>
    replicas.flatMap((each) => each.residuals(sound(settings)));
  const misfit = (settings: GpuSettings) => sum(residuals(settings), (each) => each ** 2);

  const names = [
    ...Object.keys(rates),
    ...(gpu.contexts === 'per-thread' ? TURN_RATES : []),
  ] as Rate[];
  const allIn = (unit: string) => ({
    up: names.filter((name) => name.endsWith(unit) && !TIMERS.includes(name)),
  });
  const scaled = descend(
    { ...gpu, ...rules, ...rates },
    { moves: [allIn('Ms'), allIn('GbPerSecond')], factors: [1.5, 1.2], misfit, pull: 0 },
  );
  const twoEngines = { ...scaled, copyEngines: 2 };
  const hasTwo =
    gpu.api !== 'webgpu' && !knowsEngines && misfit(twoEngines) < (1 - CLEAR_GAIN) * misfit(scaled);
  const pulls = names.map((name) => ({
    name,
    pull: PULL[TIMERS.includes(name) ? 'timer' : 'other'],
  }));
  return sound(leastSquares(hasTwo ? twoEngines : scaled, pulls, residuals));
}
