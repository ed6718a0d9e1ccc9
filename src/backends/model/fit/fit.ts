import { isInputError } from '../../../base/errors';
import { at } from '../../../base/lookup';
import type { Awaitable } from '../../../base/task';
import { describeWork } from '../../../experiment/description';
import type { ModelledGpu } from '../../../experiment/gpu-settings';
import { type AdapterLimits, LIMITS } from '../../../experiment/limits';
import type { Experiment } from '../../../experiment/schema';
import type { MeasuredApi } from '../../../trace/apis';
import type { Trace } from '../../../trace/trace';
import type { Progress } from '../../run-log';
import { checkedOn, isLong } from '../accuracy/comparison';
import { randomExperiment, type Speed } from '../accuracy/random-experiments';
import { soloTimesOf } from '../solo-times';
import type { Measurements, RuleSamples, Sample } from './measurements';
import { fullSpin, hostProbes, kernelProbes, loneSpin, ruleProbes } from './probes';
import { profileFrom } from './solve';

/**
 * Random experiments are measured until the fit is `untilMs` old, so that all of it takes 30 s on a GPU.
 * A slow device takes longer, as fewer than `least` would say too little.
 */
const FITTED_TO = { firstSeed: 1, least: 0, most: 24, untilMs: 14_000 };
const CHECKED_ON = { firstSeed: 1001, least: 12, most: 24, untilMs: 25_500 };
/** A CPU's times are noisy, and nothing is promised of how long its fit takes. */
const LEAST_ON_A_CPU = 8;
/** How far the progress bar is as each stage ends. */
const DONE = { probes: 0.35, random: 0.5, solving: 0.6, checks: 1 };

export interface Fit {
  gpu: ModelledGpu;
  checks: { name: string; measuredMs: number; predictedMs: number }[];
}

export interface FittedDevice {
  api: MeasuredApi;
  limits: AdapterLimits;
  /** Throws an InputError where the device can't take the experiment. */
  measure(experiment: Experiment): Promise<Trace>;
}

/** The work that takes seconds of a CPU, which a page does on another thread. */
export interface Solver {
  profileFrom(measurements: Measurements): Awaitable<ModelledGpu>;
  checkedOn(...input: Parameters<typeof checkedOn>): Awaitable<ReturnType<typeof checkedOn>>;
}

/** Measures a device, finds the profile that explains it, and tries that on experiments which it has not seen. */
export async function fitProfile(
  { api, limits, measure }: FittedDevice,
  onProgress: (progress: Progress) => void = () => {},
  solver: Solver = { profileFrom, checkedOn },
): Promise<Fit & { measurements: Measurements; speed: Speed }> {
  const startMs = performance.now();
  const sample = async (experiment: Experiment) => ({
    experiment,
    trace: await measure(experiment),
  });
  const sampleIfItFits = (experiment: Experiment) =>
    sample(experiment).catch((error) => (isInputError(error) ? null : Promise.reject(error)));

  onProgress({ label: 'Timing kernels alone', fraction: 0 });
  const lone = await sample(loneSpin());
  if (lone.trace.clock.kind === 'host')
    throw new Error('Fitting needs GPU timestamps, and this GPU gave none that can be trusted.');
  const resident = Math.min(
    LIMITS.workgroups,
    at(lone.trace.baselines, 0).occupancy?.resident ?? 1,
  );
  const full = await sample(fullSpin(resident));
  const speed = speedOf(lone, full, limits);

  const ofKernels = kernelProbes(speed, resident, limits.workgroupBytes);
  const probes = [...ofKernels, ...hostProbes(speed, api)];
  const [kernels, runs]: [Sample[], Sample[]] = [[lone, full], []];
  for (const [done, probe] of probes.entries()) {
    const isOfKernels = ofKernels.includes(probe);
    const label = isOfKernels ? 'Timing kernels alone' : 'Timing calls and transfers';
    onProgress({ label, fraction: (DONE.probes * (done + 1)) / (probes.length + 1) });
    const measured = await sampleIfItFits(probe);
    if (measured) (isOfKernels ? kernels : runs).push(measured);
  }
  onProgress({ label: 'Finding what runs together', fraction: DONE.probes });
  const { contexts, slices, ...ofApi } = ruleProbes(speed, resident, api);
  const ofRules: RuleSamples = { contexts: await sample(contexts), slices: await sample(slices) };
  for (const [rule, probe] of Object.entries(ofApi))
    ofRules[rule as keyof typeof ofApi] = await sample(probe);

  async function sampleRandomly(
    { firstSeed, least, most, untilMs }: typeof FITTED_TO,
    counts: (each: Sample) => boolean,
    show: (share: number) => void,
  ): Promise<Sample[]> {
    const found: Sample[] = [];
    for (let seed = firstSeed; seed < firstSeed + 4 * most; seed++) {
      const inTime = Math.min(
        least === 0 ? 1 : found.length / least,
        (performance.now() - startMs) / untilMs,
      );
      const share = Math.max(found.length / most, inTime);
      if (share >= 1) break;
      show(share);
      const measured = await sampleIfItFits(randomExperiment(seed, speed));
      if (measured && counts(measured)) found.push(measured);
    }
    if (found.length >= least) return found;
    throw new Error('This GPU refused nearly all of the experiments that a fit needs.');
  }
  const showing = (label: string, from: number, to: number) => (share: number) =>
    onProgress({ label, fraction: from + share * (to - from) });

  runs.push(
    ...(await sampleRandomly(
      { ...FITTED_TO, ...(at(lone.trace.adapters, 0).software && { least: LEAST_ON_A_CPU }) },
      () => true,
      showing('Measuring random experiments', DONE.probes, DONE.random),
    )),
  );
  onProgress({ label: 'Finding the rates', fraction: DONE.random });
  const measurements: Measurements = { api, limits, ...ofRules, kernels, runs };
  const fitted = await solver.profileFrom(measurements);

  const unseen = await sampleRandomly(
    CHECKED_ON,
    isLong,
    showing('Checking the fit on other experiments', DONE.solving, DONE.checks),
  );
  const { gpu, comparisons } = await solver.checkedOn(unseen, fitted);
  const checks = comparisons.map(({ measured, predicted }, index) => ({
    name: describeWork(at(unseen, index).experiment),
    measuredMs: measured.totalMs,
    predictedMs: predicted.totalMs,
  }));
  return { gpu, checks, measurements, speed };
}

function speedOf(lone: Sample, full: Sample, limits: AdapterLimits): Speed {
  const [one, many] = [at(soloTimesOf(lone), 0), at(soloTimesOf(full), 0)];
  const threads = at(full.trace.baselines, 0).workgroups * many.spec.workgroupSize;
  const iterationsPerMs = one.amount / one.ms;
  return {
    iterationsPerMs,
    parallelThreads: (threads * many.amount) / many.ms / iterationsPerMs,
    workgroupSize: Math.min(LIMITS.workgroupSize, limits.workgroupSize),
  };
}
