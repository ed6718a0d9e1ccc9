import { group, max, mean, median, min } from 'd3';
import QuickLru from 'quick-lru';
import { lengthOf } from '../../../base/intervals';
import { at } from '../../../base/lookup';
import type { GpuSettings } from '../../../experiment/gpu-settings';
import { compile } from '../../../plan/compile';
import type { Plan } from '../../../plan/plan';
import { jobsOf, resultFinder } from '../../../trace/jobs';
import type { Repetition } from '../../../trace/trace';
import { Host } from '../host';
import type { SampledGpu } from '../kernel-cost';
import { Machine } from '../machine';
import { soloTimesOf } from '../solo-times';
import { repetitionOf } from '../trace-of';
import type { Sample } from './measurements';
import { misfitOf, type Rate } from './search';

const TOTAL = 'total';
/** How much all other times count together, where the total counts 1. They say which rate is at fault. */
const PARTS_WEIGHT = 2;
/** Hosts' clocks are no finer. */
const FLOOR_MS = 0.05;
const LEAST_UNITS = 4;

/** Rates that bear only on some experiments. The others are not modelled again when one of them changes. */
const RATES_OF: [has: (plan: Plan) => boolean, rates: Rate[]][] = [
  [({ permits }) => permits > 0, ['permitMs']],
  [
    ({ programs }) => programs.some(({ kind }) => kind === 'service'),
    ['messageMs', 'wakeMs', 'messageGbPerSecond'],
  ],
  [
    ({ kernels }) => kernels.some(({ uploads }) => uploads),
    ['threadCopyGbPerSecond', 'stagedUpGbPerSecond'],
  ],
  [
    ({ kernels }) => kernels.some(({ downloads }) => downloads),
    [
      'copyGbPerSecond',
      'copyCostMs',
      'threadDownGbPerSecond',
      'stagedDownGbPerSecond',
      'downloadBufferMs',
    ],
  ],
  [
    ({ kernels }) =>
      kernels.some(({ downloads, hostMemory }) => downloads && hostMemory === 'pageable'),
    ['pageableGbPerSecond', 'pageableDownFactor', 'stagingMs'],
  ],
  [({ kernels }) => kernels.some(({ spec }) => spec.kind === 'matmul'), ['coldFactor']],
];

/** The total time, and the mean of each kind of time in each group. Which thread goes first is chance. */
function timesOf({ kernels, spans, copies = [] }: Repetition): Map<string, number> {
  const resultMsOf = resultFinder(spans);
  const jobs = kernels.flatMap((kernel) =>
    jobsOf(kernel).map((job) => ({ job, kernel, endMs: resultMsOf(job, kernel) })),
  );
  const groupOf = new Map(jobs.map(({ job, kernel }) => [job.thread, kernel.baseline]));
  const lastMs = max([...jobs, ...copies], ({ endMs }) => endMs) ?? 0;
  const firstMs = min(jobs, ({ job }) => job.requestMs) ?? 0;
  const times = new Map([[TOTAL, lastMs - firstMs]]);
  function add<Each>(all: Each[], nameOf: (each: Each) => string, msOf: (each: Each) => number) {
    for (const [name, own] of group(all, nameOf)) times.set(name, mean(own, msOf) ?? 0);
  }
  add(
    jobs,
    ({ kernel }) => `latency ${kernel.baseline}`,
    ({ job, endMs }) => endMs - job.requestMs,
  );
  add(kernels, ({ baseline }) => `bar ${baseline}`, lengthOf);
  add(
    kernels,
    ({ baseline }) => `lag ${baseline}`,
    ({ doneMs, endMs }) => (doneMs ?? endMs) - endMs,
  );
  add(
    kernels,
    ({ baseline }) => `submit ${baseline}`,
    ({ submitMs }) => submitMs - firstMs,
  );
  add(
    kernels,
    ({ baseline }) => `start ${baseline}`,
    ({ startMs, submitMs }) => startMs - submitMs,
  );
  add(spans, ({ kind, thread }) => `${kind} ${groupOf.get(thread)}`, lengthOf);
  add(copies, ({ direction, thread }) => `copy ${direction} ${groupOf.get(thread)}`, lengthOf);
  return times;
}

/** A measured experiment, ready to be modelled again and again with the times that its kernels had alone. */
export class Replica {
  private readonly ignored: Partial<Record<Rate, number>>;
  private readonly known = new QuickLru<string, number[]>({ maxSize: 32 });
  private readonly plan: Plan;
  private readonly measured: [name: string, ms: number][];

  constructor(sample: Sample) {
    const { experiment, trace } = sample;
    const sized = soloTimesOf(sample).map((kernel, index) => ({
      group: at(experiment.groups, index),
      kernel,
    }));
    this.plan = compile(experiment, sized);
    this.ignored = Object.fromEntries(
      RATES_OF.flatMap(([has, rates]) => (has(this.plan) ? [] : rates.map((name) => [name, 0]))),
    );
    const all = trace.repetitions.map(timesOf);
    this.measured = [...at(all, 0).keys()].map((name) => [
      name,
      median(all, (times) => times.get(name)) ?? 0,
    ]);
  }

  /** One for each measured time. Their squares add up to the misfit. */
  residuals(settings: GpuSettings): number[] {
    const key = JSON.stringify({ ...settings, ...this.ignored });
    const residuals = this.known.get(key) ?? this.simulate(settings);
    this.known.set(key, residuals);
    return residuals;
  }

  private simulate(settings: GpuSettings): number[] {
    // Units are alike, so a few stand for all, as long as each queue can have its own.
    // Ranks would take most of the time, and shape only a kernel's end.
    const units = Math.min(settings.units, Math.max(LEAST_UNITS, this.plan.queues.length));
    const sampled: SampledGpu = {
      ...settings,
      units,
      sampledShare: units / settings.units,
      blockPace: 'in-step',
    };
    const machine = new Machine(sampled, this.plan);
    const host = new Host(machine, this.plan);
    machine.run();
    const predicted = timesOf(repetitionOf(this.plan, machine, host).repetition);
    return this.measured.map(([name, ms]) => {
      const weight = name === TOTAL ? 1 : PARTS_WEIGHT / this.measured.length;
      const predictedMs = predicted.get(name) ?? ms;
      return Math.sign(predictedMs - ms) * Math.sqrt(weight * misfitOf(predictedMs, ms, FLOOR_MS));
    });
  }
}
