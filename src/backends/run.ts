import { randomLcg, range, shuffler } from 'd3';
import { verdictReportOf } from '../analysis/verdict-report';
import { abortable } from '../base/abortable';
import { InputError, isInputError } from '../base/errors';
import { valueAt } from '../base/lookup';
import type { Task } from '../base/task';
import { runAsync, settled } from '../base/task';
import type { Excess, Processor } from '../experiment/limit-check';
import { amountCeiling, modelledCeiling, processorOf } from '../experiment/limit-check';
import type { AdapterLimits } from '../experiment/limits';
import { LIMITS } from '../experiment/limits';
import { planBuffers } from '../experiment/memory';
import type { Experiment, Sweep } from '../experiment/schema';
import { controlOf } from '../experiment/schema';
import type { Point } from '../experiment/sweep';
import {
  describePoint,
  experimentAt,
  oversizeOf,
  pointsOf,
  withAmounts,
} from '../experiment/sweep';
import { queueingOf } from '../experiment/threads';
import { kernelCountOf } from '../experiment/totals';
import type { SizedGroup } from '../plan/bounds';
import { findOverload, isMeasurable } from '../plan/bounds';
import { compile } from '../plan/compile';
import { layOut } from '../plan/layout';
import { holdToLimits } from '../plan/nearest';
import { queueFor } from '../plan/plan';
import type { Run } from '../trace/trace';
import type { Backend, LoadedPlan, Session } from './backend';
import { largestFusion } from './calibration';
import type { RunWatcher } from './run-log';
import { RunLog } from './run-log';
import { TooMuchWork } from './too-much-work';

type QueuedGroup = SizedGroup & { queue: number };

/**
 * How many solo runs come before the first two repetitions. Each later one gets one, so that a
 * drift in the GPU's speed shows as spread.
 */
const SOLO_RUNS = [2, 2];
const SOLO_RUNS_IF_UNREPEATED = 4;
/** While the verdict is in doubt, a point may grow to this many times its repetitions. */
const MOST_GROWTH = 4;
/** A run with fewer repetitions than this is meant to be quick, so none are added to it. */
const LEAST_TO_GROW = 3;

/**
 * A run that is stopped or fails returns what it has so far. If that is nothing, it throws:
 * an InputError where the experiment is refused, the signal's reason where it was stopped.
 */
export const runExperiment = (...input: Parameters<typeof runSteps>) =>
  runAsync(runSteps(...input));

export function* runSteps(
  backend: Backend,
  asked: Experiment,
  stop: AbortSignal,
  watcher: RunWatcher = {},
): Task<Run> {
  const log = new RunLog(asked, backend, stop, watcher);
  backend.recover?.();
  try {
    const before = controlOf(asked);
    if (before) yield* runPoint(backend, before, 'before', log);
    if (asked.sweep) yield* runSweep(backend, asked, asked.sweep, log);
    else yield* runPoint(backend, asked, [], log);
    return log.finish('complete');
  } catch (error) {
    return log.finish(stop.aborted ? 'stopped' : 'failed', error);
  }
}

/** Says which of a back end's limits an experiment passes, and what would fit. */
export async function checkLimits(
  { limitsOf }: Backend,
  experiment: Experiment,
): Promise<Excess | null> {
  if (!limitsOf) return null;
  const limits = new Map<Processor, AdapterLimits | Error>();
  const groups = experiment.groups.concat(experiment.before?.groups ?? []);
  for (const processor of new Set(['cpu' as const, ...groups.map(({ adapter }) => adapter)]))
    limits.set(processor, await limitsOf(processor).catch((error: Error) => error));
  // A missing adapter matters only to a topology that uses it.
  return holdToLimits(experiment, (processor) => {
    const found = valueAt(limits, processor);
    if (found instanceof Error) throw found;
    return found;
  });
}

function* runSweep(backend: Backend, asked: Experiment, sweep: Sweep, log: RunLog): Task {
  const oversize = oversizeOf(asked, backend.isDeterministic ? 1 : asked.repetitions);
  if (oversize) throw new InputError(oversize);
  // The work is sized once. Sizing each point would hide what the sweep changes.
  const isSized = asked.groups.every(({ kernel }) => kernel.work.kind === 'fixed');
  const sized = isSized ? null : (yield* openAndSize(backend, asked, log)).sized;
  const amounts = sized?.map(({ kernel }) => kernel.amount);
  const experiment = amounts ? withAmounts(asked, amounts) : asked;
  const points = pointsOf(experiment);
  // A GPU that warms up or throttles must not pass for a trend.
  if (!backend.isDeterministic) shuffler(randomLcg(experiment.seed))(points);
  for (const [done, point] of points.entries()) {
    log.enterPoint(done, points.length, describePoint(sweep, point));
    try {
      yield* runPoint(backend, experimentAt(experiment, point), point, log);
    } catch (error) {
      if (!isInputError(error)) throw error;
      log.skip(point, error.message);
    }
  }
}

function* runPoint(
  backend: Backend,
  experiment: Experiment,
  point: Point | 'before',
  log: RunLog,
): Task {
  const { session, sized } = yield* openAndSize(backend, experiment, log);
  const overload = backend.limitsOf && findOverload(experiment, sized);
  if (overload) throw new TooMuchWork(overload);
  if (isMeasurable(experiment, sized)) yield* tryFusing(session, experiment, sized);
  log.step('Warming up', 0.2);
  const loaded = yield* settled(session.load(compile(experiment, sized)));
  log.follow(loaded, point);
  const repetitions = backend.isDeterministic ? 1 : experiment.repetitions;
  const soloRuns = repetitions === 1 ? [SOLO_RUNS_IF_UNREPEATED] : SOLO_RUNS;
  const play = (done: number) => settled(loaded.play(done, soloRuns[done] ?? 1));
  for (const done of range(repetitions)) {
    log.step(`Repetition ${done + 1} of ${repetitions}`, 0.25 + (0.75 * done) / repetitions);
    yield* play(done);
  }
  const kernels = kernelCountOf(experiment.groups);
  const most = Math.min(
    MOST_GROWTH * repetitions,
    LIMITS.repetitions,
    LIMITS.kernelsPerRun / kernels,
  );
  if (repetitions < LEAST_TO_GROW) return;
  for (let done = repetitions; done + 1 <= most && log.hasSpareTime && isInDoubt(loaded); done++) {
    const startMs = performance.now();
    log.step(`Repetition ${done + 1}, as the answer is still in doubt`, 1);
    yield* play(done);
    log.spendSpareTime(performance.now() - startMs);
  }
}

/** Whether there is a doubt that more repetitions can settle. */
function isInDoubt(loaded: LoadedPlan): boolean {
  const trace = loaded.trace();
  const verdict = trace && verdictReportOf({ ...trace, point: [] }).verdict;
  if (verdict?.kind !== 'inconclusive') return false;
  return verdict.doubt === 'clock'
    ? trace?.clock.kind === 'gpu'
    : ['noise', 'baseline-off', 'slight-overlap'].includes(verdict.doubt);
}

/** Kernels are sized one by one, so that no trial is disturbed. */
function* openAndSize(backend: Backend, experiment: Experiment, log: RunLog) {
  log.step('Starting threads', 0);
  const { limitsOf } = backend;
  const excess = yield* settled(
    limitsOf && abortable(checkLimits(backend, experiment), log.signal),
  );
  if (excess) throw new InputError(excess.reasons.join(' '));
  const layout = layOut(experiment);
  const session = yield* settled(backend.open(layout, log.nextSession(layout)));
  log.step('Sizing the kernels for this GPU', 0.1);
  const groups = experiment.script ? [] : experiment.groups;
  yield* settled(
    session.compile?.(
      groups.map(({ kernel }, index) => ({ queue: queueFor(layout, index), spec: kernel })),
    ),
  );
  const sized: QueuedGroup[] = [];
  for (const [index, group] of groups.entries()) {
    const limits = yield* settled(limitsOf?.(processorOf(experiment, group)));
    const ceiling = limits
      ? amountCeiling(experiment, group, limits)
      : modelledCeiling(experiment, group);
    const queue = queueFor(layout, index);
    const kernel = yield* settled(session.size(queue, group.kernel, ceiling));
    sized.push({ group, queue, kernel });
  }
  return { session, sized };
}

function* tryFusing(session: Session, { topology }: Experiment, sized: QueuedGroup[]): Task {
  for (const each of sized) {
    const kernel = { spec: each.kernel.spec, amount: each.kernel.amount };
    const wanted = planBuffers(kernel, each.group, topology).jobsPerDispatch;
    const time = (jobs: number) => session.timeFused(each.queue, kernel, jobs);
    if (wanted > 1 && queueingOf(each.group, topology).passes === 'each')
      each.fusion = yield* largestFusion(time, wanted);
  }
}
